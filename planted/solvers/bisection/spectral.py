"""The signs of the adjacency matrix's second eigenvector (Moitra, 2016, section 6).

Our reading: second in magnitude, since for p < q the signal is in the lowest eigenvalue.
"""

import numpy as np

from planted.graph import Graph
from planted.solvers.bisection.sides import second_pair
from planted.solvers.contract import Answer, Run, signs
from planted.specs.options import BisectionOptions


def solve(graph: Graph, options: BisectionOptions, run: Run) -> Answer:
    guess = (graph.degrees + 1).astype(np.float32)
    return Answer(signs(second_pair(graph.multiply, guess, None, run).vector))
