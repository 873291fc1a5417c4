import csv
import gzip
import json
import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from files import zipped
from harness import ENDLESS, ROOT, TINY, timeless, until

import planted
from planted_service.web.app import openapi_text

TRIANGLE = "a b\nb c\nc a\nc d\n"
SWEEP = {
    "model": {"problem": "xor", "arity": 2, "n": 100, "q": 0.2},
    "grid": {"degree": [4, 8.5]},
    "solvers": ["alg_2lin", "bp"],
    "trials": 150,
    "seed": 1,
}


def refused(reply, status, cause):
    assert (reply.status_code, reply.headers["content-type"]) == (
        status,
        "application/problem+json",
    )
    assert re.search(cause, reply.json()["detail"]), reply.text


def test_an_upload_is_solved_downloaded_and_deleted(api):
    files = {"file": ("friends.txt.gz", gzip.compress(TRIANGLE.encode()))}
    created = api.post("/v1/instances?problem=clique", files=files)
    instance, path = created.json(), created.headers["location"]
    assert (instance["n"], instance["m"], instance["format"]) == (4, 4, "edgelist")
    assert api.read(path) == instance and instance in api.read("/v1/instances")["instances"]
    result = api.run("solve", instance=instance["id"])
    assert result["vertices"] == ["a", "b", "c"] and result["metrics"]["optimal"]
    assert api.read(f"{path}/labels") == ["a", "b", "c", "d"]
    assert api.get(f"{path}/file").text == "p edge 4 4\ne 1 2\ne 1 3\ne 2 3\ne 3 4\n"
    assert api.create(f"{path}/score", vertices=["a", "d"])["is_clique"] is False
    refused(api.post(f"{path}/score", json={"vertices": ["z"]}), 422, "no vertex is named 'z'")
    refused(api.get(f"{path}/truth"), 404, "nothing is known to be planted")
    refused(api.get(f"{path}/file?format=gml"), 422, "only read")
    assert api.delete(path).status_code == 204
    refused(api.get(path), 404, "no instance")


def test_the_service_and_the_library_agree(api):
    model = {"problem": "bisection", "n": 500, "degree": 8, "snr": 4}
    job = api.submit("solve", model=model)
    local = planted.solve(job["request"]["model"]).model_dump()
    assert timeless(api.finish(job)) == timeless(local)
    stored = api.create("/v1/instances/generate", **job["request"]["model"])
    assert timeless(api.run("solve", instance=stored["id"])) == timeless(local)
    assert timeless(api.run("sweep", **SWEEP)) == timeless(planted.sweep(**SWEEP).model_dump())
    search = {"model": {"problem": "clique", "n": 100}, "vary": "k", "range": [5, 60], "seed": 2}
    search["solvers"] = ["spectral", "amp"]
    assert timeless(api.run("threshold", **search)) == timeless(
        planted.threshold(**search).model_dump()
    )


def test_waiting(api):
    reply = api.post("/v1/jobs/solve", json=TINY, headers={"Prefer": "respond-async, wait=100"})
    assert (reply.status_code, reply.json()["status"]) == (200, "succeeded")
    reply = api.post("/v1/jobs/solve", json=ENDLESS, headers={"Prefer": "wait=0"})
    assert reply.status_code == 202
    with (
        ThreadPoolExecutor(200) as pool,
        httpx.Client(base_url=api.url, timeout=100, limits=httpx.Limits()) as many,
    ):
        path, prefer = reply.headers["location"], {"Prefer": "wait=100"}
        waiters = [pool.submit(many.get, path, headers=prefer) for _ in range(200)]
        assert api.run("solve", **TINY)["solver"] == "degree"
        assert api.create(f"{path}/cancel")["status"] == "canceled"
        assert {waiter.result().json()["status"] for waiter in waiters} == {"canceled"}


def test_a_sweep_can_be_followed_exported_and_extended(api):
    job = api.submit("sweep", **SWEEP | {"trials": 100})
    path = f"/v1/jobs/{job['id']}"
    events = [
        json.loads(line[5:])
        for line in api.get(f"{path}/events").text.splitlines()
        if line.startswith("data:")
    ]
    assert (events[-1]["status"], events[-1]["progress"]["done"]) == ("succeeded", 400)
    assert len(list(csv.DictReader(api.get(f"{path}/points.csv").text.splitlines()))) == 4
    assert api.get(f"{path}/plot.png?metric=overlap").content.startswith(b"\x89PNG")
    refused(api.get(f"{path}/plot.svg?metric=size"), 422, "metric")
    before = api.job(job)
    longer, whole = api.create(f"{path}/extend", trials=50), api.submit("sweep", **SWEEP)
    assert timeless(api.finish(longer)) == timeless(api.finish(whole))
    assert api.job(job) == before

    def trials(each):
        return timeless(
            list(csv.DictReader(api.get(f"/v1/jobs/{each['id']}/trials.csv").text.splitlines()))
        )

    assert trials(longer) == trials(whole) and len(trials(whole)) == 600


def test_a_cancel_keeps_the_finished_trials_and_is_final(api):
    job = api.submit("sweep", **SWEEP | {"trials": 10**6})
    until(lambda: api.job(job)["progress"]["done"] > 20)
    canceled = api.create(f"/v1/jobs/{job['id']}/cancel")
    trials = [point["trials"] for point in canceled["result"]["points"]]
    assert sum(trials) == canceled["progress"]["done"] and min(trials) > 0
    refused(api.post(f"/v1/jobs/{job['id']}/extend", json={"trials": 1}), 409, "succeeded")
    api.run("sweep", **SWEEP)
    assert api.job(job) == canceled
    assert api.delete(f"/v1/jobs/{job['id']}").status_code == 204
    refused(api.get(f"/v1/jobs/{job['id']}/events"), 404, "no job")


def test_a_blind_instance_keeps_its_secret(api):
    blind = api.create("/v1/instances/generate", problem="clique", n=200, k=40, blind=True)
    path = f"/v1/instances/{blind['id']}"
    assert blind["model"]["seed"] is None
    refused(api.get(f"{path}/truth"), 403, "blind")
    assert "overlap" not in api.run("solve", instance=blind["id"])["metrics"]
    found = planted.solve(planted.read(api.get(f"{path}/file").content, "clique")).vertices
    refused(api.post(f"{path}/score", json={"assignment": [1]}), 422, "vertices")
    scores = [api.create(f"{path}/score", vertices=found) for _ in range(blind["scores_allowed"])]
    assert [(score["exact"], score["scores_used"]) for score in scores] == [
        (True, n) for n in range(1, 6)
    ]
    refused(api.post(f"{path}/score", json={"vertices": found}), 403, "are used")


def test_racing_retries_make_one_job(api):
    def submit(body):
        return api.post("/v1/jobs/solve", json=body, headers={"Idempotency-Key": "raced"})

    with ThreadPoolExecutor(12) as pool:
        assert len({reply.json()["id"] for reply in pool.map(submit, [TINY] * 12)}) == 1
    refused(submit(ENDLESS), 422, "different request")


def test_jobs_are_listed_by_pages(api):
    made = [api.submit("solve", **TINY) for _ in range(25)]
    for job in made:
        api.finish(job)
    listed, query = [], "status=succeeded&kind=solve&limit=7"
    page = api.read(f"/v1/jobs?{query}")
    while page["next_cursor"] and len(listed) < 21:
        listed += page["jobs"]
        page = api.read(f"/v1/jobs?{query}&cursor={page['next_cursor']}")
    assert [job["id"] for job in listed] == [job["id"] for job in made[::-1][:21]]


def test_expiry_is_opt_in_and_spares_what_is_in_use(api):
    kept = api.upload(TRIANGLE)
    assert kept["expires_at"] is None
    blockers = [api.submit("solve", **ENDLESS) for _ in range(2)]
    doomed = api.upload(TRIANGLE, expires_in=3)
    job = api.submit("solve", instance=doomed["id"], time_limit=100, expires_in=3)
    until(lambda: api.get(f"/v1/instances/{doomed['id']}").status_code == 404)
    assert api.job(job)["status"] == "queued"
    for blocker in blockers:
        api.delete(f"/v1/jobs/{blocker['id']}")
    ended = api.ended(job)
    assert ended["result"]["metrics"]["size"] == 3 and ended["expires_at"]
    until(lambda: api.get(f"/v1/jobs/{job['id']}").status_code == 404)
    assert api.read(f"/v1/instances/{kept['id']}") == kept


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (TINY | {"time_limt": 1}, 422, "time_limt: there is no such field"),
        (TINY | {"solver": "gauss"}, 422, "does not solve clique"),
        (TINY | {"options": {"k": -1}}, 422, "options.k"),
        (TINY | {"time_limit": float("nan")}, 422, "time_limit"),
        (TINY | {"time_limit": 1e9}, 422, "time_limit"),
        (
            {"model": {"problem": "xor", "arity": 3, "n": 9, "m": 9, "q": 0}, "solver": "alg_2lin"},
            422,
            "arity 2 only",
        ),
        ({"model": {"problem": "clique", "n": 60000, "k": 0}, "threads": 64}, 413, "GB of memory"),
        ({"instance": "x"}, 404, "no instance"),
        ({}, 422, "either"),
        (
            {"model": TINY["model"] | {"p": 0}, "start": {"vertices": list(range(1, 31))}},
            422,
            "start",
        ),
    ],
)
def test_bad_requests_are_refused_before_queueing(api, body, status, cause):
    before = api.read("/v1/jobs?limit=1")["next_cursor"]
    headers = {"Content-Type": "application/json"}
    refused(api.post("/v1/jobs/solve", content=json.dumps(body), headers=headers), status, cause)
    assert api.read("/v1/jobs?limit=1")["next_cursor"] == before


@pytest.mark.parametrize(
    ("method", "path", "cause"),
    [
        ("POST", "/v1/instances?problem=xor&weigths=sign", "weigths: .*did you mean `weights`"),
        ("GET", "/v1/jobs?state=failed", "did you mean `status`"),
        ("GET", "/v1/jobs/x/plot.svg?metrics=size", "did you mean `metric`"),
        ("DELETE", "/v1/jobs/x?dry_run=1", "takes none"),
    ],
)
def test_a_misspelt_parameter_is_refused(api, method, path, cause):
    refused(api.request(method, path, content="a b 5"), 422, cause)


def test_common_slips_get_a_hint(api):
    refused(api.post("/v1/jobs/solve", data={"{}": ""}), 422, "Content-Type")
    refused(api.post("/v1/instances", content=TRIANGLE), 422, "problem")
    refused(api.post("/v1/instances?problem=xor", files={"graph": b"1 2"}), 422, "named `file`")
    refused(
        api.post("/v1/jobs/solve", json={"instance": api.upload(TRIANGLE)["id"], "solver": "amp"}),
        422,
        "options.k",
    )
    refused(api.get("/v2"), 404, "/docs")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "site.example"},
        {"Origin": "http://site.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_a_foreign_page_cannot_drive_a_keyless_service(api, headers):
    refused(api.get("/v1/jobs", headers=headers), 403, "localhost|other sites")


def test_metrics_count_trials(api):
    def trials():
        return float(re.search(r"^planted_trials_total (\S+)", api.get("/metrics").text, re.M)[1])

    before = trials()
    api.run("sweep", **SWEEP)
    assert trials() == before + 600


def test_the_openapi_file_is_fresh():
    assert (ROOT / "openapi/openapi.json").read_text() == openapi_text(), "run `make openapi`"


def operations():
    paths = json.loads(openapi_text())["paths"]
    return [
        (method, path, operation) for path in paths for method, operation in paths[path].items()
    ]


@pytest.mark.parametrize(
    ("method", "path", "operation"),
    operations(),
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_every_operation_is_described_and_its_example_runs(api, method, path, operation):
    assert operation["description"]
    if "{claim_id}" in path or path.endswith("/claims"):
        job = api.submit("sweep", model=TINY["model"], solvers=[{"external": "mine"}], trials=1)
        claims = until(lambda: api.create(f"/v1/jobs/{job['id']}/claims", solver="mine")["claims"])
        path = path.format(job_id=job["id"], claim_id=claims[0]["id"])
    elif "/answer." in path:
        path = path.format(job_id=api.ended(api.submit("solve", **TINY))["id"])
    elif "thresholds" in path:
        job = api.submit(
            "threshold", model={"problem": "clique", "n": 60}, vary="k", range=[50, 60]
        )
        path = path.format(job_id=job["id"])
    elif "{job_id}" in path:
        path = path.format(job_id=api.ended(api.submit("sweep", **SWEEP | {"trials": 2}))["id"])
    elif "{instance_id}" in path:
        path = path.format(instance_id=api.create("/v1/instances/generate", **TINY["model"])["id"])
    bodies = operation.get("requestBody", {}).get("content", {})
    needed = [
        each
        for each in operation.get("parameters", [])
        if each["in"] == "query" and each["required"]
    ]
    reply = api.request(
        method,
        path,
        params={each["name"]: each["schema"]["examples"][0] for each in needed},
        json=bodies["application/json"]["schema"]["examples"][0]
        if "application/json" in bodies
        else None,
        content=bodies.get("text/plain", {}).get("example"),
    )
    assert str(reply.status_code) in operation["responses"], reply.text
    if reply.status_code == 202:
        api.finish(reply.json())


def test_an_upload_shows_how_it_was_read_and_takes_choices(api):
    text = "year,seller,tonnes,buyer,usd\n2020,Åsa,5,Bo,70\n2020,Bo,7.5,Cy,80\n".encode("cp1252")
    file = zipped({"trade.csv": text, "other.csv": b"1 2"})
    refused(api.post("/v1/instances?problem=maxcut", content=file), 422, "member=")
    instance = api.upload(file, "maxcut", member="trade.csv", columns="seller,4", weight="tonnes")
    assert instance["preview"] == [["Åsa", "Bo", 5], ["Bo", "Cy", 7.5]]
    assert api.read(f"/v1/instances/{instance['id']}")["preview"] == instance["preview"]
    job = api.ended(api.submit("solve", instance=instance["id"]))
    assert "Åsa Bo 5" in api.get(f"/jobs/{job['id']}").text
    assert len(api.create("/v1/instances/generate", **TINY["model"])["preview"]) == 5
    half = rb'{"problem": "\ud800", "n": 2, "edges": [[1, 2]]}'
    refused(api.post("/v1/instances?problem=clique", content=half), 422, "bad JSON")
