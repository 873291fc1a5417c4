"""What it costs to put a solver of the user's through a sweep: it does nothing, on n = 100."""

import http.client
import json
import os
import subprocess
import tempfile

import numpy as np
from harness import environment
from joblib import Parallel, delayed

import planted
from benchmarks.measure import span, timed
from benchmarks.service import serving

COLUMNS = ["what", "n = 100", "n = 1,000"]
SIZES = (100, 1000)
ECHO = ["echo", "1"]


def nothing(_):
    return [0]


def model(n):
    return {"problem": "clique", "n": n, "k": 10}


def rates(run, trials, settings):
    """Trials a second at each size, in the best of three runs. The larger has a tenth as many."""
    counts = [max(trials // share // (5 if settings.quick else 1), 10) for share in (1, 10)]
    return [
        count / timed(lambda: run(n, count), 3)[0] for n, count in zip(SIZES, counts, strict=True)
    ]


def row(what, run, trials, settings):
    return [what, *(f"{rate:,.0f} a second" for rate in rates(run, trials, settings))]


def script_trial(n, seed):
    """What a researcher would write: draw a planted clique, call the solver, score its answer."""
    rng = np.random.default_rng(seed)
    upper = rng.random((n, n), np.float32) < 0.5
    hidden = rng.choice(n, 10, replace=False)
    upper[np.ix_(hidden, hidden)] = True
    upper = np.triu(upper, 1)
    return len(set(nothing(upper | upper.T)) & set(hidden.tolist())) >= 9


def functions(settings):
    for workers in (1, 2):

        def ours(n, trials):
            planted.sweep(model=model(n), solvers=[nothing], trials=trials, workers=workers)

        def joblib(n, trials):
            Parallel(workers)(delayed(script_trial)(n, seed) for seed in range(trials))

        yield row(f"a function, `workers={workers}`", ours, 5000, settings)
        yield row(f"a joblib loop of numpy, `n_jobs={workers}`", joblib, 5000, settings)


def commands(settings):
    command = planted.Command("echo", " ".join(ECHO))

    def ours(n, trials):
        planted.sweep(model=model(n), solvers=[command], trials=trials, workers=1)

    def bare(_, trials):
        for _ in range(trials):
            subprocess.run(ECHO, capture_output=True, check=True)

    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    start = 1 / rates(bare, 500, settings)[0]
    extra = [span(1 / rate - start) for rate in rates(ours, 500, settings)]
    os.sched_setaffinity(0, cores)
    yield [f"a command on one core, beyond the {span(start)} that starting it takes", *extra]


def claims(settings):
    with serving() as (api, _), planted.Client(api.url, progress=False) as client:

        def by_hand(n, trials):
            job = api.submit("sweep", model=model(n), solvers=[{"external": "x"}], trials=trials)
            link = http.client.HTTPConnection("127.0.0.1", api.port)

            def call(path, body=None):
                headers = {"Content-Type": "application/json"}
                link.request(
                    "POST" if body else "GET", path, body and json.dumps(body).encode(), headers
                )
                return link.getresponse().read()

            path = f"/v1/jobs/{job['id']}/claims"
            while (taken := json.loads(call(path, {"solver": "x", "count": 20})))[
                "status"
            ] != "succeeded":
                for claim in taken["claims"]:
                    call(f"/v1/claims/{claim['id']}/file")
                    call(f"/v1/claims/{claim['id']}/answer", {"vertices": ["1"]})
            link.close()

        def function(n, trials):
            client.sweep(model=model(n), solvers=[nothing], trials=trials, workers=1)

        def command_line(n, trials):
            with tempfile.NamedTemporaryFile("w") as spec:
                json.dump({"model": model(n), "trials": trials, "solvers": []}, spec)
                spec.flush()
                words = ["planted", "sweep", spec.name, "--url", api.url, "--command", "x=echo 1"]
                subprocess.run(words, env=environment(), capture_output=True, check=True)

        yield row(
            "claims over HTTP on one connection, with two requests for each", by_hand, 500, settings
        )
        yield row("a function through `Client`, `workers=1`", function, 2000, settings)
        yield row("`planted sweep --url --command`, with its start", command_line, 1000, settings)


def order_of_solvers(settings):
    def median_seconds(model, solvers):
        result = planted.sweep(model=model, solvers=solvers, trials=300, seed=1)
        return np.median([row["seconds"] for row in result.trial_rows() if row["solver"] == "bp"])

    for name, fields, other in [
        ("2XOR", {"problem": "xor", "arity": 2, "degree": 10, "q": 0.1}, "alg_2lin"),
        ("a bisection", {"problem": "bisection", "a": 9, "b": 1}, "spectral"),
    ]:
        ratios = []
        for model in (fields | {"n": n} for n in SIZES):
            runs = [
                median_seconds(model, ["bp", other]) / median_seconds(model, [other, "bp"])
                for _ in range(5)
            ]
            ratios.append(f"{np.median(runs):.2f}")
        yield [f"the median time of `bp` on {name}, listed first over listed last", *ratios]


CASES = [functions, commands, claims, order_of_solvers]
