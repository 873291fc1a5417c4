"""Heuristic searches of a dense graph, which prove nothing but reach far.

Inside the neighbourhood of one of its members, a hidden clique is nearly as large and the graph is
a fraction of the size. So vertices are tried as seeds, likeliest first, and each neighbourhood is
ranked anew and searched with a bias to the top of that ranking.
"""

import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from planted import chance
from planted.arrays import Int32s
from planted.graph import DenseGraph, Graph, PackedPart
from planted.kernels import bits
from planted.solvers.clique import tabu, tidy
from planted.solvers.clique.amp import log_odds
from planted.solvers.clique.best import Best
from planted.solvers.contract import Run, kernel_seed
from planted.solvers.race import Search, Seat

_WALK_STEPS = 4000
_MOST_WALKERS = 31  # a larger hidden clique is found from a part of it
_SECOND_SEEDS = 40


class Hunt:
    """`names` gives each vertex's number in the graph that `best` is about."""

    def __init__(self, graph: Graph, names: Int32s, goal: int | None, best: Best, run: Run) -> None:
        self._graph, self._names, self._goal = DenseGraph(graph.bits), names, goal
        self._best, self._run = best, run
        self._p = min(max(graph.density, 1e-6), 1 - 1e-6)

    @cached_property
    def _chance_size(self) -> int:
        return chance.largest_chance_clique(self._graph.n, self._p)

    @property
    def _wanted(self) -> int:
        """The size to aim at: the one asked for, or a little more than chance would give."""
        return max(self._goal or self._chance_size + 4, self._best.size + 1)

    @cached_property
    def _ranking(self) -> Int32s:
        return self._rank(self._graph, 3)

    def _rank(self, graph: Graph | PackedPart, rounds: int) -> Int32s:
        scores = log_odds(graph, min(self._wanted, graph.n), self._p, rounds, self._run)
        return np.argsort(-scores).astype(np.int32)

    def offer(self, vertices: Int32s, seeds: Sequence[int] = ()) -> bool:
        """Offer the maximal clique that a dense set and its seeds lead to. Returns whether that
        counts towards confirming the best.

        Only a search from one of the clique's own members is a fresh start. Any other is drawn
        to whichever hidden clique has the higher degrees, and would hardly ever meet a rival.
        """
        clique = tidy.complete(self._graph.bits, np.append(vertices, seeds).astype(np.int32))
        is_fresh = bool(seeds) and seeds[0] in clique
        return self._best.offer(self._names[clique], is_fresh=is_fresh)

    def greedy(self) -> Search:
        """The top of the ranking, which is the whole answer to an easy instance."""
        for count in (self._wanted, 2 * self._wanted):
            self.offer(self._ranking[:count])
            yield 1e-5

    def plain(self, seat: Seat) -> Search:
        """Walks over the whole graph, for a clique one larger than the best."""
        matrix, rng = self._graph.bits, seat.rng
        for turn in itertools.count():
            size = self._best.size + 1
            if size + 2 > self._graph.n:
                return
            steps = min(1000 * (turn + 1), 40_000, int(0.05 / tabu.walk_seconds(matrix, size, 1)))
            temper = tabu.Temper(int(rng.integers(2, 12)), int(rng.integers(1, 5)), 1 << 16, 0)
            self.offer(tabu.walk(matrix, size, steps, temper, kernel_seed(rng)))
            yield tabu.walk_seconds(matrix, size, steps + size)

    def _walks(self, seeds: list[int], ranked: Int32s, steps: int, seat: Seat) -> Search:
        """Search among `ranked`, the likeliest first, which are all neighbours of the seeds."""
        size = min(self._wanted - len(seeds), _MOST_WALKERS, len(ranked) - 10)
        if len(seeds) > 1:  # a camouflaged clique is met sooner by its parts
            size = min(size, self._chance_size - len(seeds))
        if size < 2:
            self.offer(ranked, seeds)
            yield 2e-5
            return
        matrix = bits.induce(self._graph.bits, ranked)
        temper = tabu.Temper(ban=10, stay=5, patience=200, favour=80 + len(ranked) // 16)
        yield 1e-4 + 3e-11 * self._graph.n * len(ranked)
        for _ in range(max(1, steps // _WALK_STEPS)):
            found = tabu.walk(matrix, size, min(steps, _WALK_STEPS), temper, kernel_seed(seat.rng))
            has_arrived = self.offer(ranked[tidy.peel(matrix, found)], seeds)
            yield tabu.walk_seconds(matrix, size, min(steps, _WALK_STEPS))
            if has_arrived:  # one seed is one start
                return

    def _neighbours(self, seeds: list[int], rounds: int) -> Int32s:
        """The seeds' common neighbours, likeliest first."""
        common = bits.members(np.bitwise_and.reduce(self._graph.bits[seeds]))
        part = PackedPart(self._graph.bits, common)
        return common[self._rank(part, rounds)] if len(common) else common

    def _seeds(self, ranking: Int32s, seat: Seat) -> Iterator[tuple[int, int]]:
        """This thread's share of the top of the ranking, over and over with more effort."""
        for lap in itertools.count():
            for seed in ranking[seat.index : len(ranking) // 4 + seat.count : seat.count].tolist():
                yield seed, 1 << min(lap, 4)
            if seat.index >= len(ranking):
                return

    def seeded(self, seat: Seat) -> Search:
        """The larger a neighbourhood, the more its ranking is worth and the longer its search."""
        size = self._graph.n * self._p
        rounds, kept = 2 if size < 3000 else 3, min(1.0, (1200 / size) ** 0.45)
        steps = int(min(max(7 * size, 8000), 100_000))
        yield from self._walks([], self._ranking[: int(kept * self._graph.n)], steps, seat)
        for seed, effort in self._seeds(self._ranking, seat):
            ranked = self._neighbours([seed], rounds)
            yield from self._walks([seed], ranked[: int(kept * len(ranked))], steps * effort, seat)

    def contrary(self, seat: Seat) -> Search:
        """For cliques camouflaged by low degrees, as in Brockington and Culberson's graphs: two
        seeds, each from the bottom of its ranking."""
        for first, effort in self._seeds(self._ranking[::-1], seat):
            yield 1e-4
            for second in self._neighbours([first], 3)[: -_SECOND_SEEDS - 1 : -1].tolist():
                ranked = self._neighbours([first, second], 3)[::-1]
                ranked = ranked[: int(seat.rng.uniform(0.6, 1) * len(ranked))].copy()
                yield from self._walks([first, second], ranked, 2000 * effort, seat)
