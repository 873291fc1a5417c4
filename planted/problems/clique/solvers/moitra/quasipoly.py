"""Brute force (Moitra, 2016, theorem 4): find a clique too large for chance, and add its common
neighbours.

Our reading: seeds have (2 + δ)·log n / log(1/p) vertices, or k if that is less. A seed may hold an
outsider, so the search goes on until the result is a clique of at least k vertices.
"""

import math
from collections.abc import Iterator

import numpy as np

from planted.core.run import Answer, Run
from planted.data.graph import Graph
from planted.kernels import bits
from planted.kernels.arrays import BitMatrix, Int32s
from planted.kernels.compiler import kernel
from planted.kernels.deadline import Deadline, has_expired
from planted.kernels.vector import lowest_bit, popcount
from planted.problems.clique.options import QuasipolyOptions
from planted.problems.clique.search.cores import Neighbourhoods
from planted.problems.clique.search.rates import size_and_density

_STEPS_PER_LOOK = 4096  # at the deadline


def solve(graph: Graph, options: QuasipolyOptions, run: Run) -> Answer:
    k, p = size_and_density(graph, options)
    size = math.ceil((2 + options.delta) * math.log(graph.n) / -math.log(p))
    size = max(min(size, k or graph.n), 1)
    best = np.zeros(1, np.int32)
    # Each clique is met under its first vertex, among that vertex's later neighbours.
    for vertex, later, matrix in Neighbourhoods(graph, run.deadline).each(lambda: size - 1):
        for seed in _seeds(matrix, size - 1, run):
            found = np.append(later[seed], np.int32(vertex))
            if len(found) == size:
                inside = graph.indicator(found)
                is_joined_to_all = graph.neighbours_in(inside) + inside == size
                grown = np.flatnonzero(is_joined_to_all).astype(np.int32)
                found = grown if graph.is_clique(grown) else found
            best = max(best, found, key=len)
            if len(best) >= max(k, size):
                return Answer(best)
    return Answer(best)


def _seeds(matrix: BitMatrix, size: int, run: Run) -> Iterator[Int32s]:
    """Every clique of this size, and before the first each smaller one that sets a record."""
    candidates = np.zeros((size + 1, matrix.shape[1]), np.uint64)
    if size:
        candidates[0] = bits.pack(np.arange(len(matrix), dtype=np.int32), matrix.shape[1])
    chosen = np.zeros(size + 1, np.int32)
    depth = 0
    record = 0
    yield chosen[:0]
    while (depth := _descend(matrix, candidates, chosen, depth, record, run.deadline)) >= 0:
        yield chosen[:depth].copy()
        record = depth = min(depth, size - 1)


@kernel
def _descend(
    matrix: BitMatrix,
    candidates: BitMatrix,
    chosen: Int32s,
    depth: int,
    record: int,
    deadline: Deadline,
) -> int:
    """Go on with a depth-first listing of cliques until one is larger than the record; return its
    size, or −1 at the end. A branch with too few candidates left for a whole seed is cut."""
    size = len(chosen) - 1
    words = matrix.shape[1]
    steps = 0
    while depth >= 0:
        steps += 1
        if steps % _STEPS_PER_LOOK == 0 and has_expired(deadline):
            break
        count = 0
        vertex = -1
        for word in range(words - 1, -1, -1):
            remaining = candidates[depth, word]
            if remaining:
                count = count + popcount(remaining)
                vertex = 64 * word + lowest_bit(remaining)
        if vertex < 0 or depth + count < size:
            depth -= 1
            continue
        chosen[depth] = vertex
        candidates[depth, vertex >> 6] ^= bits.bit(vertex)
        for word in range(words):
            candidates[depth + 1, word] = candidates[depth, word] & matrix[vertex, word]
        depth += 1
        if depth > record:
            return depth
    return -1
