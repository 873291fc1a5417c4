"""The cliques that chance alone gives. See `planted.methods.chance`."""

import math
import sys

from planted.data import degree_model
from planted.data.graph import Graph
from planted.kernels.arrays import Int32s
from planted.methods.chance import LOG_LEVEL, log_choose


def log_expected_cliques(n: int, p: float, size: int) -> float:
    """The first moment in G(n, p). It also bounds the one for a fixed number of edges."""
    return log_choose(n, size) + math.comb(size, 2) * math.log(max(p, sys.float_info.min))


def largest_chance_clique(n: int, p: float) -> int:
    """The largest size of which G(n, p) is expected to hold at least one clique."""
    if p >= 1:
        return n
    size = 1
    while size < n and log_expected_cliques(n, p, size + 1) >= 0:
        size += 1
    return size


def clique_is_significant(graph: Graph, clique: Int32s) -> bool:
    """Against every set of as many vertices. A clique of hubs is the less surprising."""
    surprise = -degree_model.log_chance_of_clique(graph.degree_model, graph.degrees[clique])
    return log_choose(graph.n, len(clique)) - surprise < LOG_LEVEL
