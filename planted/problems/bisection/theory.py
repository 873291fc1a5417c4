"""Thresholds of the planted bisection, and the best overlap that any method can have."""

import math

from planted.core.theory import Fields
from planted.methods.pair_theory import PairTheory, optimal_overlap, pair_margins


class Theory(PairTheory):
    def margins(self, fields: Fields, overlap: float | None) -> dict[str, float]:
        return pair_margins(fields["n"], *_degree_and_theta(fields), overlap)

    def means(self, fields: Fields) -> dict[str, float]:
        return {"overlap": optimal_overlap(*_degree_and_theta(fields))}


def _degree_and_theta(fields: Fields) -> tuple[float, float]:
    """The degree of a sparse graph that says as much, and θ = |p − q|/(p + q)."""
    n = fields["n"]
    if "snr" in fields:
        degree = fields["degree"]
        theta = math.sqrt(fields["snr"] / degree)
    else:
        a, b = (fields["a"], fields["b"]) if "a" in fields else (n * fields["p"], n * fields["q"])
        degree = (a + b) / 2
        theta = abs(a - b) / (a + b)
    # An absent edge says something too, which matters once the graph is dense.
    return degree / (1 - degree / n), theta
