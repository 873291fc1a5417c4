"""The Bethe Hessian H(r) = (r² − 1)·I − r·A + D (Saade, Krzakala and Zdeborová, 2014).

With r² the mean excess degree, the sides show as a second negative direction of H(r), or for p < q
as one of H(−r). We solve H·x = μ·S·x with S = D + (r² − 1)·I: it has the same negative directions,
and the spectrum of S^(−½)·A·S^(−½) serves both signs and is not stretched by hubs.
"""

import numpy as np

from planted.arrays import Singles
from planted.graph import Graph
from planted.kernels.eigen import Eigenpair
from planted.kernels.sparse import dot
from planted.solvers.bisection.sides import second_pair, split
from planted.solvers.contract import Answer, Run
from planted.specs.options import SplitOptions


def informative_pair(graph: Graph, run: Run) -> Eigenpair:
    """Its value is positive for p > q."""
    degrees = graph.degrees.astype(np.float32)
    excess = dot(degrees, degrees) / max(2 * graph.m, 1) - 1
    scale = 1 / np.sqrt(degrees + np.float32(max(excess - 1, 0.1)))

    def multiply(x: Singles) -> Singles:
        return np.asarray(scale * graph.multiply(scale * x))

    return second_pair(multiply, np.asarray((degrees + 1e-3) * scale), 2e-3, run)


def solve(graph: Graph, options: SplitOptions, run: Run) -> Answer:
    value, vector, _ = informative_pair(graph, run)
    return Answer(*split(graph, vector, value, options, run))
