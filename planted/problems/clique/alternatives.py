"""Several maximal cliques: every maximum one if there is time, and then those that were met.

Branch and bound lists them, if it cuts only the branches that cannot equal the best.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from planted.core.run import Alternatives, Run
from planted.data.graph import Graph
from planted.kernels.arrays import Int32s
from planted.problems.clique.search.branch_and_bound import larger_cliques
from planted.problems.clique.search.cores import Neighbourhoods


def find(graph: Graph, met: list[Int32s], count: int, run: Run) -> Alternatives:
    """What was met may be no clique, if it came from one of the papers' solvers."""
    cliques = [_maximal(graph, each) for each in met if graph.is_clique(each)]
    size = max(map(len, cliques), default=1)
    largest: list[Int32s] = []
    for clique in _as_large_as(graph, size, run):
        if len(clique) > size:
            run.offer(clique)
            largest = []
            size = len(clique)
        largest.append(clique)
        if len(largest) > count:
            break
    is_complete = len(largest) <= count and not run.expired()
    distinct = {clique.tobytes(): clique for clique in cliques + largest}
    return Alternatives(list(distinct.values()), is_complete)


def _maximal(graph: Graph, clique: Int32s) -> Int32s:
    members = graph.indicator(clique)
    while (can_join := graph.neighbours_in(members) == members.sum()).any():
        members[can_join.argmax()] = True
    return np.flatnonzero(members).astype(np.int32)


def _as_large_as(graph: Graph, size: int, run: Run) -> Iterator[Int32s]:
    """Each clique that is as large as `size`, and as any before it."""
    if not graph.m:
        yield from np.arange(graph.n, dtype=np.int32)[:, None]
        return
    least = max(size, 2)

    def beaten() -> int:
        return least - 1

    for vertex, later, matrix in Neighbourhoods(graph, run.deadline).each(beaten):
        slices = larger_cliques(matrix, lambda: beaten() - 1)
        for found, _ in itertools.takewhile(lambda _: not run.expired(), slices):
            if found is not None:
                least = len(found) + 1
                yield np.sort(np.append(later[found], np.int32(vertex)))
        if run.expired():
            return
