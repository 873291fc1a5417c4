"""Generous estimates of memory, so that what cannot fit is refused before it starts."""

from planted import limits
from planted.specs.base import Problem
from planted.specs.models import Model

READING_FACTOR = 10  # bytes of memory for each byte of a file


def working_bytes(problem: Problem, n: int, m: float, arity: int, threads: int = 1) -> float:
    """To hold an instance and solve it."""
    if problem in ("xor", "maxcut"):
        return 100 * n + 50 * m * arity + threads * (100 * n + 30 * m * arity)
    if n <= limits.PACKED_VERTICES and m >= n * n / 64:
        return (2 + threads) * n * n / 8 + 300 * n
    return 300 * n + 80 * m


def model_bytes(model: Model, threads: int = 1) -> float:
    arity = max(model.arities, default=2)
    return working_bytes(model.problem, model.n, model.expected_count, arity, threads)
