"""Metrics, worked out from an answer and its instance alone."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted import chance
from planted.arrays import Int8s, Int32s
from planted.graph import Graph
from planted.instance import Instance
from planted.solvers import evidence
from planted.specs.results import Metrics, Solution
from planted.specs.success import default_rule
from planted.system import XorSystem

# For each variable. A planted answer has this much at the Kesten–Stigum threshold, so evidence is
# not sought for one that has less.
_FAINTEST_SURPRISE = 1 / 4


def measure(instance: Instance, answer: NDArray[Any]) -> dict[str, Any]:
    """`answer` is a clique's vertices, or ±1 for each variable."""
    data, hidden = instance.data, instance.hidden
    if isinstance(data, XorSystem):
        metrics = _fit(data, answer, as_cut=instance.problem == "maxcut")
    elif instance.problem == "bisection":
        metrics = _split(data, answer)
    else:
        metrics = _clique(data, answer)
    if hidden is not None:
        overlap = _overlap(instance, answer, hidden)
        metrics |= {"overlap": overlap, "diff": 1 - overlap, "exact": overlap == 1}
        if len(hidden):
            metrics["success"] = default_rule(instance.problem).holds(metrics)
    return metrics


def score(instance: Instance, solution: Solution) -> Metrics:
    """The metrics of an answer found elsewhere, which took none of our time."""
    return Metrics(seconds=0, **measure(instance, instance.from_solution(solution)))


def _overlap(instance: Instance, answer: NDArray[Any], hidden: NDArray[Any]) -> float:
    data = instance.data
    if isinstance(data, Graph) and instance.problem == "clique":
        shared = int(np.count_nonzero(data.indicator(hidden)[answer]))
        return shared / max(len(answer), len(hidden), 1)
    agreement = 2 * int(np.count_nonzero(answer == hidden)) - len(hidden)
    if isinstance(data, Graph) or data.has_sign_symmetry:
        agreement = abs(agreement)
    return agreement / len(hidden)


def _is_significant(
    surprise: float, data: Graph | XorSystem, find_evidence: Callable[[], float]
) -> bool:
    variables = int(np.count_nonzero(data.degrees))
    if chance.outweighs_all_assignments(surprise, variables):
        return True
    return surprise > _FAINTEST_SURPRISE * variables and find_evidence() > chance.EVIDENCE


def _tidy(weight: float) -> float:
    return int(weight) if weight.is_integer() and abs(weight) < 2**53 else weight


def _fit(system: XorSystem, assignment: Int8s, *, as_cut: bool) -> dict[str, Any]:
    reduced = system.reduced
    avoidable = reduced.unsatisfied(assignment)
    metrics = {
        "significant": _is_significant(
            chance.surprise_of_fit(reduced, avoidable),
            reduced,
            lambda: evidence.for_assignment(reduced, assignment),
        ),
        "chance": chance.RANDOM_SIGNS,
        "optimal": not avoidable,
    }
    if as_cut:
        return metrics | {
            "cut": _tidy(0.0 - float((system.weights * (system.products(assignment) < 0)).sum()))
        }
    unsatisfied = system.unsatisfied(assignment) if reduced.m < system.m else avoidable
    return metrics | {
        "satisfied": _tidy(system.total_weight - unsatisfied),
        "unsatisfied": _tidy(unsatisfied),
    }


def _split(graph: Graph, sides: Int8s) -> dict[str, Any]:
    side = sides > 0
    cut = graph.cut(side)
    surprise, sense = chance.surprise_of_split(graph, side, cut)
    across = int(np.count_nonzero(side)) * int(np.count_nonzero(~side))
    inside = math.comb(graph.n, 2) - across
    return {
        "significant": _is_significant(
            surprise, graph, lambda: evidence.for_split(graph, sides, sense)
        ),
        "chance": chance.SAME_DEGREES,
        "optimal": False,
        "cut": cut,
        "assortative": (graph.m - cut) * across > cut * inside,
    }


def _clique(graph: Graph, vertices: Int32s) -> dict[str, Any]:
    size, is_clique = len(vertices), graph.is_clique(vertices)
    return {
        "significant": is_clique and chance.clique_is_significant(graph, vertices),
        "chance": chance.SAME_DEGREES,
        "optimal": False,
        "size": size,
        "is_clique": is_clique,
    }
