"""The best split that we can find: belief propagation, from starts that see the graph whole.

From a random start, a small or lattice-like graph settles into several domains, and a small group
can be missed. So the Bethe Hessian's eigenvector and a multilevel split are starts as well. A
large graph that is locally a tree, with even degrees, needs neither.
"""

import functools
import math

import numpy as np

from planted import chance
from planted.arrays import Int8s, Singles
from planted.graph import Graph
from planted.solvers.bisection import bp, multilevel
from planted.solvers.bisection.bethe_hessian import informative_vector
from planted.solvers.bisection.preference import INSIDE, Fit
from planted.solvers.bisection.shape import has_uneven_degrees, is_dense, is_locally_a_tree
from planted.solvers.contract import Answer, Run
from planted.specs.options import BisectionBeliefOptions

_SHARPNESS = 3  # so that an eigenvector's typical entry starts as a firm belief
_SPLIT_BELIEF = 0.9
# How far a split's own evidence may trail. Noise's best split trails by about 0.1 nats a vertex.
_MOST_SHORTFALL_PER_VERTEX = 0.02
_LEAST_BELIEF = 1e-3


def solve(graph: Graph, options: BisectionBeliefOptions, run: Run) -> Answer:
    @functools.cache
    def coarse_split() -> Int8s | None:
        if not graph.m or is_dense(graph) or is_locally_a_tree(graph, run.rng):
            return None
        return multilevel.best_split(graph, run)

    @functools.cache
    def hints(sense: int) -> list[Singles]:
        starts = []
        if sense == INSIDE and (sides := coarse_split()) is not None:
            starts.append(sides * np.float32(_SPLIT_BELIEF))
        if graph.m <= bp.SMALL or has_uneven_degrees(graph):
            vector = informative_vector(graph, sense, run)
            starts.append(np.tanh(_SHARPNESS * math.sqrt(graph.n) * vector))
        return starts

    fitted = bp.fit(graph, options, run, hints)
    if fitted.sense == INSIDE and (sides := coarse_split()) is not None:
        fitted = _sharper(graph, fitted, sides)
    return bp.answer(graph, fitted, options, run)


def _sharper(graph: Graph, fitted: Fit, sides: Int8s) -> Fit:
    """Along a ring or a path no belief carries far, and only the split itself shows the groups."""
    evidence = chance.evidence_of_split(graph, sides > 0)
    if evidence <= chance.evidence_of_split(graph, fitted.means > 0):
        return fitted
    shortfall = _MOST_SHORTFALL_PER_VERTEX * graph.n + chance.EVIDENCE
    if fitted.evidence > chance.EVIDENCE or evidence < fitted.evidence - shortfall:
        return fitted
    firmness = np.maximum(np.abs(fitted.means), _LEAST_BELIEF)
    return fitted._replace(means=np.copysign(firmness, sides))
