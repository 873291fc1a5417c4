"""A solver that speaks HTTP itself, as one in any language can. It needs no part of planted.

python examples/solvers/claims.py http://127.0.0.1:8000
"""

import collections
import json
import sys
import time
import urllib.request

URL = sys.argv[1]
SWEEP = {
    "model": {"problem": "clique", "n": 200},
    "grid": {"k": [30, 50, 70]},
    "solvers": ["auto", {"external": "top degrees"}],
    "trials": 10,
}


def call(path, body=None):
    """A GET, or with a body a POST."""
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(URL + path, data, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request) as reply:
        return reply.read().decode()


def top_degrees(dimacs, k):
    ends = (end for line in dimacs.splitlines()[1:] for end in line.split()[1:])
    return [vertex for vertex, _ in collections.Counter(ends).most_common(k)]


job = "/v1/jobs/" + json.loads(call("/v1/jobs/sweep", SWEEP))["id"]
while True:
    taken = json.loads(call(f"{job}/claims", {"solver": "top degrees", "count": 5}))
    if taken["status"] not in ("queued", "running"):
        break
    if not taken["claims"]:
        time.sleep(0.2)
    for claim in taken["claims"]:
        dimacs = call(f"/v1/claims/{claim['id']}/file?format=dimacs")
        began = time.perf_counter()
        vertices = top_degrees(dimacs, claim["params"]["k"])
        seconds = time.perf_counter() - began
        call(f"/v1/claims/{claim['id']}/answer", {"vertices": vertices, "seconds": seconds})

for point in json.loads(call(job))["result"]["points"]:
    print(point["solver"], point["params"], point["rate"])
