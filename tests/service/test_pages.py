"""The pages, in headless Chromium. PLANTED_SCREENSHOTS names a folder to keep pictures in."""

import json
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

HOSTILE = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=120_000)


@pytest.fixture
def page(request):
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=program, args=["--disable-quic"]
        ).new_page()
        faults = []
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on(
            "request",
            lambda sent: sent.url.startswith(("http://127.0.0.1", "data:")) or faults.append(sent),
        )
        yield page
        if folder := os.environ.get("PLANTED_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{request.node.name}.png", full_page=True)
        assert not faults


def picture_has_loaded(page):
    return (
        page.locator("#plot").evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    )


def test_an_example_is_solved_in_words_and_a_picture(page, api):
    page.goto(api.url)
    page.get_by_label("Example").select_option("Hidden clique")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#verdict")).to_contain_text("Found a clique of")
    assert picture_has_loaded(page)
    expect(page.locator("pre")).to_contain_text(f"curl {api.url}/v1/jobs/solve --json")


def test_a_sweep_fills_in_and_can_be_canceled(page, api):
    page.goto(api.url)
    page.get_by_label("Example").select_option("Finding a clique in G(1000, 1/2)")
    request = json.loads(page.locator("textarea").input_value())
    page.locator("textarea").fill(json.dumps(request | {"trials": 10**5}))
    page.get_by_role("button", name="Start").click()
    page.wait_for_url("**/jobs/*")
    expect(page.locator("progress")).not_to_have_attribute(
        "value", page.locator("progress").get_attribute("value")
    )
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".status")).to_have_text("canceled")
    assert picture_has_loaded(page) and page.locator("tr").count() == 61
    with page.expect_download() as download:
        page.get_by_role("link", name="points.csv").click()
    assert download.value.path().read_text().startswith("k,solver")


def upload(page, text):
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("[type=file]").set_input_files(file)
    page.get_by_role("button", name="Upload and solve").click()


def test_hostile_names_stay_text(page, api):
    page.goto(api.url)
    upload(page, f"from,to,{HOSTILE}\n{HOSTILE},b,1\nb,c,1\nc,{HOSTILE},1\n")
    expect(page.locator("#vertices code").first).to_have_text(HOSTILE)
    assert page.locator("img").count() == 1


def test_a_bad_file_is_explained(page, api):
    page.goto(api.url)
    upload(page, "p edge 2 1\ne 1 <b>\n")
    expect(page.get_by_role("alert")).to_contain_text("line 2: '<b>'")


def test_the_documentation_needs_no_other_host(page, api):
    page.goto(f"{api.url}/docs")
    expect(page.get_by_text("/v1/jobs/solve")).to_be_visible()


def test_with_a_key(page, processes):
    page.goto(processes.serve(workers=1, PLANTED_API_KEY="sesame").url)
    for key in ("barley", "sesame"):
        page.get_by_label("Key").fill(key)
        page.get_by_role("button").click()
    upload(page, "1 2\n")
    expect(page.locator("#verdict")).to_contain_text("clique of 2")
    assert picture_has_loaded(page)
