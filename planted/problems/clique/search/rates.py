"""The background of a graph that hides a clique."""

import math

from planted.data.graph import Graph
from planted.problems.clique.options import CliqueOptions

_LEAST_DENSITY = 1e-9


def size_and_density(graph: Graph, options: CliqueOptions) -> tuple[int, float]:
    """k, and the edge probability outside the clique, kept off 0 and 1 so that it can divide."""
    k = min(options.k or 0, graph.n)
    p = options.p
    if p is None:
        inside = math.comb(k, 2)
        p = (graph.m - inside) / max(math.comb(graph.n, 2) - inside, 1)
    return k, min(max(p, _LEAST_DENSITY), 1 - _LEAST_DENSITY)
