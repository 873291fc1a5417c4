"""Simple undirected graphs, held as packed bits when dense and as a list of edges when sparse."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.core import limits
from planted.data import degree_model
from planted.kernels import bits, sparse
from planted.kernels.arrays import BitMatrix, Bools, IndexRows, Int32s, Singles

_BATCH_EDGES = 1 << 16  # few enough to stay in the cache
_BATCH_ENTRIES = 4 * _BATCH_EDGES  # of a bit matrix, which hold that many at a density of 1/2
_PRECISION_BITS = 12  # an error of 10⁻⁴ of x's range, below every solver's tolerance


class Graph(ABC):
    """Either form gives the other on request; `bits` costs n²/8 bytes."""

    def __init__(self, n: int) -> None:
        self.n = n

    @cached_property
    def m(self) -> int:
        return int(self.degrees.sum(dtype=np.int64)) // 2

    @cached_property
    def density(self) -> float:
        return self.m / max(math.comb(self.n, 2), 1)

    @cached_property
    def degrees(self) -> Int32s:
        return np.diff(sparse.bucket_starts(self.edges.ravel(), self.n))

    @cached_property
    def edges(self) -> IndexRows:
        """The pairs u < v, in order."""
        limits.require_at_most(self.m, limits.EDGES, "edges for a sparse method")
        return np.concatenate([np.empty((0, 2), np.int32), *self.edge_batches()])

    @cached_property
    def bits(self) -> BitMatrix:
        limits.require_at_most(self.n, limits.PACKED_VERTICES, "vertices for a dense method")
        matrix = bits.empty_matrix(self.n)
        bits.add_edges(matrix, self.edges)
        return matrix

    @cached_property
    def adjacency(self) -> sparse.Adjacency:
        return sparse.adjacency(self.n, self.edges, np.ones(self.m, np.float32))

    @cached_property
    def degree_model(self) -> degree_model.DegreeModel:
        return degree_model.fit(self.degrees)

    @abstractmethod
    def without_layouts(self) -> "Graph":
        """The same graph, sharing its arrays but nothing that has been worked out from them."""

    @abstractmethod
    def edge_batches(self) -> Iterator[IndexRows]:
        """`edges`, a piece at a time."""

    @abstractmethod
    def neighbours_in(self, subset: Bools) -> Int32s:
        """How many neighbours each vertex has in the subset."""

    @abstractmethod
    def multiply(self, x: Singles, *, precision_bits: int = _PRECISION_BITS) -> Singles:
        """A·x. A dense graph first rounds x to `precision_bits`, a multiple of four."""

    @abstractmethod
    def induce(self, vertices: Int32s) -> "Graph":
        """The subgraph on distinct vertices, numbered in their order."""

    def indicator(self, vertices: NDArray[Any]) -> Bools:
        subset = np.zeros(self.n, bool)
        subset[vertices] = True
        return subset

    def is_clique(self, vertices: Int32s) -> bool:
        inside = self.neighbours_in(self.indicator(vertices))[vertices]
        return bool((inside == len(vertices) - 1).all())

    def cut(self, side: Bools) -> int:
        return int(self.neighbours_in(side)[~side].sum(dtype=np.int64))


class PackedPart:
    """The subgraph on some of a bit matrix's vertices, read where it lies."""

    def __init__(self, matrix: BitMatrix, vertices: Int32s) -> None:
        self._matrix = matrix
        self.vertices = vertices
        self.n = len(vertices)
        self.degrees = bits.count_within(matrix, vertices, bits.pack(vertices, matrix.shape[1]))
        self._density = int(self.degrees.sum(dtype=np.int64)) / max(self.n, 1) ** 2

    def multiply(self, x: Singles, *, precision_bits: int = _PRECISION_BITS) -> Singles:
        return bits.multiply_packed(
            self._matrix, self.vertices, self.degrees, self._density, x, precision_bits
        )


class DenseGraph(Graph):
    def __init__(self, matrix: BitMatrix) -> None:
        super().__init__(len(matrix))
        self.bits = matrix
        self._whole = PackedPart(matrix, np.arange(self.n, dtype=np.int32))
        self.degrees = self._whole.degrees

    def without_layouts(self) -> Graph:
        return DenseGraph(self.bits)

    def edge_batches(self) -> Iterator[IndexRows]:
        rows = max(1, _BATCH_ENTRIES // max(self.n, 1))
        for first in range(0, self.n, rows):
            yield bits.list_edges(self.bits, first, min(first + rows, self.n))

    def neighbours_in(self, subset: Bools) -> Int32s:
        packed = np.zeros(self.bits.shape[1], np.uint64)
        packed.view(np.uint8)[: (self.n + 7) // 8] = np.packbits(subset, bitorder="little")
        return bits.count_within(self.bits, self._whole.vertices, packed)

    def multiply(self, x: Singles, *, precision_bits: int = _PRECISION_BITS) -> Singles:
        return self._whole.multiply(x, precision_bits=precision_bits)

    def induce(self, vertices: Int32s) -> Graph:
        return DenseGraph(bits.induce(self.bits, vertices))


class SparseGraph(Graph):
    def __init__(self, n: int, edges: IndexRows) -> None:
        """The edges must be distinct pairs u < v, in order; `graph_from_pairs` takes any."""
        super().__init__(n)
        self.edges = edges
        self.m = len(edges)

    def without_layouts(self) -> Graph:
        return SparseGraph(self.n, self.edges)

    def edge_batches(self) -> Iterator[IndexRows]:
        for first in range(0, self.m, _BATCH_EDGES):
            yield self.edges[first : first + _BATCH_EDGES]

    def neighbours_in(self, subset: Bools) -> Int32s:
        return sparse.count_neighbours(self.adjacency, subset)

    def multiply(self, x: Singles, *, precision_bits: int = _PRECISION_BITS) -> Singles:
        return sparse.multiply_sparse(self.adjacency, x)

    def induce(self, vertices: Int32s) -> Graph:
        place = np.full(self.n, -1, np.int32)
        place[vertices] = np.arange(len(vertices))
        pairs = place[self.edges]
        return graph_from_pairs(len(vertices), pairs[(pairs[:, 0] | pairs[:, 1]) >= 0])


def packs_well(n: int, density: float) -> bool:
    """Whether bits take less room than a list of the edges would."""
    return density >= limits.PACKED_DENSITY and n <= limits.PACKED_VERTICES


def from_bits(matrix: BitMatrix) -> Graph:
    """The graph of a symmetric matrix, in whichever form is smaller."""
    graph = DenseGraph(matrix)
    return graph if packs_well(graph.n, graph.density) else SparseGraph(graph.n, graph.edges)


def pair_keys(pairs: IndexRows) -> NDArray[np.int64]:
    """One number for each unordered pair, which sorts as (smaller, larger) does."""
    keys = np.minimum(pairs[:, 0], pairs[:, 1]).astype(np.int64)
    keys <<= 32
    keys |= np.maximum(pairs[:, 0], pairs[:, 1])
    return keys


def sorted_distinct(keys: NDArray[Any]) -> NDArray[Any]:
    """As `np.unique`, which hashes and is many times slower here. It sorts `keys` in place."""
    keys.sort()
    is_first = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
    return keys[is_first]


def graph_from_pairs(n: int, pairs: IndexRows) -> Graph:
    """The simple graph of any pairs of vertices: loops are dropped and repeats merged."""
    keys = sorted_distinct(pair_keys(pairs)[pairs[:, 0] != pairs[:, 1]])
    edges = np.empty((len(keys), 2), np.int32)
    edges[:, 0], edges[:, 1] = keys >> 32, keys & 0xFFFFFFFF
    graph = SparseGraph(n, edges)
    return DenseGraph(graph.bits) if packs_well(n, graph.density) else graph
