"""The Bethe Hessian H(r) = (r² − 1)·I − r·A + D (Saade, Krzakala and Zdeborová, 2014).

It finds one eigenvector for communities, and one for the opposite kind of split if those have no
evidence. The sides are the signs.

With r² the mean excess degree, the sides show as a second negative direction of H(r), or for p < q
as one of H(−r). We solve H·x = μ·S·x with S = D + (r² − 1)·I: it has the same negative directions,
and the spectrum of S^(−½)·A·S^(−½) serves both signs and is not stretched by hubs.
"""

import numpy as np

from planted.core.answers import signs
from planted.core.run import Answer, Run
from planted.data.graph import Graph
from planted.kernels.arrays import Singles
from planted.kernels.sparse import dot
from planted.methods import chance
from planted.problems.bisection.options import SplitOptions
from planted.problems.bisection.search.preference import Fit, communities_first, told_sense
from planted.problems.bisection.search.sides import second_pair, split
from planted.problems.bisection.significance import evidence_of_beliefs, evidence_of_split

_LEAST_SHIFT = 0.1  # for r² − 1, in a graph too sparse to have a giant component
_ISOLATED_DEGREE = 1e-3  # so that the first guess is nowhere zero


def informative_vector(graph: Graph, sense: int, run: Run) -> Singles:
    degrees = graph.degrees.astype(np.float32)
    excess = dot(degrees, degrees) / max(2 * graph.m, 1) - 1
    scale = 1 / np.sqrt(degrees + np.float32(max(excess - 1, _LEAST_SHIFT)))

    def multiply(x: Singles) -> Singles:
        return np.asarray(scale * graph.multiply(scale * x))

    return second_pair(
        multiply, np.asarray((degrees + _ISOLATED_DEGREE) * scale), sense, run
    ).vector


def solve(graph: Graph, options: SplitOptions, run: Run) -> Answer:
    def fit(sense: int) -> Fit:
        vector = informative_vector(graph, sense, run)
        strength = 0.0
        if graph.m and told_sense(options) is None:  # only to choose between the two senses
            strength = evidence_of_split(graph, vector > 0)
            if strength <= chance.EVIDENCE and not run.expired():
                strength = evidence_of_beliefs(graph, signs(vector), sense)
        return Fit.symmetric(vector, sense, strength)

    fitted = communities_first(graph, options, fit)
    return Answer(*split(graph, fitted.means, fitted.sense, options, run))
