"""Metrics, worked out from an answer and its instance alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted import chance
from planted.arrays import Int8s, Int32s
from planted.graph import Graph
from planted.instance import Instance
from planted.specs.results import Metrics, Solution
from planted.system import XorSystem

SUCCESS_OVERLAP = 0.9


def measure(instance: Instance, answer: NDArray[Any]) -> dict[str, Any]:
    """`answer` is a clique's vertices, or ±1 for each variable."""
    data, truth = instance.data, instance.truth
    if isinstance(data, XorSystem):
        metrics = _fit(data, answer, as_cut=instance.problem == "maxcut")
    elif instance.problem == "bisection":
        metrics = _split(data, answer)
    else:
        return _clique(data, answer, truth)
    if truth is not None:
        agreement = 2 * int(np.count_nonzero(answer == truth)) - len(truth)
        if isinstance(data, Graph) or data.has_sign_symmetry:
            agreement = abs(agreement)
        overlap = agreement / len(truth)
        metrics |= _against_truth(overlap, success=overlap >= SUCCESS_OVERLAP)
    return metrics


def score(instance: Instance, solution: Solution) -> Metrics:
    """The metrics of an answer found elsewhere, which took none of our time."""
    return Metrics(seconds=0, **measure(instance, instance.from_solution(solution)))


def _against_truth(overlap: float, *, success: bool) -> dict[str, Any]:
    return {"overlap": overlap, "diff": 1 - overlap, "exact": overlap == 1, "success": success}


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


def _clique(graph: Graph, vertices: Int32s, truth: Int32s | None) -> dict[str, Any]:
    size, is_clique = len(vertices), graph.is_clique(vertices)
    metrics = {
        "significant": is_clique and chance.clique_is_significant(graph, size),
        "optimal": False,
        "size": size,
        "is_clique": is_clique,
    }
    if truth is None:
        return metrics
    shared, larger = int(np.count_nonzero(graph.indicator(truth)[vertices])), max(size, len(truth))
    overlap = shared / larger if larger else 1.0
    return metrics | _against_truth(overlap, success=is_clique and size >= len(truth))
