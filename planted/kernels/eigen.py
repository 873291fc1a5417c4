"""The one eigen-solver: Lanczos with thick restarts (Wu and Simon, 2000).

ARPACK's overhead is half of a small solve, it cannot be stopped, and it raises when it does not
converge. This always returns its best pair so far.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from scipy.linalg import lapack

from planted.kernels.arrays import TINY, Doubles, SingleRows, Singles
from planted.kernels.compiler import fast_kernel
from planted.kernels.deadline import Deadline, has_expired

# Chosen on planted cliques and sparse bisections, whose spectra have a narrow gap.
_BASIS = 24  # vectors, after which it restarts
_KEPT_AT_EACH_END = 4  # of the spectrum, through a restart
_MOST_PRODUCTS = 3000
_FIRST_CHECK = 8  # products before convergence is first checked; then it is after every second
_EXHAUSTED = 1e-5  # a new direction this short, relative to the norm, is only rounding
_CLEAR_LEAD = 0.9  # an end of the spectrum below this share of the other cannot hold the norm


class Eigenpair(NamedTuple):
    value: float
    vector: Singles
    norm: float  # the largest magnitude at either end of the spectrum


@fast_kernel
def _orthonormalise(basis: SingleRows, size: int, vector: Singles, components: Doubles) -> float:
    """Make basis[size] of what the vector has outside basis[:size]; return that part's length."""
    components[:size] = 0
    # The newest two rows hold nearly all of it. Taking them first and again last keeps the rest
    # accurate in single precision.
    for turn in range(-min(2, size), size):
        row = basis[turn % size]
        along = np.float32(0)
        for i in range(len(vector)):
            along += row[i] * vector[i]
        for i in range(len(vector)):
            vector[i] -= along * row[i]
        components[turn % size] += along
    square = 0.0
    for i in range(len(vector)):
        square += vector[i] * vector[i]
    scale = np.float32(1 / max(np.sqrt(square), TINY))
    for i in range(len(vector)):
        basis[size, i] = vector[i] * scale
    return float(np.sqrt(square))


@fast_kernel
def _combine(basis: SingleRows, coefficients: Doubles) -> Singles:
    vector = np.zeros(basis.shape[1], np.float32)
    for row in range(len(coefficients)):
        coefficient = np.float32(coefficients[row])
        for i in range(len(vector)):
            vector[i] += coefficient * basis[row, i]
    return vector


def extreme_pair(
    multiply: Callable[[Singles], Singles],
    start: Singles,
    *,
    which: Literal["largest", "magnitude"],
    tolerance: float,
    deadline: Deadline,
) -> Eigenpair:
    """The eigenpair of a symmetric operator with the largest value, or the largest magnitude.

    It ends when the residual is below `tolerance` × the operator's norm, at the wanted end of the
    spectrum, and at the other end too if that may hold the norm.
    """
    basis = np.empty((_BASIS + 1, len(start)), np.float32)
    projected = np.zeros((_BASIS, _BASIS))  # only its lower triangle is read
    _orthonormalise(basis, 0, start.copy(), projected[0])
    size = 0
    scale = 0.0
    for products in range(1, _MOST_PRODUCTS + 1):
        size += 1
        remainder = _orthonormalise(basis, size, multiply(basis[size - 1]), projected[size - 1])
        scale = max(scale, remainder, abs(projected[size - 1, size - 1]))
        ended = remainder <= _EXHAUSTED * scale or size == len(start) or has_expired(deadline)
        if not (ended or size == _BASIS or (products >= _FIRST_CHECK and products % 2 == 0)):
            continue
        values, vectors, _ = lapack.dsyev(projected[:size, :size], lower=True)
        low, high = float(values[0]), float(values[-1])
        norm = max(-low, high)
        low_error = abs(remainder * vectors[-1, 0])
        high_error = abs(remainder * vectors[-1, -1])
        wanted = 0 if which == "magnitude" and -low > high else -1
        low_settled = low_error <= tolerance * norm or low_error - low < _CLEAR_LEAD * high
        high_settled = high_error <= tolerance * norm or (
            wanted == 0 and high_error + high < -_CLEAR_LEAD * low
        )
        if ended or (low_settled and high_settled) or products == _MOST_PRODUCTS:
            break
        if size == _BASIS:
            kept = np.r_[:_KEPT_AT_EACH_END, -_KEPT_AT_EACH_END:0]
            size = len(kept)
            basis[:size] = [_combine(basis, vectors[:, column].copy()) for column in kept]
            basis[size] = basis[_BASIS]
            projected[:] = 0
            projected[:size, :size] = np.diag(values[kept])
    return Eigenpair(float(values[wanted]), _combine(basis, vectors[:, wanted].copy()), norm)
