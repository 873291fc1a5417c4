"""Branch and bound on bit sets (Tomita and Seki, 2003; San Segundo and others, 2011).

A clique has at most one vertex of each colour, so a greedy colouring of the candidates bounds what
a branch can add.
"""

import threading
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from planted.arrays import BitMatrix, IndexRows, Int32s, Int64s, Words
from planted.graph import Graph
from planted.kernels import bits
from planted.kernels.compiler import helper, kernel
from planted.kernels.vector import WORDS, load, lowest_bit, store
from planted.solvers.clique.best import Best
from planted.solvers.clique.cores import Neighbourhoods
from planted.solvers.contract import Answer, Run
from planted.solvers.race import Search, race
from planted.specs.options import CliqueOptions

_SLICE_STEPS = 400_000
_SECONDS_PER_STEP = 5e-9


def solve(graph: Graph, options: CliqueOptions, run: Run) -> Answer:
    best = Best(graph, run.target)
    proof = Proof(graph, best, run)
    race(run, lambda _: [(1, proof.search())], best.is_over)
    return best.answer()


class Proof:
    """The search of every neighbourhood. Threads take them from one list, in turn."""

    def __init__(self, graph: Graph, best: Best, run: Run) -> None:
        self._graph, self._best, self._run = graph, best, run
        self._lock, self._open, self._begun = threading.Lock(), 0, 0

    @cached_property
    def neighbourhoods(self) -> Neighbourhoods:
        return Neighbourhoods(self._graph, self._run.alarm)

    @cached_property
    def _parts(self) -> Iterator[tuple[int, Int32s, BitMatrix]]:
        return self.neighbourhoods.each(lambda: self._best.size)

    def search(self) -> Search:
        while True:
            with self._lock:
                part = next(self._parts, None)
                self._open += part is not None
                self._begun += 1
                if part is None:
                    self._best.optimal |= not self._open and not self._run.expired()
                    return
            vertex, later, matrix = part
            for found, steps in _larger_cliques(matrix, lambda: self._best.size - 1):
                if found is not None:
                    self._best.offer(np.append(later[found], np.int32(vertex)))
                # Beside other searches, it claims more of the time as its end comes into sight.
                claim = 1 + 40 * (self._begun / self._graph.n) ** 4
                yield (2e-5 + steps * _SECONDS_PER_STEP) / claim
            with self._lock:
                self._open -= 1


class _Tree(NamedTuple):
    """A depth-first search that can be put down and taken up again."""

    candidates: BitMatrix  # for each depth
    chosen: Int32s
    branches: IndexRows  # a stack of (vertex, colour)
    tops: Int64s  # the stack's height at each depth; tops[0] is its base
    scratch: Words


def _larger_cliques(
    matrix: BitMatrix, floor: Callable[[], int]
) -> Iterator[tuple[Int32s | None, int]]:
    """Slices of the search: a clique larger than `floor()` if one was met, and the steps taken."""
    n, words = matrix.shape
    if not n:
        return
    tree = _Tree(
        np.empty((n + 1, words), np.uint64),
        np.empty(n + 1, np.int32),
        np.empty((4 * n, 2), np.int32),
        np.zeros(n + 2, np.int64),
        np.empty(2 * words, np.uint64),
    )
    _plant(matrix, tree, floor())
    depth = 0
    while depth >= 0:
        if tree.tops[depth + 1] + n > len(tree.branches):
            tree = tree._replace(branches=np.concatenate([tree.branches, tree.branches]))
        depth, size, steps = _branch(matrix, tree, depth, floor())
        yield (tree.chosen[:size].copy() if size else None), steps


@helper
def _colour(matrix: BitMatrix, tree: _Tree, depth: int, floor: int) -> int:
    """Stack the candidates whose colour is high enough to beat the floor; count them all."""
    words, used = matrix.shape[1], (len(matrix) + 63) >> 6
    uncoloured, allowed = tree.scratch[:words], tree.scratch[words:]
    for word in range(used):
        uncoloured[word] = tree.candidates[depth, word]
    top, colour, count, first = tree.tops[depth], 0, 0, 0
    while True:
        while first < used and not uncoloured[first]:
            first += 1
        if first == used:
            break
        colour += 1
        for word in range(first, used):
            allowed[np.uint64(word)] = uncoloured[np.uint64(word)]
        for word in range(first, used):
            remaining = allowed[np.uint64(word)]
            while remaining:
                vertex = np.uint64(64 * word + lowest_bit(remaining))
                uncoloured[np.uint64(word)] ^= remaining & ~(remaining - bits.ONE)
                remaining &= (remaining - bits.ONE) & ~matrix[vertex, np.uint64(word)]
                for later in range(np.uint64(word + 1), np.uint64(used)):
                    allowed[later] &= ~matrix[vertex, later]
                count += 1
                if depth + colour > floor:
                    tree.branches[top, 0], tree.branches[top, 1] = vertex, colour
                    top += 1
    tree.tops[depth + 1] = top
    return count


@kernel
def _plant(matrix: BitMatrix, tree: _Tree, floor: int) -> None:
    tree.candidates[0, :] = 0
    for vertex in range(len(matrix)):
        tree.candidates[0, vertex >> 6] |= bits.bit(vertex)
    _colour(matrix, tree, 0, floor)


@kernel
def _branch(matrix: BitMatrix, tree: _Tree, depth: int, floor: int) -> tuple[int, int, int]:
    """Search until a clique beats the floor, the slice ends or the stack may overflow.

    Returns the depth (−1 at the end), that clique's size or 0, and the steps taken.
    """
    candidates, chosen, branches, tops, _ = tree
    words, steps = matrix.shape[1], 0
    while depth >= 0 and steps < _SLICE_STEPS and tops[depth + 1] + len(matrix) <= len(branches):
        top = tops[depth + 1] - 1
        if top < tops[depth] or depth + branches[top, 1] <= floor:
            depth -= 1
            continue
        tops[depth + 1] = top
        chosen[depth] = vertex = branches[top, 0]
        for word in range(0, words, WORDS):
            common = load(candidates, depth * words + word) & load(matrix, vertex * words + word)
            store(candidates, (depth + 1) * words + word, common)
        candidates[depth, vertex >> 6] ^= bits.bit(vertex)
        count = _colour(matrix, tree, depth + 1, floor)
        steps += (count + 4) * (words // WORDS)
        if count:
            depth += 1
        elif depth + 1 > floor:
            return depth, depth + 1, steps
    return depth, 0, steps
