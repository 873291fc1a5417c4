"""A planted clique (Moitra, 2016, Definition 3)."""

import numpy as np

from planted.data.graph import DenseGraph, Graph, graph_from_pairs, packs_well
from planted.kernels import bits
from planted.kernels.arrays import BitMatrix, Int32s
from planted.kernels.compiler import kernel
from planted.methods.random_graphs import dense_gnp, sparse_gnp
from planted.methods.source import Source
from planted.problems.clique.model import CliqueModel


def draw(model: CliqueModel, source: Source) -> tuple[Graph, Int32s]:
    clique = source.vertices(model.size, model.n)
    if packs_well(model.n, model.p):
        matrix = dense_gnp(model.n, model.p, source)
        _join(matrix, clique)
        return DenseGraph(matrix), clique
    edges = sparse_gnp(model.n, model.p, source)
    inside = clique[np.column_stack(np.triu_indices(len(clique), 1))]
    return graph_from_pairs(model.n, np.concatenate([edges, inside])), clique


@kernel
def _join(matrix: BitMatrix, clique: Int32s) -> None:
    inside = bits.pack(clique, matrix.shape[1])
    for vertex in clique:
        for word in range(len(inside)):
            matrix[vertex, word] |= inside[word]
        matrix[vertex, vertex >> 6] ^= bits.bit(vertex)
