"""The weight that an assignment satisfies."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from planted.core.answers import agreement
from planted.core.objective import Comparison, Objective
from planted.core.run import Answer
from planted.core.scorer import BaseScorer, whole_if_exact
from planted.data.system import XorSystem
from planted.kernels.arrays import Int8s
from planted.methods import chance
from planted.problems.xor.moves import recombine
from planted.problems.xor.significance import (
    evidence_of_beliefs,
    fit_is_significant,
    surprise_of_fit,
)

# Answers of equal worth are the same if they differ only in regions of at most this many
# variables: any search settles a region that small, so nothing better can hide in it.
_WIDEST_LOCAL_TIE = 24


class LeastUnsatisfied(Objective):
    """The weight left unsatisfied in a reduced system."""

    sense = -1
    bound = 0.0

    def __init__(self, system: XorSystem) -> None:
        self._system = system

    def first(self) -> Int8s:
        return np.ones(self._system.n, np.int8)

    def value(self, answer: Int8s) -> float:
        return self._system.unsatisfied(answer)

    def compare(self, best: Int8s, other: Int8s) -> Comparison:
        child, gained, lost, widest = recombine(self._system, best, other)
        return Comparison(child, gained, lost, is_same=gained or widest <= _WIDEST_LOCAL_TIE)

    def is_significant(self, answer: Int8s, value: float) -> bool:
        return fit_is_significant(self._system, value)


class SystemScorer(BaseScorer[XorSystem]):
    """What holds for any problem that is a system of equations. Solvers get the reduced system."""

    def solver_data(self) -> XorSystem:
        return self.data.reduced

    def objective(self) -> Objective:
        return LeastUnsatisfied(self.data.reduced)

    def overlap(self, answer: Int8s, hidden: Int8s) -> float:
        overlap = agreement(answer, hidden)
        return abs(overlap) if self.data.has_sign_symmetry else overlap

    def solver_metrics(self, found: Answer) -> dict[str, Any]:
        metrics = dict(found.metrics)
        if metrics.get("consistent") and self.unavoidable:
            metrics["consistent"] = False
        return metrics

    def verdicts(self, assignment: Int8s, avoidable: float) -> dict[str, Any]:
        """`avoidable` is the weight that it leaves unsatisfied in the reduced system."""
        reduced = self.data.reduced
        is_significant = chance.spins_are_significant(
            surprise_of_fit(reduced, avoidable),
            int(np.count_nonzero(reduced.degrees)),
            lambda: evidence_of_beliefs(reduced, assignment),
        )
        return {
            "significant": is_significant,
            "chance": chance.RANDOM_SIGNS,
            "optimal": not avoidable,
        }

    @cached_property
    def unavoidable(self) -> float:
        """The weight that every assignment leaves unsatisfied, and that reduction takes out."""
        system = self.data
        if system.reduced.m == system.m:
            return 0.0
        ones = np.ones(system.n, np.int8)
        return system.unsatisfied(ones) - system.reduced.unsatisfied(ones)


class Scorer(SystemScorer):
    def measure(self, answer: Int8s) -> dict[str, Any]:
        system = self.data
        avoidable = system.reduced.unsatisfied(answer)
        unsatisfied = system.unsatisfied(answer) if system.reduced.m < system.m else avoidable
        return self.verdicts(answer, avoidable) | {
            "satisfied": whole_if_exact(system.total_weight - unsatisfied),
            "unsatisfied": whole_if_exact(unsatisfied),
        }

    def solver_metrics(self, found: Answer) -> dict[str, Any]:
        undecided = self.data.n - int(np.count_nonzero(found.values))
        return super().solver_metrics(found) | {"undecided": undecided}

    def worth(self, answer: Int8s) -> float:
        system = self.data
        counted = system if system.reduced.m < system.m else system.reduced
        return whole_if_exact(counted.unsatisfied(answer))

    def solver_target(self, target: float) -> float:
        return target - self.unavoidable + self.data.rounding

    def user_value(self, value: float) -> float:
        return value + self.unavoidable

    def reaches(self, metrics: Mapping[str, Any], target: float) -> bool:
        return bool(metrics["unsatisfied"] <= target + 2 * self.data.rounding)
