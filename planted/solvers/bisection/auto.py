"""The best split that we can find: belief propagation, with a spectral start as well.

From a random start, a small or lattice-like graph can settle into several domains, and a small
group can be missed. The Bethe Hessian sees the graph whole.
"""

import math

import numpy as np

from planted.graph import Graph
from planted.solvers.bisection import bp
from planted.solvers.bisection.bethe_hessian import informative_pair
from planted.solvers.contract import Answer, Run
from planted.specs.options import BisectionBeliefOptions


def solve(graph: Graph, options: BisectionBeliefOptions, run: Run) -> Answer:
    hint = None
    # In a large graph of even degrees the eigenvector would double the time and add nothing.
    if graph.m and (graph.m <= bp.SMALL or bp.has_uneven_degrees(graph)):
        value, vector, _ = informative_pair(graph, run)
        hint = bp.Hint(np.tanh(3 * vector * math.sqrt(graph.n)), 1 if value > 0 else -1)
    return bp.answer(graph, bp.fit(graph, options, run, hint), options, run)
