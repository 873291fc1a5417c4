"""Every assignment of a tiny system at once.

The weight Σ wₑ·Π x over e is a polynomial in x with one coefficient for each set of variables, so
the Walsh–Hadamard transform of those coefficients lists its 2ⁿ values, in O(m + n·2ⁿ).
"""

import numpy as np

from planted.arrays import Doubles, Int8s
from planted.kernels.compiler import kernel
from planted.system import XorSystem

MOST_VARIABLES = 22


def best_assignment(system: XorSystem) -> Int8s:
    """For a reduced system in which at most `MOST_VARIABLES` variables occur."""
    used = np.flatnonzero(system.degrees)
    masks = np.add.reduceat(1 << np.searchsorted(used, system.variables), system.starts[:-1])
    values = np.bincount(masks, system.weights, 1 << len(used)).astype(float, copy=False)
    _transform(values)
    assignment = np.ones(system.n, np.int8)
    assignment[used] = 1 - 2 * (values.argmax() >> np.arange(len(used)) & 1)
    return assignment


@kernel
def _transform(values: Doubles) -> None:
    half = 1
    while half < len(values):
        for block in range(0, len(values), 2 * half):
            for i in range(np.uint64(block), np.uint64(block + half)):
                j = np.uint64(i) + np.uint64(half)
                values[i], values[j] = values[i] + values[j], values[i] - values[j]
        half *= 2
