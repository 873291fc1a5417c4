"""Real processes, really killed."""

import gzip
import json
import resource
import signal
import socket
import stat
import subprocess

import pytest
import redis
from harness import (
    ENDLESS,
    TINY,
    Cluster,
    busy_process,
    environment,
    free_port,
    is_alive,
    pool_processes,
    timeless,
    until,
)
from soak import soak

import planted

SWEEP = {
    "model": {"problem": "clique", "n": 1000},
    "grid": {"k": [36, 40]},
    "solvers": ["spectral"],
    "seed": 1,
}


def planted_command(*words, **settings):
    command = ["planted", *map(str, words)]
    return subprocess.run(
        command, env=environment(**settings), capture_output=True, text=True, timeout=200
    )


def test_random_kills_lose_and_double_nothing(processes):
    assert soak(processes, kills=8, seed=1) > 8


def test_an_outage_answers_503_and_then_heals(processes):
    cluster = Cluster(processes)
    api, before = cluster.api, cluster.api.upload("1 2\n")
    cluster.kill("redis")
    reply = api.post("/v1/jobs/solve", json=TINY)
    assert (reply.status_code, reply.headers["retry-after"]) == (503, "2")
    assert [api.get(path).status_code for path in ("/readyz", "/healthz")] == [503, 200]
    cluster.start("redis")
    assert api.ready().run("solve", instance=before["id"])["metrics"]["size"] == 2

    # With no worker, readiness says so; and a job whose message is lost still runs.
    cluster.kill("worker0")
    until(lambda: "no worker" in api.get("/readyz").text)
    job = api.submit("solve", **TINY)
    assert redis.Redis(port=cluster.redis_port).delete("planted:queue:quick") == 1
    cluster.start("worker0")
    api.finish(job)


def test_sigterm_hands_work_back_without_waiting_for_the_lease(processes):
    cluster = Cluster(processes, PLANTED_LEASE_SECONDS="3600")
    api, store = cluster.api, redis.Redis(port=cluster.redis_port)
    job = api.submit("solve", **ENDLESS)
    until(lambda: api.job(job)["status"] == "running")
    cluster.running["worker0"].terminate()
    assert cluster.running["worker0"].wait(60) == 0
    assert store.zcard("planted:leases") == 0 and store.zscore("planted:waiting", job["id"])
    assert "planted_lost_leases_total 0" in api.get("/metrics").text


def test_a_trial_that_keeps_dying_fails_its_own_job_only(processes):
    api = processes.serve(workers=1)
    model, endless = ENDLESS["model"], {"solvers": ["exact"], "trials": 1, "time_limit": 600}
    doomed = api.submit("sweep", model=model, **endless)
    for _ in range(3):
        victim = busy_process(processes.server)
        victim.kill()
        until(lambda victim=victim: not is_alive(victim))
    ended = api.ended(doomed)
    assert ended["status"] == "failed"
    assert '"seed"' in ended["error"] and "SIGKILL" in ended["error"]
    api.run("sweep", **SWEEP, trials=5)


def test_running_out_of_memory_fails_the_job_with_the_cause(processes):
    api = processes.serve(workers=1)
    for leaf in pool_processes(processes.server):
        leaf.rlimit(resource.RLIMIT_AS, (leaf.memory_info().vms + 2**28,) * 2)
    ended = api.ended(api.submit("solve", model={"problem": "clique", "n": 60_000, "k": 0}))
    assert (ended["status"], ended["error"]) == ("failed", "the solve failed: out of memory")
    api.run("solve", **TINY)


def test_serve_restarts_its_children_and_leaves_no_orphans(processes):
    api = processes.serve()
    job = api.submit("sweep", **SWEEP, trials=1200)
    for child in processes.server.children():
        child.kill()
    family = until(
        lambda: api.get("/readyz").is_success and processes.server.children(recursive=True)
    )
    processes.server.kill()
    until(lambda: not any(map(is_alive, family)))
    api = processes.serve()
    assert timeless(api.finish(job)) == timeless(planted.sweep(**SWEEP, trials=1200).model_dump())

    data = processes.folder / "data"
    assert not stat.S_IMODE((data / "redis").stat().st_mode) & 0o077
    assert "in use by another" in planted_command("serve", "--port", 0, "--data-dir", data).stderr
    assert "cannot listen" in planted_command("serve", "--port", api.port).stderr
    family = processes.server.children(recursive=True)
    processes.server.send_signal(signal.SIGINT)
    assert processes.server.wait(60) == 0 and not any(map(is_alive, family))


def test_small_solves_and_sweeps_all_get_their_turn(processes):
    api = processes.serve(workers=1)
    hog = api.submit("solve", **ENDLESS)
    until(lambda: api.job(hog)["status"] == "running")
    sweeps = [api.submit("sweep", **SWEEP, trials=10**6) for _ in range(2)]
    api.run("solve", **TINY)
    api.create(f"/v1/jobs/{hog['id']}/cancel")
    until(lambda: min(api.job(sweep)["progress"]["done"] for sweep in sweeps) > 1000)


def test_overload_is_refused_and_what_was_accepted_finishes(processes):
    limits = {"MAX_STORED_BYTES": "12MB", "MAX_OPEN_JOBS": "2", "MAX_UPLOAD_BYTES": "1MB"}
    cluster = Cluster(processes, **{f"PLANTED_{name}": value for name, value in limits.items()})
    api, store = cluster.api, redis.Redis(port=cluster.redis_port)
    blocker, job = api.submit("solve", **ENDLESS), api.submit("sweep", **SWEEP, trials=100)
    reply = api.post("/v1/jobs/solve", json=TINY)
    assert (reply.status_code, reply.headers["retry-after"]) == (429, "2")
    big = {"problem": "clique", "n": 3000, "k": 0}
    assert [api.post("/v1/instances/generate", json=big).status_code for _ in range(12)][-1] == 507
    api.delete(f"/v1/jobs/{blocker['id']}")
    api.finish(job)

    before = set(store.keys("planted:instance*"))
    assert (
        api.post("/v1/instances?problem=xor", content=iter([b"1 2\n" * 10**5] * 3)).status_code
        == 413
    )
    with socket.create_connection(("127.0.0.1", api.port)) as link:
        link.sendall(
            b"POST /v1/instances?problem=xor HTTP/1.1\r\n"
            b"Host: localhost\r\nContent-Length: 99\r\n\r\n1 2\n"
        )
    until(lambda: '"status": 400' in processes.log.read_text())
    assert set(store.keys("planted:instance*")) == before


def test_an_upload_is_judged_unpacked_and_dropped_when_its_sender_leaves(processes):
    api = processes.serve(workers=1, PLANTED_MAX_JOB_BYTES="2GB")
    piece = gzip.compress(b"1 2\n" * 2_500_000)
    reply = api.post("/v1/instances?problem=clique", content=piece * 30)
    assert reply.status_code == 413 and "PLANTED_MAX_JOB_BYTES" in reply.text
    with socket.create_connection(("127.0.0.1", api.port)) as link:
        head = b"POST /v1/instances?problem=clique HTTP/1.1\r\nHost: localhost\r\n"
        link.sendall(head + b"Content-Length: %d\r\n\r\n" % (15 * len(piece)) + piece * 15)
    until(lambda: '"status": 400' in processes.log.read_text())
    assert not api.read("/v1/instances")["instances"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--appendonly", "no"], "appendonly"),
        (["--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru"], "evict"),
    ],
)
def test_a_redis_that_could_lose_jobs_is_refused(processes, flags, cause):
    processes.redis(port := free_port(), *flags)
    run = planted_command("api", "--port", 0, PLANTED_REDIS_URL=f"redis://127.0.0.1:{port}")
    assert run.returncode == 1 and cause in run.stderr


def test_the_key(processes):
    assert "PLANTED_API_KEY" in planted_command("serve", "--host", "0.0.0.0").stderr
    api = processes.serve(workers=1, PLANTED_API_KEY="open sesame")
    for key, status in ((None, 401), ("open", 401), ("open sesame", 200)):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        assert [api.get(path, headers=headers).status_code for path in ("/v1/jobs", "/")] == [
            status
        ] * 2
    job = api.post("/v1/jobs/solve", json=TINY, headers=headers)
    until(lambda: job.headers["x-request-id"] in processes.log.read_text())
    log = processes.log.read_text()
    entries = [json.loads(line) for line in log.splitlines() if job.headers["x-request-id"] in line]
    assert "sesame" not in log and entries[0]["job_id"] == job.json()["id"]
