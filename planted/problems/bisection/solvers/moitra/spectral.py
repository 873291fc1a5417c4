"""The signs of the adjacency matrix's second eigenvector (Moitra, 2016, section 6).

Our reading: second in magnitude, since for p < q the signal is in the lowest eigenvalue.
"""

import numpy as np

from planted.core.answers import signs
from planted.core.run import Answer, Run
from planted.data.graph import Graph
from planted.problems.bisection.options import BisectionOptions
from planted.problems.bisection.search.sides import second_pair


def solve(graph: Graph, options: BisectionOptions, run: Run) -> Answer:
    guess = (graph.degrees + 1).astype(np.float32)
    return Answer(signs(second_pair(graph.multiply, guess, None, run).vector))
