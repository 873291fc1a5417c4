"""Sums that keep what rounding would lose."""

from planted.kernels.compiler import helper


@helper
def two_sum(a: float, b: float) -> tuple[float, float]:
    """a + b as rounded, and exactly what the rounding lost (Knuth). Not for a `fast_kernel`."""
    total = a + b
    part_of_b = total - a
    return total, (a - (total - part_of_b)) + (b - part_of_b)
