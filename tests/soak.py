"""Kill processes at random under load, and check every accepted job: `make soak`."""

import argparse
import contextlib
import math
import random
import sys
import tempfile
import threading
import time
from pathlib import Path

import httpx
import psutil
from harness import Cluster, Processes, pool_processes, timeless, until
from own import by_degree

import planted

MINE = {"external": "by_degree"}
# A machine that runs the external solver for each job that it is told of.
JOINER = f"""
import sys, time, planted
sys.path.insert(0, {str(Path(__file__).parent)!r})
from own import by_degree
client = planted.Client(sys.argv[1], progress=False)
while not time.sleep(0.2):
    for job in list(client.jobs(status="running")):
        if "by_degree" in job.title:
            client.join(job, [by_degree], workers=1)
"""


def request_number(number):
    model = {"problem": "clique", "n": 600}
    if number % 16 == 2:
        sweep = {"grid": {"k": [40, 50]}, "solvers": ["spectral", MINE], "trials": 20}
        return "sweep", {"model": model | {"n": 150}, **sweep, "seed": number, "time_limit": 2}
    if number % 16 == 10:
        search = {"vary": "k", "range": [10, 90], "solvers": [MINE], "precision": 0.2}
        return "threshold", {"model": model | {"n": 150}, **search, "seed": number, "time_limit": 2}
    if number % 8 == 0:
        sweep = {"grid": {"k": [28, 32]}, "solvers": ["spectral", "amp"], "trials": 200}
        return "sweep", {"model": model, **sweep, "seed": number}
    if number % 8 == 4:
        search = {"vary": "k", "range": [10, 80], "solvers": ["spectral"]}
        return "threshold", {"model": model, **search, "seed": number}
    return "solve", {"model": model | {"k": 22, "seed": number}}


def undisturbed(kind, body):
    if kind == "solve":
        return planted.solve(body["model"])
    solvers = [by_degree if solver == MINE else solver for solver in body["solvers"]]
    return getattr(planted, kind)(**body | {"solvers": solvers})


def submit_until(api, stop, accepted):
    """Each request is sent until it is answered, under one key, as a careful client would."""
    while not stop.wait(0.25):
        kind, body = request_number(len(accepted))
        with contextlib.suppress(httpx.TransportError):
            reply = api.post(
                f"/v1/jobs/{kind}", json=body, headers={"Idempotency-Key": str(len(accepted))}
            )
            if reply.is_success:
                accepted.append(reply.json())


def soak(processes, kills, seed):
    """Returns the number of jobs, all of which ended as an undisturbed run does."""
    cluster, rng = Cluster(processes, workers=2, PLANTED_LEASE_SECONDS="4"), random.Random(seed)
    api, stop, accepted = cluster.api, threading.Event(), []
    load = threading.Thread(target=submit_until, args=(api, stop, accepted))
    load.start()
    joiner = processes.start(sys.executable, "-c", JOINER, api.url)
    try:
        victims = ["redis", "api", "worker0", "worker1", "pool process", "joiner"]
        for victim in rng.sample(victims * math.ceil(kills / len(victims)), kills):
            time.sleep(rng.uniform(0.2, 2.5))
            if victim == "pool process":
                leaves = until(lambda: pool_processes(cluster.running[rng.choice(victims[2:4])]))
                with contextlib.suppress(psutil.NoSuchProcess):
                    rng.choice(leaves).kill()
            elif victim == "joiner":
                processes.kill(joiner)
                joiner = processes.start(sys.executable, "-c", JOINER, api.url)
            else:
                cluster.kill(victim)
                cluster.start(victim)
        until(lambda: len(accepted) > kills)
    finally:
        stop.set()
        load.join()
    for number, job in enumerate(accepted):
        calm = undisturbed(*request_number(number))
        assert timeless(api.finish(job)) == timeless(calm.model_dump()), job["id"]
    with planted.Client(api.url) as client:
        # The last request may have been accepted without its answer arriving.
        assert len(list(client.jobs())) - len(accepted) in (0, 1)
    return len(accepted)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Processes(folder) as started:
        jobs = soak(started, arguments.kills, arguments.seed)
    print(f"{arguments.kills} kills: all {jobs} accepted jobs ended once, with undisturbed results")
