"""Branch and bound on bit sets (Tomita and Seki, 2003; San Segundo and others, 2011).

1. The vertices are put in peeling order, and each one's later neighbours are searched apart.
2. The search adds one candidate at a time, and keeps as candidates those that are joined to it.
3. The candidates are coloured greedily. A clique has at most one vertex of each colour, so a branch
   with too few colours to beat the best clique is cut.
"""

import threading
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from planted.core.run import Run
from planted.core.stopping import Search
from planted.data.graph import Graph
from planted.kernels import bits
from planted.kernels.arrays import BitMatrix, IndexRows, Int32s, Int64s, Words, unsigned64
from planted.kernels.compiler import helper, kernel
from planted.kernels.vector import WORDS, load, lowest_bit, store
from planted.problems.clique.search.cores import Neighbourhoods

# Costs, measured on one AVX-512 core. A step is one vertex coloured, in one vector.
_SLICE_STEPS = 400_000
_SECONDS_PER_STEP = 5e-9
_STEPS_PER_BRANCH = 4
_SLICE_OVERHEAD_SECONDS = 2e-5
# Beside other searches, a proof claims more of the time as its end comes into sight: its share is
# multiplied by 1 + 40·(the share of the neighbourhoods begun)⁴. Chosen on the DIMACS graphs.
_FINAL_CLAIM = 40
_CLAIM_EXPONENT = 4
_FIRST_STACK_DEPTH = 4  # in whole neighbourhoods; it doubles when it must


class BranchAndBound:
    """The search of every neighbourhood. Threads take them from one list, in turn."""

    def __init__(self, graph: Graph, run: Run) -> None:
        self._graph = graph
        self._run = run
        self._lock = threading.Lock()
        self._begun = 0
        self._unfinished = 0

    @cached_property
    def neighbourhoods(self) -> Neighbourhoods:
        return Neighbourhoods(self._graph, self._run.deadline)

    @cached_property
    def _parts(self) -> Iterator[tuple[int, Int32s, BitMatrix]]:
        return self.neighbourhoods.each(lambda: len(self._run.best))

    def search(self) -> Search:
        run = self._run
        while True:
            with self._lock:
                part = next(self._parts, None)
                if part is None:
                    if not self._unfinished and not run.expired():
                        run.bound = run.value
                    return
                self._begun += 1
                self._unfinished += 1
            vertex, later, matrix = part
            for found, steps in larger_cliques(matrix, lambda: len(run.best) - 1):
                if found is not None:
                    run.offer(np.append(later[found], np.int32(vertex)))
                claim = 1 + _FINAL_CLAIM * (self._begun / self._graph.n) ** _CLAIM_EXPONENT
                yield (_SLICE_OVERHEAD_SECONDS + steps * _SECONDS_PER_STEP) / claim
            with self._lock:
                self._unfinished -= 1


class _Tree(NamedTuple):
    """A depth-first search that can be put down and taken up again."""

    candidates: BitMatrix  # for each depth
    chosen: Int32s  # the clique so far
    branches: IndexRows  # a stack of (vertex, colour)
    tops: Int64s  # the stack's height at each depth; tops[0] is its base
    scratch: Words


def larger_cliques(
    matrix: BitMatrix, to_beat: Callable[[], int]
) -> Iterator[tuple[Int32s | None, int]]:
    """Slices of the search: any clique larger than `to_beat()` that was met, and the steps."""
    n, words = matrix.shape
    if not n:
        return
    tree = _Tree(
        np.empty((n + 1, words), np.uint64),
        np.empty(n + 1, np.int32),
        np.empty((_FIRST_STACK_DEPTH * n, 2), np.int32),
        np.zeros(n + 2, np.int64),
        np.empty(2 * words, np.uint64),
    )
    _start_at_root(matrix, tree, to_beat())
    depth = 0
    while depth >= 0:
        if tree.tops[depth + 1] + n > len(tree.branches):
            tree = tree._replace(branches=np.concatenate([tree.branches, tree.branches]))
        depth, size, steps = _branch(matrix, tree, depth, to_beat())
        yield (tree.chosen[:size].copy() if size else None), steps


@helper
def _colour(matrix: BitMatrix, tree: _Tree, depth: int, to_beat: int) -> int:
    """Stack the candidates whose colour is high enough to beat that size; count them all."""
    words = matrix.shape[1]
    used = (len(matrix) + 63) >> 6
    uncoloured = tree.scratch[:words]
    allowed = tree.scratch[words:]
    for word in range(used):
        uncoloured[word] = tree.candidates[depth, word]
    top = tree.tops[depth]
    colour = 0
    count = 0
    first = 0
    while True:
        while first < used and not uncoloured[first]:
            first += 1
        if first == used:
            break
        colour += 1
        for word in range(first, used):
            allowed[unsigned64(word)] = uncoloured[unsigned64(word)]
        for word in range(first, used):
            remaining = allowed[unsigned64(word)]
            while remaining:
                vertex = unsigned64(64 * word + lowest_bit(remaining))
                uncoloured[unsigned64(word)] ^= remaining & ~(remaining - bits.ONE)
                remaining &= (remaining - bits.ONE) & ~matrix[vertex, unsigned64(word)]
                for later in range(unsigned64(word + 1), unsigned64(used)):
                    allowed[later] &= ~matrix[vertex, later]
                count += 1
                if depth + colour > to_beat:
                    tree.branches[top, 0], tree.branches[top, 1] = vertex, colour
                    top += 1
    tree.tops[depth + 1] = top
    return count


@kernel
def _start_at_root(matrix: BitMatrix, tree: _Tree, to_beat: int) -> None:
    tree.candidates[0, :] = 0
    for vertex in range(len(matrix)):
        tree.candidates[0, vertex >> 6] |= bits.bit(vertex)
    _colour(matrix, tree, 0, to_beat)


@kernel
def _branch(matrix: BitMatrix, tree: _Tree, depth: int, to_beat: int) -> tuple[int, int, int]:
    """Search until a clique is larger than `to_beat`, the slice ends or the stack may overflow.

    Returns the depth (−1 at the end), that clique's size or 0, and the steps taken.
    """
    candidates, chosen, branches, tops, _ = tree
    words = matrix.shape[1]
    steps = 0
    while depth >= 0 and steps < _SLICE_STEPS and tops[depth + 1] + len(matrix) <= len(branches):
        top = tops[depth + 1] - 1
        if top < tops[depth] or depth + branches[top, 1] <= to_beat:
            depth -= 1
            continue
        tops[depth + 1] = top
        chosen[depth] = vertex = branches[top, 0]
        for word in range(0, words, WORDS):
            common = load(candidates, depth * words + word) & load(matrix, vertex * words + word)
            store(candidates, (depth + 1) * words + word, common)
        candidates[depth, vertex >> 6] ^= bits.bit(vertex)
        count = _colour(matrix, tree, depth + 1, to_beat)
        steps += (count + _STEPS_PER_BRANCH) * (words // WORDS)
        if count:
            depth += 1
        elif depth + 1 > to_beat:
            return depth, depth + 1, steps
    return depth, 0, steps
