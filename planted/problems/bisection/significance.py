"""The cuts that chance alone gives. See `planted.methods.chance`."""

import math

import numpy as np

from planted.core import limits
from planted.data import degree_model
from planted.data.graph import Graph
from planted.kernels.arrays import Bools, Int8s
from planted.kernels.deadline import new_deadline
from planted.methods.beliefs import Propagation
from planted.methods.chance import divergence
from planted.methods.couplings import couplings_of_graph
from planted.methods.evidence import agrees, settled_evidence, start_at
from planted.problems.bisection import dense
from planted.problems.bisection.shape import (
    MEAN_FIELD_DENSITY,
    has_uneven_degrees,
    is_dense,
    mean_field_degrees,
)


def surprise_of_split(graph: Graph, side: Bools, cut: int) -> tuple[float, int]:
    """Chernoff's bound for the edges across and those inside; and +1 if the cut is smaller than
    chance would make it, or −1 if larger."""
    model = graph.degree_model
    expected = degree_model.expected_cut(model, graph.degrees[side])
    joined = int(model.sizes.sum())
    side_size = int(np.count_nonzero(graph.degrees[side]))
    across = side_size * (joined - side_size)
    inside = math.comb(joined, 2) - across
    kinds = ((across, cut, expected), (inside, graph.m - cut, graph.m - expected))
    surprise = sum(
        pairs * divergence(edges / pairs, mean / pairs)
        for pairs, edges, mean in kinds
        if 0 < mean < pairs
    )
    return surprise, 1 if cut <= expected else -1


def evidence_of_split(graph: Graph, side: Bools) -> float:
    """One split's own part of the log-likelihood ratio of two groups against chance."""
    surprise, _ = surprise_of_split(graph, side, graph.cut(side))
    return surprise - int(np.count_nonzero(graph.degrees)) * math.log(2)


def evidence_of_beliefs(graph: Graph, sides: Int8s, sense: int) -> float:
    """The evidence where belief propagation settles, if it starts from this split."""
    start = start_at(sides)
    if is_dense(graph):
        never = new_deadline(limits.TIME_LIMIT_SECONDS)
        means, _, evidence = dense.propagate(graph, start, sense, never)
        return evidence if agrees(means, sides) else 0.0
    if has_uneven_degrees(graph) and graph.density > MEAN_FIELD_DENSITY:
        return 0.0
    shares = mean_field_degrees(graph)
    propagation = Propagation(couplings_of_graph(graph), start, sense=sense, shares=shares)
    return settled_evidence(propagation, sides)
