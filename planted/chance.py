"""What chance alone can give: the tests behind `significant`.

Each is a union bound over every answer, so it holds however the answer was found. A solver that
fits a model may also show `evidence`, a log-likelihood ratio. The true ratio passes 10 with
probability e⁻¹⁰ under noise, which leaves room for its estimate within the stated 1%.
"""

import math

import numpy as np

from planted.graph import Graph
from planted.system import XorSystem

EVIDENCE = 10.0
_LOG_LEVEL = math.log(0.009)


def log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _divergence(rate: float, expected: float) -> float:
    """KL(Bernoulli(rate) ‖ Bernoulli(expected))."""
    terms = ((rate, expected), (1 - rate, 1 - expected))
    return sum(a * math.log(a / b) for a, b in terms if a > 0)


def log_expected_cliques(n: int, p: float, size: int) -> float:
    """The first moment in G(n, p). It also bounds the one for a fixed number of edges."""
    return log_choose(n, size) + math.comb(size, 2) * math.log(max(p, 1e-300))


def largest_chance_clique(n: int, p: float) -> int:
    """The largest size of which G(n, p) is expected to hold at least one clique."""
    if p >= 1:
        return n
    size = 1
    while size < n and log_expected_cliques(n, p, size + 1) >= 0:
        size += 1
    return size


def clique_is_significant(graph: Graph, size: int) -> bool:
    return log_expected_cliques(graph.n, graph.density, size) < _LOG_LEVEL


def cut_is_significant(graph: Graph, side_size: int, cut: int) -> bool:
    """Against m edges placed at random, where a split's cut is hypergeometric.

    Chernoff's bound, times the 2ⁿ⁻¹ splits and two directions.
    """
    across = side_size * (graph.n - side_size) / max(math.comb(graph.n, 2), 1)
    if not graph.m or across in (0, 1):
        return False
    return graph.n * math.log(2) - graph.m * _divergence(cut / graph.m, across) < _LOG_LEVEL


def fit_is_significant(system: XorSystem, unsatisfied: float) -> bool:
    """Against the same (reduced) system with random right-hand sides.

    Chernoff's bound on one assignment leaving so little unsatisfied, times their number.
    """
    margin = system.total_weight - 2 * unsatisfied
    if margin <= 0:
        return False
    if system.is_evenly_weighted:
        surprise = system.m * _divergence(unsatisfied / system.total_weight, 0.5)
    else:
        weights, counts = system.weight_counts
        hoeffding = margin / system.total_weight / float((counts * weights**2).sum())
        surprise = max(
            t * margin / system.total_weight
            - float((counts * (np.logaddexp(t * weights, -t * weights) - math.log(2))).sum())
            for t in (hoeffding, 1.5 * hoeffding, 3 * hoeffding)
        )
    return int(np.count_nonzero(system.degrees)) * math.log(2) - surprise < _LOG_LEVEL
