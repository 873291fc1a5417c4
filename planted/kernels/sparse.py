"""Sparse symmetric matrices as adjacency lists."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planted.kernels.arrays import Bools, IndexRows, Int32s, Singles, unsigned, unsigned64
from planted.kernels.compiler import fast_kernel, helper, kernel


class Adjacency(NamedTuple):
    """Row i holds entries starts[i]:starts[i + 1]."""

    starts: Int32s
    neighbours: Int32s
    weights: Singles


@kernel
def bucket_starts(keys: Int32s, buckets: int) -> Int32s:
    """Where each key's run would begin, were the keys sorted; one more entry marks the end."""
    starts = np.zeros(buckets + 1, np.int32)
    for key in keys:
        starts[unsigned(key + 1)] += 1
    for bucket in range(buckets):
        starts[bucket + 1] += starts[bucket]
    return starts


@kernel
def group_rows(n: int, row_starts: Int32s, columns: Int32s) -> tuple[Int32s, Int32s]:
    """Transpose a ragged table: for each of n columns, the rows that hold it, as (starts, rows)."""
    starts = bucket_starts(columns, n)
    free = starts.copy()
    rows = np.empty(len(columns), np.int32)
    for row in range(len(row_starts) - 1):
        for slot in range(row_starts[row], row_starts[row + 1]):
            rows[free[columns[slot]]] = row
            free[columns[slot]] += 1
    return starts, rows


@kernel
def adjacency(n: int, edges: IndexRows, weights: Singles) -> Adjacency:
    """List each edge at both its ends. Edges in order give sorted rows."""
    starts = bucket_starts(edges.ravel(), n)
    free = starts.copy()
    neighbours = np.empty(2 * len(edges), np.int32)
    entries = np.empty(2 * len(edges), np.float32)
    for edge in range(len(edges)):
        for end in range(2):
            vertex = unsigned(edges[edge, end])
            slot = unsigned(free[vertex])
            neighbours[slot] = edges[edge, 1 - end]
            entries[slot] = weights[edge]
            free[vertex] += 1
    return Adjacency(starts, neighbours, entries)


@kernel
def count_neighbours(matrix: Adjacency, subset: Bools) -> Int32s:
    """In whole numbers: a count in single precision would stop at 2²⁴."""
    starts, neighbours, _ = matrix
    counts = np.empty(len(subset), np.int32)
    for row in range(len(subset)):
        count = 0
        for slot in range(unsigned(starts[row]), unsigned(starts[row + 1])):
            count += subset[unsigned(neighbours[slot])]
        counts[row] = count
    return counts


@kernel
def multiply_sparse(matrix: Adjacency, x: Singles) -> Singles:
    starts, neighbours, weights = matrix
    product = np.empty(len(x), np.float32)
    for row in range(len(x)):
        total = np.float32(0)
        for slot in range(unsigned(starts[row]), unsigned(starts[row + 1])):
            total += weights[slot] * x[unsigned(neighbours[slot])]
        product[row] = total
    return product


@fast_kernel
def dot(x: Singles, y: Singles) -> float:
    """An inner product that, unlike BLAS, rounds alike whatever the number of threads."""
    total = 0.0
    for i in range(len(x)):
        total += x[i] * y[i]
    return total


@helper
def add_row(
    listed: Adjacency, full: NDArray[Any], row: int, factor: float, sums: NDArray[Any]
) -> None:
    """sums += factor·row. `full` holds the same matrix with its zeros, or else is empty."""
    real = sums.dtype.type
    scale = real(factor)
    if len(full):
        first = unsigned64(row * len(sums))
        for column in range(unsigned64(len(sums))):
            sums[column] += scale * real(full[first + column])
    else:
        for slot in range(unsigned(listed.starts[row]), unsigned(listed.starts[row + 1])):
            sums[unsigned(listed.neighbours[slot])] += scale * listed.weights[slot]
