"""The weight of a cut. An edge of weight w is held as the equation of weight −w."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from planted.core.scorer import whole_if_exact
from planted.kernels.arrays import Int8s
from planted.problems.xor.score import SystemScorer


class Scorer(SystemScorer):
    def measure(self, answer: Int8s) -> dict[str, Any]:
        verdicts = self.verdicts(answer, self.data.reduced.unsatisfied(answer))
        return verdicts | {"cut": self.worth(answer)}

    def worth(self, answer: Int8s) -> float:
        is_cut = self.data.products(answer) < 0
        cut = 0.0 - float((self.data.weights * is_cut).sum())  # which, unlike a minus, gives no −0
        return whole_if_exact(cut)

    @cached_property
    def _uncut(self) -> float:
        """With all vertices on one side nothing is cut, and each gain in the cut is satisfied."""
        return self.data.reduced.unsatisfied(np.ones(self.data.n, np.int8))

    def solver_target(self, target: float) -> float:
        return self._uncut - target + self.data.rounding

    def user_value(self, value: float) -> float:
        return self._uncut - value

    def reaches(self, metrics: Mapping[str, Any], target: float) -> bool:
        return bool(metrics["cut"] >= target - 2 * self.data.rounding)
