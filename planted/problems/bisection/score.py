"""The cut of a split, and whether it is denser inside its sides."""

import math
from typing import Any

import numpy as np

from planted.core.answers import agreement
from planted.core.scorer import BaseScorer
from planted.data.graph import Graph
from planted.kernels.arrays import Int8s
from planted.methods import chance
from planted.problems.bisection.significance import evidence_of_beliefs, surprise_of_split


class Scorer(BaseScorer[Graph]):
    def measure(self, answer: Int8s) -> dict[str, Any]:
        graph = self.data
        side = answer > 0
        cut = graph.cut(side)
        surprise, sense = surprise_of_split(graph, side, cut)
        is_significant = chance.spins_are_significant(
            surprise,
            int(np.count_nonzero(graph.degrees)),
            lambda: evidence_of_beliefs(graph, answer, sense),
        )
        pairs_across = int(np.count_nonzero(side)) * int(np.count_nonzero(~side))
        pairs_inside = math.comb(graph.n, 2) - pairs_across
        return {
            "significant": is_significant,
            "chance": chance.SAME_DEGREES,
            "optimal": False,
            "cut": cut,
            "assortative": (graph.m - cut) * pairs_across > cut * pairs_inside,
        }

    def worth(self, answer: Int8s) -> float:
        return self.data.cut(answer > 0)

    def overlap(self, answer: Int8s, hidden: Int8s) -> float:
        return abs(agreement(answer, hidden))
