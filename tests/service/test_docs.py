"""The manual's snippets run, and what it points to exists."""

import re
import subprocess
import sys

import pytest
from harness import ROOT, TINY, Api, environment, free_port

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_snippets_run(page, api, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for language, code in re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.M | re.S):
        code = code.replace("jobs list", "jobs list --url http://127.0.0.1:8000")
        code = code.replace("http://127.0.0.1:8000", api.url).replace("curl ", "curl --fail ")
        runner = [sys.executable] if language == "python" else ["bash", "-eo", "pipefail"]
        options = {"cwd": tmp_path, "env": environment(), "capture_output": True, "text": True}
        done = subprocess.run([*runner, "-c", code], **options)
        assert done.returncode == 0 and done.stdout, code + done.stderr


@each_page
def test_links_tests_and_targets_exist(page):
    text = page.read_text()
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert (
            not anchor
            or f"# {anchor.replace('-', ' ')}\n" in target.read_text().lower().replace("`", "")
        )
    tests = "".join(file.read_text() for file in (ROOT / "tests").rglob("test_*.py"))
    assert all(f"def {name}(" in tests for name in re.findall(r"`(test_\w+)`", text))
    for target in re.findall(r"(?:`|^)make (\w+)", text, re.M):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text()


def test_make_run(processes):
    api = Api(free_port())
    flags = f"ARGS=--port {api.port} --data-dir {processes.folder} --workers 1"
    processes.start("make", "--directory", ROOT, "run", flags, MAKEFLAGS="")
    assert api.ready().run("solve", **TINY)["solver"] == "degree"
