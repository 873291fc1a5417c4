"""The best split that we can find: belief propagation, from starts that see the graph whole.

1. Unless the graph is dense or locally a tree, a multilevel split is made.
2. If the graph is small or its degrees are uneven, the Bethe Hessian's eigenvector is found.
3. `bp` runs from each of those as well as from noise, and the likeliest fit is kept.
4. If no fit has evidence and the multilevel split is the better one, that is returned.

From noise alone, a small or lattice-like graph settles into several domains, and a small group can
be missed.
"""

import functools
import math

import numpy as np

from planted.core.run import Answer, Run
from planted.data.graph import Graph
from planted.kernels.arrays import Int8s, Singles
from planted.methods import chance
from planted.problems.bisection.options import BisectionBeliefOptions
from planted.problems.bisection.search import multilevel
from planted.problems.bisection.search.preference import INSIDE, Fit
from planted.problems.bisection.shape import has_uneven_degrees, is_dense, is_locally_a_tree
from planted.problems.bisection.significance import evidence_of_split
from planted.problems.bisection.solvers import bp
from planted.problems.bisection.solvers.bethe_hessian import informative_vector

# Chosen on the graphs of tests/library/test_communities.py.
_SHARPNESS = 3  # so that an eigenvector's typical entry starts as a firm belief
_SPLIT_BELIEF = 0.9
# How far a split's own evidence may trail. Noise's best split trails by about 0.1 nats a vertex.
_MOST_SHORTFALL_PER_VERTEX = 0.02
_LEAST_BELIEF = 1e-3  # so that a vertex keeps its side in that split


def solve(graph: Graph, options: BisectionBeliefOptions, run: Run) -> Answer:
    @functools.cache
    def coarse_split() -> Int8s | None:
        if not graph.m or is_dense(graph) or is_locally_a_tree(graph, run.rng):
            return None
        return multilevel.best_split(graph, run)

    @functools.cache
    def extra_starts(sense: int) -> list[Singles]:
        starts = []
        if sense == INSIDE and (sides := coarse_split()) is not None:
            starts.append(sides * np.float32(_SPLIT_BELIEF))
        if graph.m <= bp.SMALL or has_uneven_degrees(graph):
            vector = informative_vector(graph, sense, run)
            starts.append(np.tanh(_SHARPNESS * math.sqrt(graph.n) * vector))
        return starts

    fitted = bp.fit(graph, options, run, extra_starts)
    if fitted.sense == INSIDE and (sides := coarse_split()) is not None:
        fitted = _or_coarse_split(graph, fitted, sides)
    return bp.answer(graph, fitted, options, run)


def _or_coarse_split(graph: Graph, fitted: Fit, sides: Int8s) -> Fit:
    """Along a ring or a path no belief carries far, and only the split itself shows the groups."""
    evidence = evidence_of_split(graph, sides > 0)
    if evidence <= evidence_of_split(graph, fitted.means > 0):
        return fitted
    shortfall = _MOST_SHORTFALL_PER_VERTEX * graph.n + chance.EVIDENCE
    if fitted.evidence > chance.EVIDENCE or evidence < fitted.evidence - shortfall:
        return fitted
    firmness = np.maximum(np.abs(fitted.means), _LEAST_BELIEF)
    return fitted._replace(means=np.copysign(firmness, sides))
