"""Metrics, worked out from an answer and its instance alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted import chance
from planted.arrays import Int8s, Int32s
from planted.graph import Graph
from planted.instance import Instance
from planted.specs.results import Metrics, Solution
from planted.specs.success import default_rule
from planted.system import XorSystem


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


def _tidy(weight: float) -> float:
    return int(weight) if weight.is_integer() and abs(weight) < 2**53 else weight


def _fit(system: XorSystem, assignment: Int8s, *, as_cut: bool) -> dict[str, Any]:
    reduced = system.reduced
    avoidable = reduced.unsatisfied(assignment)
    metrics = {
        "significant": chance.fit_is_significant(reduced, avoidable),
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
    significant = chance.cut_is_significant(graph, int(np.count_nonzero(side)), cut)
    return {"significant": significant, "optimal": False, "cut": cut}


def _clique(graph: Graph, vertices: Int32s) -> dict[str, Any]:
    size, is_clique = len(vertices), graph.is_clique(vertices)
    return {
        "significant": is_clique and chance.clique_is_significant(graph, size),
        "optimal": False,
        "size": size,
        "is_clique": is_clique,
    }
