"""Planted clique and planted bisection (Moitra, 2016, Definitions 3 and 13)."""

import math

import numpy as np

from planted.arrays import BitMatrix, Doubles, IndexRows, Int8s, Int32s, Int64s, Words
from planted.graph import DenseGraph, Graph, SparseGraph, graph_from_pairs, packs_well
from planted.kernels import bits
from planted.kernels.compiler import kernel
from planted.models.source import Source
from planted.specs.models import BisectionModel, CliqueModel

_BAND_ROWS = 1024  # drawn together, so that their words stay in the cache


def draw_clique(model: CliqueModel, source: Source) -> tuple[Graph, Int32s]:
    clique = source.vertices(model.size, model.n)
    if packs_well(model.n, model.p):
        matrix = _dense(model.n, model.p, source)
        _join(matrix, clique)
        return DenseGraph(matrix), clique
    edges = _sparse(model.n, model.p, source)
    inside = clique[np.column_stack(np.triu_indices(len(clique), 1))]
    return graph_from_pairs(model.n, np.concatenate([edges, inside])), clique


def draw_bisection(model: BisectionModel, source: Source) -> tuple[Graph, Int8s]:
    n, (p, q) = model.n, model.rates
    half = source.vertices(n // 2, n)
    sides = np.ones(n, np.int8)
    sides[half] = -1
    if packs_well(n, (p + q) / 2):
        matrix, across = _dense(n, p, source), _dense(n, q, source)
        in_half = bits.pack(half, matrix.shape[1])
        for row, other, side in zip(matrix, across, sides, strict=True):
            row ^= (row ^ other) & (in_half if side > 0 else ~in_half)
        return DenseGraph(matrix), sides
    # Draw every pair at the higher rate, then thin the kind that has the lower.
    edges = _sparse(n, max(p, q), source)
    if p != q:
        inside = sides[edges[:, 0]] == sides[edges[:, 1]]
        kept = (inside == (p > q)) | source.coins(len(edges), min(p, q) / max(p, q))
        edges = np.compress(kept, edges, axis=0)
    return SparseGraph(n, edges), sides


def _dense(n: int, p: float, source: Source) -> BitMatrix:
    matrix = bits.empty_matrix(n)
    for first in range(0, n, _BAND_ROWS):
        last = min(first + _BAND_ROWS, n)
        words = source.biased_words(_words_above(last) - _words_above(first), p)
        _fill_rows(matrix, first, last, words)
    bits.mirror(matrix)
    return matrix


def _words_above(row: int) -> int:
    """The words of the lower triangle in the rows before this one."""
    bands, rest = divmod(row, 64)
    return (32 * bands + rest) * (bands + 1)


@kernel
def _fill_rows(matrix: BitMatrix, first: int, last: int, words: Words) -> None:
    used = np.uint64(0)
    for row in range(first, last):
        for word in range((row >> 6) + 1):
            matrix[row, word] = words[used]
            used += np.uint64(1)


@kernel
def _join(matrix: BitMatrix, clique: Int32s) -> None:
    inside = bits.pack(clique, matrix.shape[1])
    for vertex in clique:
        for word in range(len(inside)):
            matrix[vertex, word] |= inside[word]
        matrix[vertex, vertex >> 6] ^= bits.bit(vertex)


def _sparse(n: int, p: float, source: Source) -> IndexRows:
    """The edges of G(n, p) in order, by skipping from each to the next: O(n + m)."""
    batches = [np.empty((0, 2), np.int32)]
    place = np.zeros(2, np.int64)
    for gaps in source.gaps(p, math.comb(n, 2)) if p else ():
        batches.append(_walk_pairs(n, gaps, place))
        if len(batches[-1]) < len(gaps):
            break
    return np.concatenate(batches)


@kernel
def _walk_pairs(n: int, gaps: Doubles, place: Int64s) -> IndexRows:
    """Advance `place`, a pair (u, v), by each gap in turn, until the pairs u < v run out."""
    edges = np.empty((len(gaps), 2), np.int32)
    u, v = place[0], place[1]
    for count, gap in enumerate(gaps):
        v += np.int64(min(gap, 1e18))
        while v >= n:
            u += 1
            v += u + 1 - n
            if u >= n - 1:
                return edges[:count]
        edges[count, 0], edges[count, 1] = u, v
    place[0], place[1] = u, v
    return edges
