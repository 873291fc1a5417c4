"""Cores and neighbourhoods: how a large sparse graph becomes many small dense ones.

Removing a vertex of least degree again and again gives an order in which each vertex has few later
neighbours (Matula and Beck, 1983). Every clique lies among those of its first vertex.
"""

from collections.abc import Callable, Iterator

import numpy as np

from planted.data.graph import DenseGraph, Graph
from planted.kernels import bits
from planted.kernels.arrays import BitMatrix, Int32s, unsigned
from planted.kernels.compiler import kernel
from planted.kernels.deadline import Deadline, has_expired
from planted.kernels.sparse import Adjacency, bucket_starts
from planted.kernels.vector import BITS, WORDS

_MOST_PEELED = 3000  # a larger dense graph is ordered by degree alone
# Between looks at the deadline, so that looking costs nothing.
_PEELED_PER_LOOK = 4096
_NEIGHBOURHOODS_PER_LOOK = 256


def peeling_order(graph: Graph, deadline: Deadline) -> tuple[Int32s, Int32s]:
    """The vertices in order of removal, and an upper bound on each one's core number."""
    if isinstance(graph, DenseGraph) and graph.n > _MOST_PEELED:
        return np.argsort(graph.degrees, kind="stable").astype(np.int32), graph.degrees
    return _peel(graph.adjacency, graph.degrees.copy(), deadline)


@kernel
def _peel(adjacency: Adjacency, degrees: Int32s, deadline: Deadline) -> tuple[Int32s, Int32s]:
    """The vertices stay sorted by remaining degree, in O(n + m) (Batagelj and Zaveršnik, 2003)."""
    n = len(degrees)
    firsts = bucket_starts(degrees, n)
    free = firsts.copy()
    order = np.empty(n, np.int32)
    place = np.empty(n, np.int32)
    for vertex in range(n):
        place[vertex] = free[degrees[vertex]]
        order[place[vertex]] = vertex
        free[degrees[vertex]] += 1
    cores = degrees.copy()
    core = 0
    for turn in range(n):
        if (turn + 1) % _PEELED_PER_LOOK == 0 and has_expired(deadline):
            break
        vertex = order[turn]
        cores[vertex] = core = max(core, degrees[vertex])
        for other in adjacency.neighbours[adjacency.starts[vertex] : adjacency.starts[vertex + 1]]:
            if place[other] > turn:
                front = max(firsts[degrees[other]], turn + 1)
                displaced = order[front]
                order[front], order[place[other]] = other, displaced
                place[displaced], place[other] = place[other], front
                firsts[degrees[other]] = front + 1
                degrees[other] -= 1
    return order, cores


class Neighbourhoods:
    def __init__(self, graph: Graph, deadline: Deadline) -> None:
        self._graph = graph
        self._deadline = deadline
        self.order, self.cores = peeling_order(graph, deadline)
        self._place = np.empty(graph.n, np.int32)
        self._place[self.order] = np.arange(graph.n)

    def each(self, needed: Callable[[], int]) -> Iterator[tuple[int, Int32s, BitMatrix]]:
        """(vertex, later neighbours, their matrix), innermost first, but for those that plainly
        hold no clique of `needed()` vertices. It ends early at the deadline."""
        graph = self._graph
        turn = self._graph.n - 1
        if isinstance(graph, DenseGraph):
            for vertex in self.order[::-1].tolist():
                places = self._place[bits.members(graph.bits[vertex])]
                later = self.order[np.sort(places[places > self._place[vertex]])[::-1]]
                if has_expired(self._deadline):
                    return
                if len(later) >= needed():
                    yield vertex, later, bits.induce(graph.bits, later)
            return
        onward = _orient(graph.adjacency, self.order, self._place)
        slots = np.zeros_like(self._place)
        while True:
            turn, later, matrix = _next_promising(onward, turn, needed(), slots, self._deadline)
            if turn < 0:
                return
            yield int(self.order[turn]), self.order[later], matrix
            turn -= 1


@kernel
def _orient(adjacency: Adjacency, order: Int32s, place: Int32s) -> Adjacency:
    """Each vertex's later neighbours, with all vertices named by their place in the order."""
    starts = np.zeros(len(order) + 1, np.int32)
    later = np.empty(len(adjacency.neighbours) // 2 + 1, np.int32)
    count = 0
    for turn, vertex in enumerate(order):
        for other in adjacency.neighbours[adjacency.starts[vertex] : adjacency.starts[vertex + 1]]:
            later[count] = place[other]
            count += place[other] > turn
        starts[turn + 1] = count
    return Adjacency(starts, later[:count], np.empty(0, np.float32))


@kernel
def _next_promising(
    onward: Adjacency, turn: int, needed: int, slots: Int32s, deadline: Deadline
) -> tuple[int, Int32s, BitMatrix]:
    """From `turn` down, the first neighbourhood in which `needed` vertices have enough neighbours.

    `slots` is scratch space, all zero between calls.
    """
    starts, neighbours, _ = onward
    while turn >= 0 and not ((turn + 1) % _NEIGHBOURHOODS_PER_LOOK == 0 and has_expired(deadline)):
        later = neighbours[starts[turn] : starts[turn + 1]]
        if len(later) >= needed:
            matrix = np.zeros((len(later), (len(later) // BITS + 1) * WORDS), np.uint64)
            degrees = np.zeros(len(later), np.int32)
            for slot, vertex in enumerate(later):
                slots[vertex] = slot + 1
            for slot, vertex in enumerate(later):
                for at in range(unsigned(starts[vertex]), unsigned(starts[vertex + 1])):
                    other = slots[unsigned(neighbours[at])] - 1
                    if other >= 0:
                        matrix[slot, other >> 6] |= bits.bit(other)
                        matrix[other, slot >> 6] |= bits.bit(slot)
                        degrees[slot] += 1
                        degrees[other] += 1
            able = 0
            for slot, vertex in enumerate(later):
                slots[vertex] = 0
                able += degrees[slot] >= needed - 1
            if able >= needed:
                return turn, later, matrix
        turn -= 1
    return -1, neighbours[:0], np.zeros((0, WORDS), np.uint64)
