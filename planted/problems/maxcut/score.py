"""The weight of a cut. An edge of weight w is held as the equation of weight −w."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from planted.core.scorer import whole_if_exact
from planted.kernels.arrays import Int8s
from planted.problems.xor.score import SystemScorer


class Scorer(SystemScorer):
    def measure(self, answer: Int8s) -> dict[str, Any]:
        system = self.data
        is_cut = system.products(answer) < 0
        cut = 0.0 - float((system.weights * is_cut).sum())  # which, unlike a minus, never gives −0
        verdicts = self.verdicts(answer, system.reduced.unsatisfied(answer))
        return verdicts | {"cut": whole_if_exact(cut)}

    def solver_target(self, target: float) -> float:
        """With all vertices on one side nothing is cut, and each gain in the cut is satisfied."""
        uncut = self.data.reduced.unsatisfied(np.ones(self.data.n, np.int8))
        return uncut - target + self.data.rounding

    def reaches(self, metrics: Mapping[str, Any], target: float) -> bool:
        return bool(metrics["cut"] >= target - 2 * self.data.rounding)
