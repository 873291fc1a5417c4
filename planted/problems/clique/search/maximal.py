"""Turning a dense set of vertices into a maximal clique."""

import numpy as np

from planted.data.graph import DenseGraph, Graph
from planted.kernels import bits
from planted.kernels.arrays import BitMatrix, Int32s
from planted.kernels.compiler import kernel
from planted.kernels.vector import popcount

# These keep the work small beside that of the search that found the set.
_MOST_NEAR = 300  # vertices that miss at most one member
_MOST_CANDIDATES = 64  # that are compared for each vertex added


@kernel
def peel(matrix: BitMatrix, vertices: Int32s) -> Int32s:
    """Drop the vertex with the most non-neighbours in the set, until a clique is left."""
    missing = np.full(len(vertices), len(vertices) - 1, np.int32)
    for place, vertex in enumerate(vertices):
        for other in vertices:
            missing[place] -= bits.entry(matrix, vertex, other)
    while len(vertices) and missing.max() > 0:
        worst = missing.argmax()
        for place, other in enumerate(vertices):
            missing[place] -= 1 - bits.entry(matrix, vertices[worst], other)
        missing[worst] = -1
    return np.asarray(vertices[missing == 0])


@kernel
def extend(matrix: BitMatrix, clique: Int32s) -> Int32s:
    """Add common neighbours, each time the one with most neighbours among them."""
    words = matrix.shape[1]
    size = len(clique)
    common = np.full(words, ~np.uint64(0))
    grown = np.empty(len(matrix), np.int32)
    for place, vertex in enumerate(clique):
        grown[place] = vertex
        for word in range(words):
            common[word] &= matrix[vertex, word]
    while size and common.any():
        most = -1
        for vertex in bits.members(common)[:_MOST_CANDIDATES]:
            count = 0
            for word in range(words):
                count += popcount(matrix[vertex, word] & common[word])
            if count > most:
                most = count
                grown[size] = vertex
        for word in range(words):
            common[word] &= matrix[grown[size], word]
        size += 1
    return grown[:size]


@kernel
def complete(matrix: BitMatrix, vertices: Int32s) -> Int32s:
    """A maximal clique from a dense set.

    Part of a hidden clique often comes with an outsider that shuts the rest out. So all vertices
    that miss at most one member are peeled together, and the larger outcome is kept.
    """
    clique = peel(matrix, vertices)
    words = matrix.shape[1]
    if len(clique) >= 2:
        miss_none, miss_one = np.full(words, ~np.uint64(0)), np.full(words, ~np.uint64(0))
        for vertex in clique:
            for word in range(words):
                miss_one[word] = (miss_one[word] & matrix[vertex, word]) | miss_none[word]
                miss_none[word] &= matrix[vertex, word]
        near = bits.members(miss_one)
        if len(near) <= _MOST_NEAR + len(clique):
            other = peel(matrix, near)
            clique = other if len(other) > len(clique) else clique
    return extend(matrix, clique)


def clique_near(graph: Graph, vertices: Int32s) -> Int32s:
    """`complete`, on a graph of either form."""
    if isinstance(graph, DenseGraph):
        return complete(graph.bits, vertices)
    inside = graph.indicator(vertices)
    votes = graph.neighbours_in(inside) + inside * graph.n
    nearby = np.argsort(-votes, kind="stable")[: len(vertices) + _MOST_NEAR].astype(np.int32)
    return nearby[complete(graph.induce(nearby).bits, np.arange(len(vertices), dtype=np.int32))]
