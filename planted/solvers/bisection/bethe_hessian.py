"""The Bethe Hessian H(r) = (r² − 1)·I − r·A + D (Saade, Krzakala and Zdeborová, 2014).

With r² the mean excess degree, the sides show as a second negative direction of H(r), or for p < q
as one of H(−r). We solve H·x = μ·S·x with S = D + (r² − 1)·I: it has the same negative directions,
and the spectrum of S^(−½)·A·S^(−½) serves both signs and is not stretched by hubs.
"""

import numpy as np

from planted import chance
from planted.arrays import Singles
from planted.graph import Graph
from planted.kernels.sparse import dot
from planted.solvers import evidence
from planted.solvers.bisection.preference import Fit, communities_first, told_sense
from planted.solvers.bisection.sides import second_pair, split
from planted.solvers.contract import Answer, Run, signs
from planted.specs.options import SplitOptions


def informative_vector(graph: Graph, sense: int, run: Run) -> Singles:
    degrees = graph.degrees.astype(np.float32)
    excess = dot(degrees, degrees) / max(2 * graph.m, 1) - 1
    scale = 1 / np.sqrt(degrees + np.float32(max(excess - 1, 0.1)))

    def multiply(x: Singles) -> Singles:
        return np.asarray(scale * graph.multiply(scale * x))

    return second_pair(multiply, np.asarray((degrees + 1e-3) * scale), sense, run).vector


def solve(graph: Graph, options: SplitOptions, run: Run) -> Answer:
    def fit(sense: int) -> Fit:
        vector = informative_vector(graph, sense, run)
        strength = 0.0
        if graph.m and told_sense(options) is None:  # only to choose between the two senses
            strength = chance.evidence_of_split(graph, vector > 0)
            if strength <= chance.EVIDENCE and not run.expired():
                strength = evidence.for_split(graph, signs(vector), sense)
        return Fit.symmetric(vector, sense, strength)

    fitted = communities_first(graph, options, fit)
    return Answer(*split(graph, fitted.means, fitted.sense, options, run))
