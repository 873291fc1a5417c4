"""Approximate message passing (Deshpande and Montanari, 2015).

xᵢ is the belief that i is in the clique. Its log-odds gain log(1 − xⱼ + xⱼ/p) from each neighbour j
and log(1 − xⱼ) from every other vertex, less the echo of its own last belief (Onsager's term), and
are shifted so that the beliefs add up to k. For small beliefs this is Σⱼ (Aᵢⱼ/p − 1)·xⱼ; keeping
the logarithms makes it sound for any p.
"""

import math

import numpy as np

from planted.core.run import Run
from planted.data.graph import Graph, PackedPart
from planted.kernels.arrays import Singles
from planted.kernels.compiler import fast_kernel
from planted.kernels.sparse import dot

# Chosen on planted cliques near the threshold, for p from 0.01 to 0.9.
_HIGHEST_BELIEF = 0.25  # that is passed on, or one lucky vertex would drag in its neighbours
_CLEAR_SHARE = 0.5  # once Σx² is this share of k the clique stands out, and more could overshoot
_PRECISION_BITS = 8
_LOWEST_LOG_ODDS = -60.0  # below the highest, so that no belief is exactly zero
_NORMALISING_ROUNDS = 5


def log_odds(graph: Graph | PackedPart, k: int, p: float, rounds: int, run: Run) -> Singles:
    """Up to a constant. After one round they are in the order of the degrees."""
    x = np.full(graph.n, k / graph.n, np.float32)
    odds = (1 - p) / p
    field = (graph.degrees * math.log1p(k / graph.n / p)).astype(np.float32)
    for _ in range(rounds - 1):
        old = x
        x = _beliefs(field, k)
        if run.expired() or dot(x, x) > _CLEAR_SHARE * k:
            break
        x = np.minimum(x, np.float32(_HIGHEST_BELIEF))
        log_absent = -np.log1p(-x)
        field = (
            graph.multiply(np.log1p(odds * x) + log_absent, precision_bits=_PRECISION_BITS)
            + log_absent
        )
        response = float((x * (1 - x) / (1 + odds * x)).sum())
        field -= (1 - p) * (response * np.log1p(odds * old) + k * old)  # Onsager's term
    return field


@fast_kernel
def _beliefs(field: Singles, k: int) -> Singles:
    """The logistic function of the field, shifted so that the beliefs add up to k."""
    top = field.max()
    odds = np.empty(len(field))
    for i in range(len(field)):
        odds[i] = np.exp(max(field[i] - top, _LOWEST_LOG_ODDS))
    scale = k / odds.sum()
    beliefs = np.empty_like(field)
    for _ in range(_NORMALISING_ROUNDS):
        total = 0.0
        for i in range(len(field)):
            beliefs[i] = scale * odds[i] / (1 + scale * odds[i])
            total += beliefs[i]
        scale *= k / total
    return beliefs
