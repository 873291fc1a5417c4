"""The spectral certificate that x maximises xᵀAx over ±1 (Abbe, Bandeira and Hall, 2016).

With M = diag(x∘Ax) − A, every ±1 vector y has xᵀAx − yᵀAy = yᵀMy. So x is optimal if M has no
negative eigenvalue.

Conjugate gradients decide that without a factorisation. While every step meets positive curvature,
the residual is r(M)·g for a polynomial with |r| ≥ 1 at and below zero. A residual under 10⁻¹⁰ thus
bounds the Gaussian start g along every bad eigenvector, which happens by chance less than once in
10¹⁰.
"""

import numpy as np

from planted.core.run import Run
from planted.kernels.arrays import Doubles, IndexRows, Int8s, unsigned
from planted.kernels.compiler import kernel

_MOST_STEPS = 1000  # after which nothing is claimed
_SQUARED_RESIDUAL = 1e-20  # of 10⁻¹⁰, as above
_WHOLE_SLACK = 3  # short of the 4 that a better answer would gain
_ROUNDING = 1e-12  # of a product with M, relative to its largest term


@kernel
def _multiply(pairs: IndexRows, weights: Doubles, x: Doubles) -> Doubles:
    product = np.zeros(len(x))
    for pair in range(len(pairs)):
        u, v = unsigned(pairs[pair, 0]), unsigned(pairs[pair, 1])
        product[u] += weights[pair] * x[v]
        product[v] += weights[pair] * x[u]
    return product


def is_certified(
    pairs: IndexRows, weights: Doubles, assignment: Int8s, run: Run, *, centre: float = 0.0
) -> bool:
    """Whether the assignment provably maximises Σ weight·xᵤxᵥ.

    With `centre` taken from every entry of A, it is the maximum among assignments of the same
    |Σx|, on which that shift is a constant.
    """
    x = assignment.astype(float)
    n = len(assignment)
    diagonal = x * (_multiply(pairs, weights, x) - centre * x.sum())
    if diagonal.min() + abs(centre) < 0:
        return False
    # With whole weights a better y would gain at least 4, so M may fall short by less than 4/n.
    # That covers the null vectors of a disconnected graph. Otherwise only x itself is lifted.
    slack = _WHOLE_SLACK / n if np.array_equal(weights, np.rint(weights)) else 0.0
    lift = diagonal.mean() / n
    diagonal[(np.bincount(pairs.ravel(), minlength=n) == 0) & (centre == 0)] = lift * n
    # Curvature that rounding cannot tell from none, by the size of the terms that were added up.
    flat = _ROUNDING * max(np.abs(diagonal).max(), np.abs(weights).max())
    slack -= flat
    residual = run.rng.standard_normal(n)
    direction = residual.copy()
    square = (residual * residual).sum()
    for _ in range(_MOST_STEPS):
        image = (diagonal + slack) * direction - _multiply(pairs, weights, direction)
        image += centre * direction.sum() + lift * (x * direction).sum() * x
        curvature = (direction * image).sum()
        if curvature <= flat * (direction * direction).sum() or run.expired():
            return False
        residual -= square / curvature * image
        previous = square
        square = (residual * residual).sum()
        if square < _SQUARED_RESIDUAL:
            return True
        direction = residual + square / previous * direction
    return False
