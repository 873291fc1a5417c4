"""Slow and obvious twins of the kernels."""

import itertools

import numpy as np

from planted.data.graph import DenseGraph, SparseGraph
from planted.data.system import XorSystem
from planted.instance import Instance


def matrix_of(graph):
    matrix = np.zeros((graph.n, graph.n), int)
    matrix[tuple(graph.edges.T)] = 1
    return matrix + matrix.T


def random_matrix(rng, n, p):
    upper = np.triu(rng.random((n, n)) < p, 1)
    return (upper | upper.T).astype(int)


def graph_of(matrix, form="dense"):
    graph = SparseGraph(len(matrix), np.argwhere(np.triu(matrix, 1)).astype(np.int32, order="C"))
    return graph if form == "sparse" else DenseGraph(graph.bits)


def unpacked(bits):
    return np.unpackbits(bits.view(np.uint8), axis=1, bitorder="little")


def system_of(n, rows, weights):
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    variables = np.array(list(itertools.chain(*rows)), np.int32)
    return XorSystem(n, starts, variables, np.array(weights, float))


def rows_of(system):
    return [row.tolist() for row in np.split(system.variables, system.starts[1:-1])][: system.m]


def random_system(rng, n, m, arities=(1, 2, 3, 4), weights=(-1, 1)):
    rows = [rng.choice(n, min(rng.choice(arities), n), replace=False) for _ in range(m)]
    return system_of(n, rows, rng.choice(weights, m))


def as_instance(system, problem="xor"):
    return Instance(problem, system)


def all_assignments(n):
    return 1 - 2 * (np.arange(1 << n)[:, None] >> np.arange(n) & 1)


def unsatisfied(system, assignments):
    """For one assignment, or for each row of several."""
    total = np.zeros(np.shape(assignments)[:-1])
    for row, weight in zip(rows_of(system), system.weights, strict=True):
        total += abs(weight) * (np.asarray(assignments)[..., row].prod(axis=-1) * weight < 0)
    return total


def is_consistent(system):
    basis = {}
    for row, weight in zip(rows_of(system), system.weights, strict=True):
        value = int(weight < 0)
        for variable in row:
            value ^= 2 << variable
        while value and value.bit_length() in basis:
            value ^= basis[value.bit_length()]
        if value == 1:
            return False
        basis[value.bit_length()] = value
    return True
