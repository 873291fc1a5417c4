"""The size of a set of vertices, and whether it is a clique."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from planted.core.objective import Comparison, Objective
from planted.core.scorer import BaseScorer
from planted.core.success import RECOVERED_OVERLAP
from planted.data.graph import Graph
from planted.kernels.arrays import Int32s
from planted.methods import chance
from planted.problems.clique.significance import clique_is_significant


class LargestClique(Objective):
    """Every answer that is offered must be a clique."""

    counts_ties = False  # a random graph has thousands of cliques just smaller than a hidden one

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def first(self) -> Int32s:
        return np.zeros(1, np.int32)

    def value(self, answer: Int32s) -> float:
        return len(answer)

    def compare(self, best: Int32s, other: Int32s) -> Comparison:
        if len(other) > len(best):
            return Comparison(other, gained=True, lost=False, is_same=True)
        if len(other) < len(best):
            return Comparison(best, gained=False, lost=True, is_same=False)
        shared = len(set(best.tolist()) & set(other.tolist()))
        is_same = shared >= RECOVERED_OVERLAP * len(best)
        return Comparison(best, gained=False, lost=False, is_same=is_same)

    def is_significant(self, answer: Int32s, value: float) -> bool:
        return clique_is_significant(self._graph, answer)


class Scorer(BaseScorer[Graph]):
    def measure(self, answer: Int32s) -> dict[str, Any]:
        is_clique = self.data.is_clique(answer)
        return {
            "significant": is_clique and clique_is_significant(self.data, answer),
            "chance": chance.SAME_DEGREES,
            "optimal": False,
            "size": len(answer),
            "is_clique": is_clique,
        }

    def overlap(self, answer: Int32s, hidden: Int32s) -> float:
        shared = int(np.count_nonzero(self.data.indicator(hidden)[answer]))
        return shared / max(len(answer), len(hidden), 1)

    def worth(self, answer: Int32s) -> float:
        return len(answer) if self.data.is_clique(answer) else 0

    def is_feasible(self, metrics: Mapping[str, Any]) -> bool:
        return bool(metrics["is_clique"])

    def objective(self) -> Objective:
        return LargestClique(self.data)

    def reaches(self, metrics: Mapping[str, Any], target: float) -> bool:
        size = metrics["size"] if metrics["is_clique"] else 0
        return bool(size >= target)
