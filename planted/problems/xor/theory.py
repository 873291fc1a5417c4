"""Thresholds of noisy XOR. Only pairs have a predicted overlap."""

import math
from typing import ClassVar

from planted.core.theory import Fields
from planted.methods.chance import log_choose
from planted.methods.pair_theory import (
    PairTheory,
    exact_recovery_margin,
    optimal_overlap,
    pair_margins,
)


class Theory(PairTheory):
    highest: ClassVar = {"q": 0.5}

    def margins(self, fields: Fields, overlap: float | None) -> dict[str, float]:
        if fields.get("regular"):  # all that is here assumes Poisson's degrees
            return {}
        n = fields["n"]
        degree, theta = _degree_and_theta(fields)
        if fields["arity"] == 2:
            return pair_margins(n, degree, theta, overlap)
        margins = {"exact recovery": exact_recovery_margin(n, degree, theta)}
        if fields["arity"] == 3:  # Watanabe's theorem 3
            margins["p = 1/(n log₂ n)"] = degree - (n - 1) * (n - 2) / (2 * n * math.log2(n))
        return margins

    def means(self, fields: Fields) -> dict[str, float]:
        if fields["arity"] != 2 or fields.get("regular"):
            return {}
        return {"overlap": optimal_overlap(*_degree_and_theta(fields))}


def _degree_and_theta(fields: Fields) -> tuple[float, float]:
    n = fields["n"]
    arity = fields["arity"]
    theta = 1 - 2 * fields["q"]
    if "degree" in fields:
        return fields["degree"], theta
    if "m" in fields:
        return arity * fields["m"] / n, theta
    p = fields["p"] if "p" in fields else fields["c"] / (n if arity == 2 else n * math.log2(n))
    return p * math.exp(log_choose(n - 1, arity - 1)), theta
