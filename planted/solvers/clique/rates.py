"""The background of a graph that hides a clique."""

import math

from planted.graph import Graph
from planted.specs.options import CliqueOptions


def size_and_density(graph: Graph, options: CliqueOptions) -> tuple[int, float]:
    """k, and the edge probability outside the clique, kept off 0 and 1 so that it can divide."""
    k, p = min(options.k or 0, graph.n), options.p
    if p is None:
        inside = math.comb(k, 2)
        p = (graph.m - inside) / max(math.comb(graph.n, 2) - inside, 1)
    return k, min(max(p, 1e-9), 1 - 1e-9)
