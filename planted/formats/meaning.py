"""What a file's edges mean: a simple graph, weighted equations on pairs, or an energy."""

from dataclasses import replace

import numpy as np

from planted.core import limits
from planted.core.errors import InvalidInput
from planted.data.graph import Graph, from_bits, graph_from_pairs, pair_keys, sorted_distinct
from planted.data.system import XorSystem
from planted.formats.contract import (
    Content,
    Edges,
    Equations,
    Reading,
    counted,
    is_listed_both_ways,
    require_size,
)
from planted.formats.energies import energy_of
from planted.kernels import bits
from planted.kernels.arrays import Doubles

# Loops are taken for a QUBO's linear terms if this many vertices have one, and this share of all.
# Beasley's QUBOs, the sparsest in common use, have a linear term on a tenth of their variables.
_LEAST_LINEAR_TERMS = 3
_LEAST_LINEAR_SHARE = 0.05


def problem_data(content: Content, reading: Reading) -> Graph | XorSystem:
    settings = reading.settings
    if settings.complement and reading.problem.answer != "subset":
        raise InvalidInput(f"complement: this is for cliques, and not for {settings.problem}")
    is_energy = reading.problem.data == "terms"
    if settings.sense and not is_energy:
        raise InvalidInput(f"sense: this is for `ising` and `qubo`, and not {settings.problem}")
    if isinstance(content, Edges) and content.is_binary is not None and not is_energy:
        raise InvalidInput("this file holds an energy; read it as problem `qubo` or `ising`")
    if isinstance(content, Graph) and reading.needs_exact_weights:
        require_size(content.n, content.m)
        content = Edges(content.n, content.edges)
    if isinstance(content, Equations):
        if reading.problem.data != "equations":
            raise InvalidInput("this file holds equations, not a graph; read it as problem `xor`")
        if settings.min_weight is not None or settings.weight:
            raise InvalidInput("`min_weight` and `weight` are for edges; this file has equations")
        system = content.system
    elif is_energy and isinstance(content, Edges):
        return energy_of(content, reading)
    elif isinstance(content, Graph) or reading.problem.data == "graph":
        graph = content if isinstance(content, Graph) else _simple_graph(content, reading)
        return _complement(graph, reading) if settings.complement else graph
    else:
        system = _pair_equations(content, reading)
        system = replace(system, weights=reading.problem.edge_sign * system.weights + 0.0)
    if settings.weights == "sign":
        reading.notes.append("weights reduced to their signs")
        return replace(system, weights=np.sign(system.weights))
    return system


def _complement(graph: Graph, reading: Reading) -> Graph:
    limits.require_at_most(graph.n, limits.PACKED_VERTICES, "vertices for a complement")
    reading.oversight.admit(graph.n**2 // 8)
    matrix = bits.empty_matrix(graph.n)
    everyone = bits.pack(np.arange(graph.n, dtype=np.int32), matrix.shape[1])
    np.bitwise_xor(graph.bits, everyone, out=matrix)
    vertices = np.arange(graph.n)
    matrix[vertices, vertices >> 6] ^= bits.ONE << (vertices & 63).astype(np.uint64)
    reading.notes.append("complemented, so that its cliques are the file's independent sets")
    return from_bits(matrix)


def _simple_graph(edges: Edges, reading: Reading) -> Graph:
    """The pairs of positive weight, each once."""
    edges = _without_loops(edges, reading)
    edges = _without_light_edges(edges, reading)
    if edges.weights is not None:
        edges = _positive_edges(edges, edges.weights, reading)
    graph = graph_from_pairs(edges.n, edges.pairs)
    if repeats := len(edges.pairs) - graph.m:
        reading.notes.append(f"{counted(repeats, 'repeated or reversed edge')} merged")
    return graph


def _pair_equations(edges: Edges, reading: Reading) -> XorSystem:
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
            " has on its diagonal, and no cut counts a loop. Read it as problem `qubo` or"
            " `ising`; or if it is a graph, give `loops=drop`"
        )
