"""Every assignment of a tiny system at once.

The weight Σ wₑ·Π x over e is a polynomial in x with one coefficient for each set of variables, so
the Walsh–Hadamard transform of those coefficients lists its 2ⁿ values, in O(m + n·2ⁿ).
"""

import math

import numpy as np

from planted.data.system import XorSystem
from planted.kernels.arrays import Doubles, Int8s, Int64s, unsigned64
from planted.kernels.compiler import kernel

MOST_VARIABLES = 22  # about a tenth of a second
_EXACT_BITS = 50  # of a double's 53, which leaves room to add a round to the deficits


def best_assignment(system: XorSystem) -> Int8s:
    """For a reduced system in which at most `MOST_VARIABLES` variables occur."""
    used, masks = _masks(system)
    optimum = _argmax(masks, system.weights, 1 << len(used), 1 + system.has_sign_symmetry)
    return _assignment(system.n, used, optimum)


def best_assignments(system: XorSystem, count: int) -> list[Int8s]:
    """Likewise, but up to rounding. The variables that do not occur are +1."""
    used, masks = _masks(system)
    values = np.bincount(masks, system.weights, 1 << len(used)).astype(float, copy=False)
    _transform(values)
    best = np.argpartition(-values, min(count, len(values)) - 1)[:count]
    return [_assignment(system.n, used, number) for number in best.tolist()]


def _masks(system: XorSystem) -> tuple[Int64s, Int64s]:
    """The variables that occur, and each equation's among them as bits."""
    used = np.flatnonzero(system.degrees)
    return used, np.add.reduceat(1 << np.searchsorted(used, system.variables), system.starts[:-1])


def _assignment(n: int, used: Int64s, number: int) -> Int8s:
    assignment = np.ones(n, np.int8)
    assignment[used] = 1 - 2 * (number >> np.arange(len(used)) & 1)
    return assignment


def _argmax(masks: Int64s, weights: Doubles, size: int, mirror_images: int) -> int:
    """The best assignment's number, with no rounding however far the weights differ.

    Each round takes the leading bits of the weights, whose sums are exact, and keeps only the
    assignments that the remaining bits could still bring to the top.
    """
    candidates = np.arange(size)
    deficits = np.zeros(size)
    while len(candidates) > mirror_images and weights.any():
        _, exponent = math.frexp(np.abs(weights).sum())
        grid = max(math.ldexp(1, exponent - _EXACT_BITS), math.ulp(0))
        leading = np.trunc(weights / grid) * grid
        weights = weights - leading
        values = np.bincount(masks, leading, size).astype(float, copy=False)
        _transform(values)
        deficits += values[candidates]
        deficits -= deficits.max()
        is_close = deficits >= -2 * np.abs(weights).sum()
        candidates = candidates[is_close]
        deficits = deficits[is_close]
    return int(candidates[0])


@kernel
def _transform(values: Doubles) -> None:
    half = 1
    while half < len(values):
        for block in range(0, len(values), 2 * half):
            for i in range(unsigned64(block), unsigned64(block + half)):
                j = unsigned64(i) + unsigned64(half)
                values[i], values[j] = values[i] + values[j], values[i] - values[j]
        half *= 2
