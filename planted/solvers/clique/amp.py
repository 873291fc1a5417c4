"""Approximate message passing (Deshpande and Montanari, 2015).

xᵢ is the belief that i is in the clique. Its log-odds gain Σⱼ (Aᵢⱼ/p − 1)·xⱼ, less the echo of its
own last belief (Onsager's term), and are shifted so that the beliefs add up to k.
"""

import numpy as np

from planted.arrays import Singles
from planted.graph import Graph, PackedPart
from planted.kernels.compiler import fast_kernel
from planted.solvers.clique.rates import size_and_density
from planted.solvers.clique.tidy import clique_near
from planted.solvers.contract import Answer, Run
from planted.specs.options import AmpOptions


def log_odds(graph: Graph | PackedPart, k: int, p: float, rounds: int, run: Run) -> Singles:
    """Up to a constant. After one round they are in the order of the degrees."""
    old, x = np.zeros(graph.n, np.float32), np.full(graph.n, k / graph.n, np.float32)
    field = (graph.degrees * (k / graph.n / p)).astype(np.float32)
    for _ in range(rounds - 1):
        if run.expired():
            break
        old, x = x, _beliefs(field, k)
        echo = float((x * (1 - x)).sum()) * (1 - p) / p
        field = graph.multiply(x, precision_bits=8) / p + x - echo * old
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
