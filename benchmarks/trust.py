"""How often `significant` cries wolf, and how often a threshold's interval holds the truth."""

import dataclasses

import networkx as nx
import numpy as np
from curves import CURVES, coverage

import planted
from benchmarks.measure import untold

COLUMNS = ["what", "measured"]


def with_random_signs(graph):
    instance = planted.read(graph, "xor")

    def draw(seed):
        signs = np.random.default_rng(seed).choice([-1.0, 1.0], instance.m)
        return dataclasses.replace(instance, data=dataclasses.replace(instance.data, weights=signs))

    return draw


def false_alarms(settings):
    def model(**fields):
        return lambda seed: untold(seed, **fields)

    nulls = {
        "2XOR, n = 1,000, degree 3": model(problem="xor", arity=2, n=1000, degree=3, q=0.5),
        "2XOR, n = 200, degree 100": model(problem="xor", arity=2, n=200, degree=100, q=0.5),
        "3XOR, n = 300, degree 12": model(problem="xor", arity=3, n=300, degree=12, q=0.5),
        "random signs on a lattice": with_random_signs(nx.triangular_lattice_graph(30, 60)),
        "random signs on a network": with_random_signs(nx.powerlaw_cluster_graph(1000, 4, 0.8, 1)),
        "random signs on a ring of cliques": with_random_signs(nx.ring_of_cliques(200, 5)),
        "bisection, n = 1,000, degree 2": model(problem="bisection", n=1000, a=2, b=2),
        "bisection, n = 1,000, degree 20": model(problem="bisection", n=1000, a=20, b=20),
        "bisection, n = 40, p = 0.3": model(problem="bisection", n=40, p=0.3, q=0.3),
        "bisection, n = 500, p = 0.5": model(problem="bisection", n=500, p=0.5, q=0.5),
    }
    runs = 30 if settings.quick else 500
    for name, draw in nulls.items():
        found = [planted.solve(draw(seed), solver="bp").metrics for seed in range(runs)]
        alarms, highest = (
            sum(each.significant for each in found),
            max(each.evidence for each in found),
        )
        yield [
            f"false alarms of `bp`: {name}",
            f"{alarms} of {runs}; highest evidence {highest:.1f}",
        ]


def intervals(settings):
    runs = 20 if settings.quick else 500
    for name in CURVES:
        held, trials = coverage(name, runs)
        yield [
            f"threshold to ±2%: {name}",
            f"{held:.1%} of {runs} intervals hold it; median {trials:.0f} trials",
        ]


CASES = [false_alarms, intervals]
