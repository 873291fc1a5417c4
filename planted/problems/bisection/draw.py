"""A planted bisection (Moitra, 2016, Definition 13)."""

import numpy as np

from planted.data.graph import DenseGraph, Graph, SparseGraph, packs_well
from planted.kernels import bits
from planted.kernels.arrays import Int8s
from planted.methods.random_graphs import dense_gnp, sparse_gnp
from planted.methods.source import Source
from planted.problems.bisection.model import BisectionModel


def draw(model: BisectionModel, source: Source) -> tuple[Graph, Int8s]:
    n = model.n
    p, q = model.rates
    half = source.vertices(n // 2, n)
    sides = np.ones(n, np.int8)
    sides[half] = -1
    if packs_well(n, (p + q) / 2):
        matrix = dense_gnp(n, p, source)
        across = dense_gnp(n, q, source)
        in_half = bits.pack(half, matrix.shape[1])
        for row, other, side in zip(matrix, across, sides, strict=True):
            row ^= (row ^ other) & (in_half if side > 0 else ~in_half)
        return DenseGraph(matrix), sides
    # Draw every pair at the higher rate, then thin the kind that has the lower.
    edges = sparse_gnp(n, max(p, q), source)
    if p != q:
        inside = sides[edges[:, 0]] == sides[edges[:, 1]]
        kept = (inside == (p > q)) | source.coins(len(edges), min(p, q) / max(p, q))
        edges = np.compress(kept, edges, axis=0)
    return SparseGraph(n, edges), sides
