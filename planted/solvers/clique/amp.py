"""Approximate message passing (Deshpande and Montanari, 2015).

xᵢ is the belief that i is in the clique. Its log-odds gain log(1 − xⱼ + xⱼ/p) from each neighbour j
and log(1 − xⱼ) from every other vertex, less the echo of its own last belief (Onsager's term), and
are shifted so that the beliefs add up to k. For small beliefs this is Σⱼ (Aᵢⱼ/p − 1)·xⱼ; keeping
the logarithms makes it sound for any p.
"""

import math

import numpy as np

from planted.arrays import Singles
from planted.graph import Graph, PackedPart
from planted.kernels.compiler import fast_kernel
from planted.kernels.sparse import dot
from planted.solvers.clique.rates import size_and_density
from planted.solvers.clique.tidy import clique_near
from planted.solvers.contract import Answer, Run
from planted.specs.options import AmpOptions


def log_odds(graph: Graph | PackedPart, k: int, p: float, rounds: int, run: Run) -> Singles:
    """Up to a constant. After one round they are in the order of the degrees."""
    x, odds = np.full(graph.n, k / graph.n, np.float32), (1 - p) / p
    field = (graph.degrees * math.log1p(k / graph.n / p)).astype(np.float32)
    for _ in range(rounds - 1):
        old, x = x, _beliefs(field, k)
        if run.expired() or dot(x, x) > 0.5 * k:  # the clique stands out, and more could overshoot
            break
        x = np.minimum(x, np.float32(0.25))  # or one lucky vertex would drag in its neighbours
        denied = -np.log1p(-x)
        field = graph.multiply(np.log1p(odds * x) + denied, precision_bits=8) + denied
        field -= (1 - p) * (
            float((x * (1 - x) / (1 + odds * x)).sum()) * np.log1p(odds * old) + k * old
        )
    return field


@fast_kernel
def _beliefs(field: Singles, k: int) -> Singles:
    top = field.max()
    odds = np.empty(len(field))
    for i in range(len(field)):
        odds[i] = np.exp(max(field[i] - top, -60.0))
    scale, beliefs = k / odds.sum(), np.empty_like(field)
    for _ in range(5):
        total = 0.0
        for i in range(len(field)):
            beliefs[i] = scale * odds[i] / (1 + scale * odds[i])
            total += beliefs[i]
        scale *= k / total
    return beliefs


def solve(graph: Graph, options: AmpOptions, run: Run) -> Answer:
    k, p = size_and_density(graph, options)
    k = max(k, 1)
    scores = log_odds(graph, k, p, options.rounds, run)
    for _ in range(8):  # the k with most neighbours among the last k
        top = np.argpartition(-scores, k - 1)[:k].astype(np.int32)
        if run.expired():
            break
        inside = graph.indicator(top)
        scores = (graph.neighbours_in(inside) + inside).astype(np.float32)
    return Answer(clique_near(graph, top))
