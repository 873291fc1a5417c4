import numpy as np

from planted.core.answers import agreement
from planted.core.objective import Objective
from planted.core.scorer import BaseScorer
from planted.methods.chance import outweighs_all_assignments


class Margin(Objective):
    def __init__(self, system):
        self._system = system

    def first(self):
        return np.ones(self._system.n, np.int8)

    def value(self, answer):
        return int(np.sign(self._system.weights) @ self._system.products(answer))


class Scorer(BaseScorer):
    def measure(self, answer):
        margin = self.objective().value(answer)
        surprise = max(margin, 0) ** 2 / (2 * max(self.data.m, 1))  # Hoeffding's bound
        is_significant = outweighs_all_assignments(surprise, self.data.n)
        return {"significant": is_significant, "optimal": False, "margin": margin}

    def overlap(self, answer, hidden):
        return agreement(answer, hidden)

    def objective(self):
        return Margin(self.data)

    def reaches(self, metrics, target):
        return metrics["margin"] >= target
