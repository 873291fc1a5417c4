"""The vertices of high degree (Moitra, 2016, theorem 5).

Our reading: the threshold lies halfway between the two mean degrees, at n/2 + k/4 for p = 1/2.
"""

import numpy as np

from planted.graph import Graph
from planted.solvers.clique.rates import size_and_density
from planted.solvers.contract import Answer, Run
from planted.specs.options import CliqueOptions


def solve(graph: Graph, options: CliqueOptions, run: Run) -> Answer:
    k, p = size_and_density(graph, options)
    threshold = min(p * graph.n + (1 - p) * k / 2, graph.n - 1)
    return Answer(np.flatnonzero(graph.degrees >= threshold))
