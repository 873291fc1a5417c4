"""Record a data folder as this release stores it: `python tests/stored/record.py`.

Run it once for each new stored format, and never replace an earlier sample.
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from harness import TINY, Processes, until

from planted_worker.database import FORMAT

MODEL = {"problem": "clique", "n": 60}


def record(api):
    instances = [
        api.upload('from,to,weight\nZoë,"Li, Wei",0.5\n"Li, Wei",Ana,-2\n'.encode(), "maxcut"),
        api.upload("p cnf 4 3\nx1 2 3 0\nx-1 4 0\nx2 2 0\n", "xor"),
        api.create("/v1/instances/generate", problem="bisection", n=300, a=3, b=1, seed=1),
        api.create("/v1/instances/generate", **MODEL, k=20, seed=1),
        api.create("/v1/instances/generate", **MODEL, k=20, blind=True),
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
    ]
    paths += [f"/v1/jobs/{api.ended(job)['id']}" for job in jobs] + [
        f"/v1/jobs/{jobs[0]['id']}/trials.csv"
    ]
    replies = {path: api.get(path).text for path in paths}
    slow = {
        "model": {"problem": "clique", "n": 1500},
        "grid": {"k": [40, 50]},
        "solvers": ["spectral"],
    }
    unfinished = api.submit("sweep", **slow, trials=4000)
    until(lambda: api.job(unfinished)["progress"]["done"])
    return {"replies": replies, "unfinished": unfinished["id"]}


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with Processes(folder) as processes:
            (folder / "expected.json").write_text(json.dumps(record(processes.serve())))
        with tarfile.open(Path(__file__).parent / f"format-{FORMAT}.tar.gz", "x:gz") as archive:
            for part in ("expected.json", "data/redis/appendonlydir"):
                archive.add(folder / part, part, filter=anonymous)
