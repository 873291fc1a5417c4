"""What a file's edges mean: a simple graph, or weighted equations on pairs."""

import numpy as np

from planted.core.errors import InvalidInput
from planted.data.graph import Graph, graph_from_pairs, pair_keys, sorted_distinct
from planted.data.system import XorSystem
from planted.formats.contract import Edges, Reading, counted, is_listed_both_ways
from planted.kernels.arrays import Doubles

# Loops are taken for a QUBO's linear terms if this many vertices have one, and this share of all.
# Beasley's QUBOs, the sparsest in common use, have a linear term on a tenth of their variables.
_LEAST_LINEAR_TERMS = 3
_LEAST_LINEAR_SHARE = 0.05


def simple_graph(edges: Edges, reading: Reading) -> Graph:
    """The pairs of positive weight, each once."""
    edges = _without_loops(edges, reading)
    edges = _without_light_edges(edges, reading)
    if edges.weights is not None:
        edges = _positive_edges(edges, edges.weights, reading)
    graph = graph_from_pairs(edges.n, edges.pairs)
    if repeats := len(edges.pairs) - graph.m:
        reading.notes.append(f"{counted(repeats, 'repeated or reversed edge')} merged")
    return graph


def pair_equations(edges: Edges, reading: Reading) -> XorSystem:
    """One equation for each edge, which a positive weight asks to hold with equal signs."""
    if reading.settings.loops == "drop":
        edges = _without_loops(edges, reading)
    _refuse_linear_terms(edges)
    if reading.settings.repeats != "sum" and is_listed_both_ways(edges.pairs, edges.all_weights):
        edges = edges.select(edges.pairs[:, 0] <= edges.pairs[:, 1])
        reading.notes.append("every edge is listed in both directions, and is counted once")
    edges = _without_light_edges(edges, reading)
    if loops := int(edges.is_loop.sum()):
        reading.notes.append(f"{counted(loops, 'loop')} kept, which no answer can change")
    if repeats := len(edges.pairs) - len(sorted_distinct(pair_keys(edges.pairs))):
        reading.notes.append(f"{counted(repeats, 'repeated or reversed edge')} counted each time")
    return XorSystem.from_rows(edges.n, edges.pairs, edges.all_weights)


def _without_loops(edges: Edges, reading: Reading) -> Edges:
    is_loop = edges.is_loop
    if loops := int(is_loop.sum()):
        reading.notes.append(f"{counted(loops, 'loop')} dropped")
    return edges.select(~is_loop)


def _without_light_edges(edges: Edges, reading: Reading) -> Edges:
    if (least := reading.settings.min_weight) is None:
        return edges
    if edges.weights is None:
        raise InvalidInput("min_weight: the edges of this file have no weights")
    is_light = edges.weights < least
    reading.notes.append(f"{counted(int(is_light.sum()), 'edge')} lighter than {least:g} dropped")
    return edges.select(~is_light)


def _positive_edges(edges: Edges, weights: Doubles, reading: Reading) -> Edges:
    if negatives := int((weights < 0).sum()):
        if not edges.is_pattern:
            raise InvalidInput(
                f"the file has {counted(negatives, 'negative weight')}, and a tie between enemies"
                " is no edge; read a signed network as problem `xor`, or keep only its positive"
                " edges with `min_weight=0`"
            )
        reading.notes.append("negative entries are edges too, as a matrix is read by its pattern")
    if zeros := int((weights == 0).sum()):
        reading.notes.append(f"{counted(zeros, 'edge')} of weight zero dropped")
    if ((weights != 0) & (weights != 1)).any():
        reading.notes.append("the sizes of the weights are ignored")
    return edges.select(weights != 0)


def _refuse_linear_terms(edges: Edges) -> None:
    """A loop changes no cut, so solving a QUBO as one would prove the wrong thing optimal."""
    loops = edges.select(edges.is_loop & (edges.all_weights != 0))
    vertices = len(sorted_distinct(loops.pairs[:, 0].copy()))
    many = max(min(_LEAST_LINEAR_TERMS, edges.n), _LEAST_LINEAR_SHARE * edges.n)
    weights = loops.all_weights
    if vertices >= many and not np.allclose(weights, weights[:1], atol=0):
        raise InvalidInput(
            f"{vertices:,} of the {edges.n:,} vertices have loops of differing weights, as a QUBO"
            " has on its diagonal, and no cut counts a loop. A `qubo` is another problem, which"
            " this release does not solve; if this is a graph, give `loops=drop`"
        )
