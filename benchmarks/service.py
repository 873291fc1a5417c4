"""Through HTTP, the queue and Redis."""

import contextlib
import http.client
import io
import json
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import redis
from harness import TINY, Processes, environment, until
from scipy.sparse.linalg import eigsh

import planted
from benchmarks.measure import edge_text, span, timed

COLUMNS = ["what", "measured"]


@contextlib.contextmanager
def serving(workers=2):
    with tempfile.TemporaryDirectory() as folder, Processes(folder) as processes:
        yield processes.serve(workers), processes


def finish(api, kind, **request):
    reply = api.post(f"/v1/jobs/{kind}", json=request, headers={"Prefer": "wait=100"})
    return reply.json()["result"] if reply.status_code == 200 else api.finish(reply.json())


def starts(settings):
    def command(line, stdin=b"", **changes):
        options = {"env": environment(**changes), "capture_output": True, "check": True}
        return timed(lambda: subprocess.run(["planted", *line.split()], input=stdin, **options))[0]

    yield ["`planted --help`", span(command("--help"))]
    for problem in ("clique", "maxcut"):
        yield [
            f"`planted solve` of a small {problem} file",
            span(command(f"solve - --problem {problem}", b"1 2")),
        ]
    with tempfile.TemporaryDirectory() as folder, Processes(folder) as processes:
        yield ["`planted serve` until ready", span(timed(processes.serve)[0])]
        if not settings.quick:
            yield [
                "compiling every kernel, once",
                span(command("compile", PLANTED_CACHE_DIR=folder)),
            ]


def script_trial(rng, n, k):
    """What a researcher would write in numpy and scipy."""
    upper = rng.random((n, n), np.float32) < 0.5
    hidden = rng.choice(n, k, replace=False)
    upper[np.ix_(hidden, hidden)] = True
    upper = np.triu(upper, 1)
    signs = np.where(upper | upper.T, np.float32(1), np.float32(-1))
    vector = eigsh(signs, 1, which="LA", tol=1e-2, v0=signs.sum(axis=1))[1][:, 0]
    return (signs[:, np.argsort(-abs(vector))[:k]] > 0).sum(axis=1) >= 0.8 * k


def latency(settings):
    with serving() as (api, _):
        trips = [timed(lambda: finish(api, "solve", **TINY))[0] for _ in range(200)]
        yield ["a tiny job's round trip, median", span(statistics.median(trips))]
        stored = api.create("/v1/instances/generate", problem="clique", n=10_000, k=200)["id"]
        seconds, _ = timed(lambda: finish(api, "solve", instance=stored, solver="spectral"), 5)
        yield ["spectral clique on a stored graph, n = 10,000", span(seconds)]


def throughput(settings):
    rng, scale = np.random.default_rng(1), 0.3 if settings.quick else 1
    script = 100 / timed(lambda: [script_trial(rng, 1000, 50) for _ in range(100)])[0]
    tiny = {"model": TINY["model"], "solvers": ["degree"], "trials": int(150_000 * scale)}
    bare, rates = tiny["trials"] / timed(lambda: planted.sweep(**tiny, workers=1))[0], []
    for workers in (1, 2):
        with serving(workers) as (api, _):
            rates.append(tiny["trials"] / timed(lambda: finish(api, "sweep", **tiny))[0])
            if workers == 2:
                trials, model = int(20_000 * scale), {"problem": "clique", "n": 1000, "k": 50}
                ours = (
                    trials
                    / timed(
                        lambda: finish(
                            api, "sweep", model=model, solvers=["spectral"], trials=trials
                        )
                    )[0]
                )
    yield [
        "spectral trials at n = 1,000 on two workers",
        f"{ours:,.0f} a second, {ours / script:.0f}× a numpy script on one core",
    ]
    yield [
        f"trials of {span(1 / bare)} on one worker",
        f"{rates[0] / bare:.0%} of the rate with no queue",
    ]
    yield ["the same on two workers", f"{rates[1] / rates[0]:.2f}× one"]


def large_sweep(settings):
    trials = 50_000 if settings.quick else 10**6
    with serving() as (api, processes):
        store = redis.Redis(unix_socket_path=str(processes.folder / "data/redis/socket"))
        before = store.info()["used_memory"]
        request = {
            "model": TINY["model"],
            "grid": {"k": list(range(10, 20))},
            "solvers": ["degree"],
        }
        accepting, job = timed(lambda: api.submit("sweep", **request, trials=trials // 10))
        api.finish(job)
        size = (store.info()["used_memory"] - before) / trials
        reading, _ = timed(lambda: api.job(job), 3)
        export, _ = timed(lambda: api.get(f"/v1/jobs/{job['id']}/trials.csv"))
    facts = f"accepted in {span(accepting)}, {size:.0f} bytes a trial, read in {span(reading)}"
    yield [f"a sweep of {trials:,} trials", f"{facts}, trials.csv in {span(export)}"]


def burst(settings):
    count = 500 if settings.quick else 5000
    with serving() as (api, _), ThreadPoolExecutor(16) as pool:
        began = time.perf_counter()
        list(pool.map(lambda _: api.submit("solve", **TINY), range(count)))
        until(lambda: f'jobs{{status="succeeded"}} {count}' in api.get("/metrics").text, 600)
        yield [
            f"a burst of {count:,} jobs from 16 clients",
            f"all done in {span(time.perf_counter() - began)}",
        ]


def send(api, text):
    """httpx would spend longer copying a large body than the service does receiving it."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", api.port)) as link:
        link.request("POST", "/v1/instances?problem=bisection", text)
        return json.load(link.getresponse())["id"]


def upload(settings):
    edges = 10**6 if settings.quick else 10**7
    text = edge_text(np.random.default_rng(1).integers(edges // 10, size=(edges, 2)))
    peer, _ = timed(lambda: np.loadtxt(io.BytesIO(text), np.int64))
    with serving() as (api, processes), ThreadPoolExecutor(1) as pool:
        sending, waits = pool.submit(timed, lambda: send(api, text)), []
        while not sending.done():
            waits.append(timed(lambda: api.get("/healthz"))[0])
            time.sleep(0.02)
        statuses = [
            Path(f"/proc/{child.pid}/status").read_text() for child in processes.server.children()
        ]
        peak = max(int(status.split("VmHWM:")[1].split()[0]) for status in statuses) / 1e6
    seconds = sending.result()[0]
    facts = f"{span(seconds)}, {seconds / peer:.1f}× `numpy.loadtxt`; peak {peak:.2f} GB"
    yield [f"an upload of {edges:,} edges", f"{facts}; others waited at most {span(max(waits))}"]


CASES = [starts, latency, throughput, large_sweep, burst, upload]
