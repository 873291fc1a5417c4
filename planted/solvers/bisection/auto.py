"""The best split that we can find: belief propagation, with a spectral start as well.

From a random start, a small or lattice-like graph can settle into several domains. The Bethe
Hessian sees the graph whole.
"""

import math

import numpy as np

from planted.graph import Graph
from planted.solvers.bisection import bp
from planted.solvers.bisection.bethe_hessian import informative_pair
from planted.solvers.contract import Answer, Run
from planted.specs.options import BisectionBeliefOptions


def solve(graph: Graph, options: BisectionBeliefOptions, run: Run) -> Answer:
    hints = []
    if 0 < graph.m <= bp.SMALL and not bp.is_dense(graph):
        value, vector, _ = informative_pair(graph, run)
        hints.append((np.tanh(vector * math.sqrt(graph.n)), 1 if value > 0 else -1))
    return bp.answer(graph, bp.fit(graph, options, run, hints), options, run)
