"""Evidence for an answer that is too faint for a union bound, worked out from the answer alone.

Belief propagation starts from the answer. Where it settles, it estimates the log-likelihood ratio
of a planted model against chance. That counts for the answer only if the beliefs still agree with
it. Nothing here is random, so a solve and a later score give one verdict.
"""

import numpy as np

from planted import limits
from planted.arrays import Int8s, Singles
from planted.graph import Graph
from planted.kernels.alarm import new_alarm
from planted.kernels.sparse import dot
from planted.solvers.beliefs import Propagation
from planted.solvers.bisection import dense
from planted.solvers.bisection.bp import MEAN_FIELD_DENSITY, mean_field_degrees
from planted.solvers.bisection.shape import has_uneven_degrees, is_dense
from planted.solvers.couplings import couplings_of_graph, couplings_of_system
from planted.system import XorSystem

_START_BELIEF = 0.9  # a firm start settles soonest
_MOST_SWEEPS = 60  # an answer near a fixed point settles in about ten
_LEAST_POWER = 0.03  # the mean square of the beliefs at an SNR of 1.05; with less they are dying
_LEAST_AGREEMENT = 0.5  # the answer's expected overlap, as a share of the best possible


def for_assignment(system: XorSystem, assignment: Int8s) -> float:
    start = assignment * np.float32(_START_BELIEF)
    return _settle(Propagation(couplings_of_system(system), start), assignment)


def for_split(graph: Graph, sides: Int8s, sense: int) -> float:
    start = sides * np.float32(_START_BELIEF)
    if is_dense(graph):
        never = new_alarm(limits.TIME_LIMIT_SECONDS)
        means, _, evidence = dense.propagate(graph, start, sense, never)
        return evidence if _agrees(means, sides) else 0.0
    if has_uneven_degrees(graph) and graph.density > MEAN_FIELD_DENSITY:
        return 0.0
    shares = mean_field_degrees(graph)
    return _settle(Propagation(couplings_of_graph(graph), start, sense=sense, shares=shares), sides)


def _settle(propagation: Propagation, answer: Int8s) -> float:
    propagation.warmed()
    for _ in range(_MOST_SWEEPS):
        propagation.advance()
        if propagation.settled or propagation.power < _LEAST_POWER:
            break
    return propagation.evidence() if _agrees(propagation.means, answer) else 0.0


def _agrees(means: Singles, answer: Int8s) -> bool:
    overlap = abs(dot(means, answer.astype(np.float32)))
    return overlap >= _LEAST_AGREEMENT * float(np.abs(means).sum())
