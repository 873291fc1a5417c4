"""Record a data folder as this release stores it: `python tests/stored/record.py`.

Run it once for each new stored format, and never replace an earlier sample. An argument is added
to the sample's name.
"""

import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from harness import TINY, Processes, until

from planted_worker.store.database import FORMAT

MODEL = {"problem": "clique", "n": 60}
HALVES = {"problem": "bisection", "n": 200, "degree": 8}
PAIRS = {"problem": "xor", "arity": 2, "n": 50, "degree": 10}
# A clique of 5 is found at once, and is never the planted one.
SLOW = {"model": {"problem": "clique", "n": 2500}, "grid": {"k": [5, 6]}, "solvers": ["auto"]}


def record(api):
    instances = [
        api.upload('from,to,weight\nZoë,"Li, Wei",0.5\n"Li, Wei",Ana,-2\n'.encode(), "maxcut"),
        api.upload("p cnf 4 3\nx1 2 3 0\nx-1 4 0\nx2 2 0\n", "xor"),
        api.create("/v1/instances/generate", problem="bisection", n=300, a=3, b=1, seed=1),
        api.create("/v1/instances/generate", **MODEL, k=20, seed=1),
        api.create("/v1/instances/generate", **MODEL, k=20, blind=True),
        api.upload(b"# planted offset: 1.5\na a -1\na b 2.5\n", "qubo", sense="max"),
    ]
    paths = [
        f"/v1/instances/{each['id']}{end}"
        for each in instances
        for end in ("", "/file?format=json")
    ]
    paths += [f"/v1/instances/{each['id']}/truth" for each in instances[2:4]]
    sweep = {
        "model": MODEL,
        "grid": {"k": [10, 30]},
        "solvers": ["degree", "spectral"],
        "trials": 5,
    }
    jobs = [
        api.submit("sweep", **sweep),
        api.submit(
            "threshold", model=MODEL, vary="k", range=[5, 50], solvers=["spectral"], precision=0.2
        ),
        api.submit("solve", instance=instances[0]["id"]),
        api.submit("solve", **TINY),
        api.submit("sweep", model=MODEL, grid={"k": [0, 4, 20]}, solvers=["exact"], trials=5),
        api.submit("sweep", model=HALVES, grid={"snr": [0.5, 2, 4]}, solvers=["bp"], trials=3),
        api.submit("threshold", model=HALVES, vary="snr", range=[0.5, 7], precision=0.3),
        api.submit("sweep", model=PAIRS, grid={"q": [0, 0.3]}, solvers=["alg_2lin"], trials=3),
        api.submit(
            "sweep", instances=[instances[0]["id"]], targets={instances[0]["id"]: 0.5}, trials=2
        ),
        api.submit("sweep", **SLOW, trials=10**5),
    ]
    until(lambda: api.job(jobs[-1])["progress"]["done"])
    api.create(f"/v1/jobs/{jobs[-1]['id']}/cancel")
    paths += [f"/v1/jobs/{api.ended(job)['id']}" for job in jobs]
    paths += [
        f"/v1/jobs/{job['id']}/{table}.csv"
        for job in (jobs[0], jobs[5])
        for table in ("points", "trials")
    ]
    replies = {path: api.get(path).text for path in paths}
    retried = {
        "model": MODEL | {"k": 20},
        "trials": 1,
        "success": {"metric": "size", "at_least": 9},
    }
    headers = {"Idempotency-Key": "old", "Prefer": "wait=99"}
    api.post("/v1/jobs/sweep", json=retried, headers=headers)
    claimed = half_answered(api)
    glass = {"problem": "ising", "family": "sk", "n": 100}
    long_solve = api.submit("solve", model=glass, target=-1000, time_limit=1000)
    until(lambda: api.job(long_solve)["progress"].get("best"))
    unfinished = api.submit("sweep", **SLOW, trials=600)
    until(lambda: api.job(unfinished)["progress"]["done"])
    return {
        "replies": replies,
        "unfinished": unfinished["id"],
        "retried": retried,
        "claimed": claimed,
        "long_solve": long_solve["id"],
    }


def half_answered(api):
    job = api.submit("sweep", model=TINY["model"], solvers=["auto", {"external": "x"}], trials=2)
    path = f"/v1/jobs/{job['id']}/claims"
    first, second = until(lambda: api.create(path, solver="x", count=2)["claims"])
    api.post(f"/v1/claims/{first['id']}/answer", json={"error": "no luck"})
    return {"id": job["id"], "claim": second["id"]}


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def write_sample(folder, path):
    """Only Redis's log of commands. Its snapshot is empty here, and is bound to a version."""
    logs = folder / "data/redis/appendonlydir"
    (logs / "appendonly.aof.1.base.rdb").unlink()
    (logs / "appendonly.aof.manifest").write_text("file appendonly.aof.1.incr.aof seq 1 type i\n")
    with tarfile.open(path, "x:gz") as archive:
        for part in (folder / "expected.json", logs):
            archive.add(part, part.relative_to(folder), filter=anonymous)


if __name__ == "__main__":
    if b"v=7.0." not in subprocess.check_output(["redis-server", "--version"]):
        sys.exit("record with Redis 7.0: a later one logs commands that it cannot read")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with Processes(folder) as processes:
            (folder / "expected.json").write_text(json.dumps(record(processes.serve())))
        sample = "-".join(["format", str(FORMAT), *sys.argv[1:]])
        write_sample(folder, Path(__file__).parent / f"{sample}.tar.gz")
