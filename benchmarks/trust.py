"""How often `significant` cries wolf, and how often a threshold's interval holds the truth."""

import numpy as np
from curves import CURVES, coverage
from families import LARGE_NOISE, NOISE

import planted
from benchmarks.measure import on_fresh_seeds

COLUMNS = ["what", "measured"]


def cries_wolf(name, seconds, seed):
    """Whether any solver's answer is called significant."""
    instance = (NOISE | LARGE_NOISE)[name](np.random.default_rng(seed))
    solvers = ["auto"] if instance.problem == "clique" else ["auto", "bp"]
    results = (planted.solve(instance, solver=solver, time_limit=seconds) for solver in solvers)
    return any(result.metrics.significant for result in results)


def false_alarms(settings):
    groups = [(NOISE, 0.05, 6)] if settings.quick else [(NOISE, 0.05, 100), (LARGE_NOISE, 2, 4)]
    for families, seconds, runs in groups:
        for name in families:
            alarms = sum(on_fresh_seeds(cries_wolf, runs, name, seconds))
            yield [f"false alarms: {name}", f"{alarms} of {runs}"]


def intervals(settings):
    runs = 20 if settings.quick else 500
    for name in CURVES:
        held, trials = coverage(name, runs)
        yield [
            f"threshold to ±2%: {name}",
            f"{held:.1%} of {runs} intervals hold it; median {trials:.0f} trials",
        ]


CASES = [false_alarms, intervals]
