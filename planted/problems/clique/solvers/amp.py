"""Approximate message passing (Deshpande and Montanari, 2015).

1. Messages rank the vertices, as `search.message_passing` describes.
2. The top k are replaced, a few times over, by the k with most neighbours among them.
3. That set is made into a maximal clique.
"""

import numpy as np

from planted.core.run import Answer, Run
from planted.data.graph import Graph
from planted.problems.clique.options import AmpOptions
from planted.problems.clique.search.maximal import clique_near
from planted.problems.clique.search.message_passing import log_odds
from planted.problems.clique.search.rates import size_and_density

_CLEANING_ROUNDS = 8  # a bound, since the set may cycle; each costs less than a round of messages


def solve(graph: Graph, options: AmpOptions, run: Run) -> Answer:
    k, p = size_and_density(graph, options)
    k = max(k, 1)
    scores = log_odds(graph, k, p, options.rounds, run)
    for _ in range(_CLEANING_ROUNDS):
        top = np.argpartition(-scores, k - 1)[:k].astype(np.int32)
        if run.expired():
            break
        inside = graph.indicator(top)
        scores = (graph.neighbours_in(inside) + inside).astype(np.float32)
    return Answer(clique_near(graph, top))
