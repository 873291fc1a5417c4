"""The energy of an answer, from the terms as their user wrote them."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from planted.core.run import Answer
from planted.core.scorer import whole_if_exact
from planted.core.success import RESIDUAL
from planted.data.quadratic import Quadratic
from planted.kernels.arrays import Int8s
from planted.methods import chance
from planted.problems.xor.score import SystemScorer
from planted.problems.xor.significance import fit_is_significant


class Scorer(SystemScorer):
    data: Quadratic

    def measure(self, answer: Int8s) -> dict[str, Any]:
        """Significance is by the union bound alone. On a dense model, belief propagation would take
        longer than the solve."""
        reduced = self.data.reduced
        avoidable = reduced.unsatisfied(answer)
        return {
            "significant": fit_is_significant(reduced, avoidable),
            "chance": chance.RANDOM_SIGNS,
            "optimal": not avoidable,
            "energy": self.worth(answer),
        }

    def worth(self, answer: Int8s) -> float:
        return whole_if_exact(self.data.energy(answer))

    def against_truth(self, metrics: Mapping[str, Any], hidden: Int8s) -> dict[str, Any]:
        planted = self.worth(hidden)
        residual = 0 if self.reaches(metrics, planted) else metrics["energy"] - planted
        return {"planted_energy": planted, RESIDUAL: residual}

    def solver_metrics(self, found: Answer) -> dict[str, Any]:
        """The noise and the consistency of the equations mean nothing to an energy."""
        return {}

    @cached_property
    def _slope(self) -> float:
        """The energy's change for each unit of weight left unsatisfied in the reduced system."""
        return -2 * self.data.sense / self.data.unit

    @cached_property
    def _ideal(self) -> float:
        """The energy if it left none."""
        ones = np.ones(self.data.n, np.int8)
        return self.data.energy(ones) - self._slope * self.data.reduced.unsatisfied(ones)

    def solver_target(self, target: float) -> float:
        return (target - self._ideal) / self._slope + self.data.rounding / abs(self._slope)

    def user_value(self, value: float) -> float:
        return self._ideal + self._slope * value

    def reaches(self, metrics: Mapping[str, Any], target: float) -> bool:
        return bool(self.data.sense * (metrics["energy"] - target) >= -2 * self.data.rounding)
