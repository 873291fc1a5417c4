"""What chance alone can give: the union bounds behind `significant`.

An answer's *surprise* is −log of the chance that it, fixed beforehand, would do so well on a
random instance. It is significant if that outweighs the number of answers that there are, so the
test holds however the answer was found.

For equations, chance draws a new sign for each left-hand side. For graphs it is `degree_model`.
"""

import math

import numpy as np

from planted import degree_model
from planted.arrays import Bools, Doubles, Int32s, Int64s
from planted.graph import Graph
from planted.kernels.compiler import kernel
from planted.system import XorSystem

RANDOM_SIGNS = "random signs on the same left-hand sides, each counted once"
SAME_DEGREES = "a random graph with the same degrees"

# A log-likelihood ratio passes this with probability e⁻¹⁰ under noise. That leaves room for the
# error of its estimate, beside the union bound's own level, within the stated 1%.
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


def outweighs_all_assignments(surprise: float, variables: int) -> bool:
    return variables * math.log(2) - surprise < _LOG_LEVEL


def clique_is_significant(graph: Graph, clique: Int32s) -> bool:
    """Against every set of as many vertices. A clique of hubs is the less surprising."""
    surprise = -degree_model.log_chance_of_clique(graph.degree_model, graph.degrees[clique])
    return log_choose(graph.n, len(clique)) - surprise < _LOG_LEVEL


def surprise_of_split(graph: Graph, side: Bools, cut: int) -> tuple[float, int]:
    """Chernoff's bound for the edges across and those inside; and +1 if the cut is smaller than
    chance would make it, or −1 if larger."""
    model = graph.degree_model
    expected = degree_model.expected_cut(model, graph.degrees[side])
    joined = int(model.sizes.sum())
    side_size = int(np.count_nonzero(graph.degrees[side]))
    across = side_size * (joined - side_size)
    inside = math.comb(joined, 2) - across
    kinds = ((across, cut, expected), (inside, graph.m - cut, graph.m - expected))
    surprise = sum(
        pairs * _divergence(edges / pairs, mean / pairs)
        for pairs, edges, mean in kinds
        if 0 < mean < pairs
    )
    return surprise, 1 if cut <= expected else -1


def evidence_of_split(graph: Graph, side: Bools) -> float:
    """One split's own part of the log-likelihood ratio of two groups against chance."""
    surprise, _ = surprise_of_split(graph, side, graph.cut(side))
    return surprise - int(np.count_nonzero(graph.degrees)) * math.log(2)


def surprise_of_fit(system: XorSystem, unsatisfied: float) -> float:
    """Chernoff's bound on leaving so little of a reduced system unsatisfied."""
    if 2 * unsatisfied >= system.total_weight:
        return 0.0
    if system.is_evenly_weighted:
        return system.m * _divergence(unsatisfied / system.total_weight, 0.5)
    return _weighted_surprise(*system.weight_counts, unsatisfied)


def fit_is_significant(system: XorSystem, unsatisfied: float) -> bool:
    variables = int(np.count_nonzero(system.degrees))
    return outweighs_all_assignments(surprise_of_fit(system, unsatisfied), variables)


@kernel
def _weighted_surprise(weights: Doubles, counts: Int64s, unsatisfied: float) -> float:
    """The most over t of Σ log(2/(1 + e^(−t·w))) − t·unsatisfied, for ascending weights.

    It is concave, so the best t is found by bisection, between where no weight tilts its sign
    and where every weight settles it.
    """
    low = np.log(1e-6) - np.log(weights[-1])
    high = min(np.log(40.0) - np.log(weights[0]), 700.0)
    t = 0.0
    for _ in range(24):
        t = np.exp((low + high) / 2)
        if (counts * weights / (1 + np.exp(t * weights))).sum() > unsatisfied:
            low = np.log(t)
        else:
            high = np.log(t)
    return float((counts * np.log(2 / (1 + np.exp(-t * weights)))).sum() - t * unsatisfied)
