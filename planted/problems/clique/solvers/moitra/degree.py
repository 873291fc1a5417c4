"""The vertices of high degree (Moitra, 2016, theorem 5).

Our reading: the threshold lies halfway between the two mean degrees, at n/2 + k/4 for p = 1/2.
"""

import numpy as np

from planted.core.run import Answer, Run
from planted.data.graph import Graph
from planted.problems.clique.options import CliqueOptions
from planted.problems.clique.search.rates import size_and_density


def solve(graph: Graph, options: CliqueOptions, run: Run) -> Answer:
    k, p = size_and_density(graph, options)
    threshold = min(p * graph.n + (1 - p) * k / 2, graph.n - 1)
    return Answer(np.flatnonzero(graph.degrees >= threshold))
