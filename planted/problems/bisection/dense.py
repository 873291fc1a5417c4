"""Belief propagation's dense limit, which needs no message for each edge.

1. The top eigenvector gives the first beliefs, and its eigenvalue the strength of the signal.
2. Approximate message passing improves the beliefs until they settle.

W = (A − ρ)/√(nρ(1 − ρ)) is a spike of strength λ in Wigner noise, with top eigenvalue λ + 1/λ. The
beliefs follow m ← tanh(λWm − λ²(1 − mean m²)·m_old) (Deshpande, Abbe and Montanari, 2017).
"""

import math

import numpy as np

from planted.data.graph import Graph
from planted.kernels.arrays import Singles
from planted.kernels.deadline import Deadline, has_expired
from planted.kernels.eigen import Eigenpair, extreme_pair
from planted.kernels.sparse import dot

# Chosen on dense planted bisections near their threshold.
_MOST_ROUNDS = 100
_SETTLED = 1e-4  # the square of a round's change, over that of the beliefs
_LEAST_STRENGTH = 1.02  # just above the threshold, where beliefs can still grow
_LEAST_CHANCE = 1e-12  # whose logarithm is taken
_TOLERANCE = 5e-3  # enough at the edge of the noise's spectrum, which is at 2
# Far outside it there may be several close eigenvalues, as in a thick ring, to be told apart.
_CLEAR_OUTLIER = 3
_FINE_TOLERANCE = 3e-4


def propagate(
    graph: Graph, start: Singles, sense: int, deadline: Deadline
) -> tuple[Singles, float, float]:
    """The beliefs, θ = (p − q)/(p + q) with the sign `sense`, and the log-likelihood ratio
    against G(n, ρ)."""
    n = graph.n
    density = graph.density
    noise = math.sqrt(n * density * (1 - density)) or 1.0

    def multiply(x: Singles) -> Singles:
        return np.asarray((graph.multiply(x) - density * (x.sum() - x)) / noise, np.float32)

    def top_pair(start: Singles, tolerance: float) -> Eigenpair:
        return extreme_pair(
            lambda x: sense * multiply(x),
            start,
            which="largest",
            tolerance=tolerance,
            deadline=deadline,
        )

    value, vector, _ = top_pair(start, _TOLERANCE)
    if value > _CLEAR_OUTLIER:
        value, vector, _ = top_pair(vector, _FINE_TOLERANCE)
    size = max((value + math.sqrt(max(value * value - 4, 0))) / 2, _LEAST_STRENGTH)
    strength = sense * size
    # The eigenvector is the linearised iteration's fixed point, so it is its own last round.
    means = old = np.tanh(vector * math.sqrt(n * (size * size - 1)))
    settled = False
    for _ in range(_MOST_ROUNDS):
        echo = size * size * (1 - dot(means, means) / n)
        field = strength * multiply(means) - echo * old
        old = means
        means = np.tanh(field)
        settled = dot(means - old, means - old) <= _SETTLED * dot(means, means)
        if settled or has_expired(deadline):
            break
    theta = min(max(strength * noise / (n * density), -1), 1)
    return means, theta, _free_energy(means, strength, multiply(means)) if settled else 0.0


def _free_energy(means: Singles, strength: float, product: Singles) -> float:
    """Thouless, Anderson and Palmer's, less that of zero beliefs."""
    n = len(means)
    chances = np.clip((1 + means.astype(float)) / 2, _LEAST_CHANCE, 1 - _LEAST_CHANCE)
    entropy_lost = (chances * np.log(2 * chances) + (1 - chances) * np.log(2 - 2 * chances)).sum()
    reaction = n * strength**2 / 4 * ((1 - dot(means, means) / n) ** 2 - 1)
    return float(strength / 2 * dot(means, product) - entropy_lost + reaction)
