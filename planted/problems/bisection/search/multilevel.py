"""The split of highest modularity that coarsening finds: a start that sees the graph whole.

1. Each vertex joins the neighbour that it is tied to most strongly for their degrees, and each
   cluster becomes one vertex of a coarser graph. This repeats until few are left.
2. The coarsest graph is split from several random starts.
3. The split is spread back, level by level, and refined at each (Fiduccia and Mattheyses, 1982).

For two sides, the highest modularity is the least cut + D²/8m, where D is the difference of the
sides' total degrees. On rings, grids and meshes this finds the narrow place, where belief
propagation from a random start leaves many domains.
"""

import heapq
from typing import NamedTuple

import numpy as np

from planted.core.run import Run
from planted.data.graph import Graph
from planted.data.system import XorSystem
from planted.kernels import sparse
from planted.kernels.arrays import Doubles, Int8s
from planted.kernels.compiler import helper, kernel
from planted.kernels.deadline import Deadline, has_expired
from planted.kernels.forest import strongest_links

# Chosen on the rings, grids and meshes of tests/library/test_communities.py.
_COARSEST = 40  # vertices
_COARSEST_STARTS = 12
_JITTER = 0.2  # on the strength of a tie, so that each try has its own clusters
_MOST_TRIES = 4
_EDGES_FOR_ALL_TRIES = 200_000
_MOST_PASSES = 8  # of refinement, at one level
_LEAST_PATIENCE = 100  # moves without a gain, after which a pass ends
_PATIENCE_SHARE = 0.02  # or this share of the vertices, so that a wall can cross a long corridor


class _Level(NamedTuple):
    ties: sparse.Adjacency
    volumes: Doubles  # the total degree of the vertices that each one stands for
    slack: float  # an imbalance that costs nothing, since a finer level can mend it


def best_split(graph: Graph, run: Run) -> Int8s:
    tries = min(max(_EDGES_FOR_ALL_TRIES // graph.m, 1), _MOST_TRIES)
    return min((_one_try(graph, run) for _ in range(tries)), key=lambda found: found[0])[1]


def _one_try(graph: Graph, run: Run) -> tuple[float, Int8s]:
    system = XorSystem.from_rows(graph.n, graph.edges, np.ones(graph.m))
    level = _Level(graph.adjacency, graph.degrees.astype(float), 0.0)
    finer = []
    while system.m and np.count_nonzero(system.degrees) > _COARSEST and not run.expired():
        pairs = system.rows(2)
        strengths = system.weights / (level.volumes[pairs[:, 0]] * level.volumes[pairs[:, 1]])
        strengths *= 1 + _JITTER * run.rng.random(system.m)
        size, numbers, _ = strongest_links(system.n, pairs, strengths.astype(np.float32))
        finer.append((level, numbers))
        system = XorSystem(size, system.starts, numbers[system.variables], system.weights).reduced
        ties = sparse.adjacency(size, system.rows(2), system.weights.astype(np.float32))
        volumes = np.bincount(numbers, level.volumes).astype(float)
        level = _Level(ties, volumes, float(volumes.max()))
    starts = _COARSEST_STARTS if system.n <= _COARSEST_STARTS * _COARSEST else 1
    splits = run.rng.choice(np.array([-1, 1], np.int8), (starts, system.n))
    costs = [_refine(level, sides, run.deadline) for sides in splits]
    cost = min(costs)
    sides = splits[np.argmin(costs)]
    for level, numbers in reversed(finer):
        sides = sides[numbers]
        cost = _refine(level, sides, run.deadline)
    return cost, sides


@helper
def _penalty(level: _Level, difference: float, total_volume: float) -> float:
    return max(abs(difference) - level.slack, 0.0) ** 2 / (4 * total_volume)


@kernel
def _cut_changes(level: _Level, sides: Int8s) -> tuple[Doubles, float]:
    """What moving each vertex would add to the cut, and the cut itself."""
    starts, neighbours, weights = level.ties
    changes = np.zeros(len(sides))
    twice_cut = 0.0
    for vertex in range(len(sides)):
        for slot in range(starts[vertex], starts[vertex + 1]):
            agreement = weights[slot] * sides[vertex] * sides[neighbours[slot]]
            changes[vertex] += agreement
            twice_cut += max(-agreement, 0)
    return changes, twice_cut / 2


@kernel
def _improve(level: _Level, sides: Int8s) -> tuple[float, bool]:
    """One pass: move the best vertex that has not moved, even at a loss, and keep the best split
    met. Returns its cost, and whether that is a gain.

    Each side has a heap of (change of the cut, −age, vertex), in which stale entries are skipped.
    The newest comes first among equals, so that a wall keeps going one way.
    """
    starts, neighbours, weights = level.ties
    n = len(sides)
    volumes = level.volumes
    changes, cut = _cut_changes(level, sides)
    total_volume = volumes.sum()
    difference = (volumes * sides).sum()
    heaps = ([(np.inf, 0, -1)], [(np.inf, 0, -1)])
    for vertex in range(n):
        has_tie_across = changes[vertex] < weights[starts[vertex] : starts[vertex + 1]].sum()
        if has_tie_across or (starts[vertex] == starts[vertex + 1] and volumes[vertex] > 0):
            heapq.heappush(heaps[int(sides[vertex] > 0)], (changes[vertex], 0, vertex))
    has_moved = np.zeros(n, np.bool_)
    moves = np.empty(n, np.int32)
    count = kept = 0
    least = cut + _penalty(level, difference, total_volume)
    while count - kept < max(_LEAST_PATIENCE, _PATIENCE_SHARE * n):
        chosen = -1
        cost = np.inf
        for heap in heaps:
            change, _, vertex = heap[0]
            while vertex >= 0 and (has_moved[vertex] or change != changes[vertex]):
                heapq.heappop(heap)
                change, _, vertex = heap[0]
            if vertex >= 0:
                after = difference - 2 * sides[vertex] * volumes[vertex]
                if cut + change + _penalty(level, after, total_volume) < cost:
                    chosen = vertex
                    cost = cut + change + _penalty(level, after, total_volume)
        if chosen < 0:
            break
        cut += changes[chosen]
        difference -= 2 * sides[chosen] * volumes[chosen]
        sides[chosen] = -sides[chosen]
        has_moved[chosen] = True
        moves[count] = chosen
        count += 1
        for slot in range(starts[chosen], starts[chosen + 1]):
            other = int(np.int64(neighbours[slot]))
            changes[other] += 2 * weights[slot] * sides[chosen] * sides[other]
            if not has_moved[other]:
                heapq.heappush(heaps[int(sides[other] > 0)], (changes[other], -count, other))
        if cost < least:
            least = cost
            kept = count
    for vertex in moves[kept:count]:
        sides[vertex] = -sides[vertex]
    return least, kept > 0


@kernel
def _refine(level: _Level, sides: Int8s, deadline: Deadline) -> float:
    """Improve the sides in place, and return their cost."""
    cost = np.inf
    for _ in range(_MOST_PASSES):
        if has_expired(deadline):
            break
        cost, has_gained = _improve(level, sides)
        if not has_gained:
            break
    return cost
