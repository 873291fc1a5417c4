"""Thresholds of the planted clique, its clique number and its operator norm."""

import math
from typing import ClassVar

from planted.core.success import Success
from planted.core.theory import BaseTheory, Fields
from planted.methods.chance import log_choose
from planted.problems.clique.model import CliqueModel


class Theory(BaseTheory):
    legends: ClassVar = {"size": "first moment, or k", "operator_norm": "theory"}

    def margins(self, fields: Fields, overlap: float | None) -> dict[str, float]:
        n, k, p = _parameters(fields)
        noise = math.sqrt(n * p / (1 - p))
        size = min(max(k, 2), n)
        return {
            "first moment": -log_choose(n, size) - size * (size - 1) / 2 * math.log(p),
            "√(n/e)": k - noise / math.sqrt(math.e),  # message passing
            "2√n": k - 2 * noise,  # the norm of the noise
        }

    def means(self, fields: Fields) -> dict[str, float]:
        n, k, p = _parameters(fields)
        spike = max(k * math.sqrt((1 - p) / p), math.sqrt(n))
        landmarks = self.landmarks({**fields, "k": 0}, "k", 2, n)
        by_chance = [size for name, size in landmarks if name == "first moment"]
        return {"operator_norm": spike + n / spike, "size": max([k, *by_chance])}

    def bears_on(self, rule: Success, landmark: str) -> bool:
        """Each marks a jump from nothing to nearly all, so it bears on any measure of finding."""
        return rule.metric == "significant" or super().bears_on(rule, landmark)


def _parameters(fields: Fields) -> tuple[float, float, float]:
    n = fields["n"]
    k = fields["k"] if "k" in fields else fields["c"] * math.sqrt(n)
    return n, k, fields.get("p", CliqueModel.model_fields["p"].default)
