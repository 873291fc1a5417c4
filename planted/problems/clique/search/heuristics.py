"""Heuristic searches of a dense graph, which prove nothing but reach far.

The main one works like this:

1. Message passing ranks the vertices by how likely each is to be in a hidden clique.
2. Each vertex in turn, likeliest first, is taken as a *seed*: it is assumed to be a member.
3. The seed's neighbours are ranked anew, and the top of that ranking is kept.
4. Tabu search looks for a clique among those, with a bias towards the top.

Inside the neighbourhood of one of its members, a hidden clique is nearly as large and the graph is
a fraction of the size. So one right seed makes a hard instance easy.
"""

import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from planted.core.run import Offered, Run, kernel_seed
from planted.core.stopping import Search
from planted.data.graph import DenseGraph, Graph, PackedPart
from planted.kernels import bits
from planted.kernels.arrays import Int32s
from planted.methods.turns import ThreadSlot
from planted.problems.clique.search import maximal, tabu
from planted.problems.clique.search.message_passing import log_odds
from planted.problems.clique.search.tabu import TabuSettings
from planted.problems.clique.significance import largest_chance_clique

# The size that is sought, where none is told: this many more than chance would give.
_MARGIN_OVER_CHANCE = 4
_LEAST_DENSITY = 1e-6  # p and 1 − p are divided by

# The seeded search. Chosen on the planted cliques of benchmarks/reach.py.
_RANKING_ROUNDS = 3
_QUICK_RANKING_ROUNDS = 2  # which serve a neighbourhood of fewer vertices than this:
_SMALL_NEIGHBOURHOOD = 3000
_SEED_DIVISOR = 4  # seeds come from the top quarter of the ranking
_MOST_DOUBLINGS = 4  # of the steps for each seed, one for each pass over the seeds
# Up to 1200 neighbours are all kept. A ranking of more is surer, so only the top (1200/size)^0.45
# of it is searched.
_WHOLE_NEIGHBOURHOOD = 1200
_KEPT_EXPONENT = 0.45
_STEPS_PER_NEIGHBOUR = 7
_LEAST_STEPS = 8000
_MOST_STEPS = 100_000
_STEPS_PER_WALK = 4000  # after which a walk starts afresh
_LARGEST_SET = 31  # whose counts fit five bits; a larger hidden clique is found from a part of it
_LEAST_OUTSIDERS = 10  # for a walk to swap with
_SEEDED_WALK = TabuSettings(out_tenure=10, in_tenure=5, age_per_conflict=200, rank_bias=80)
_VERTICES_PER_EXTRA_BIAS = 16

# The other searches. Chosen on the DIMACS graphs.
_PLAIN_STEP_GROWTH = 1000  # from one walk to the next
_MOST_PLAIN_STEPS = 40_000
_OUT_TENURES = (2, 12)  # each walk draws its own, since no one pair suits every graph
_IN_TENURES = (1, 5)
_AGE_ONLY_BREAKS_TIES = 1 << 16
_SECOND_SEEDS = 40  # for each unlikely first seed
_LEAST_KEPT_SHARE = 0.6  # of their common neighbours
_TWO_SEED_STEPS = 2000

# Costs, measured on one AVX-512 core.
_OFFER_SECONDS = 1e-5
_RANKING_SECONDS = 1e-4
_INDUCING_SECONDS_PER_ENTRY = 3e-11
_SLICE_SECONDS = 0.05


class Heuristics:
    """`vertices` gives each vertex's number in the graph that `run` is about."""

    def __init__(self, graph: Graph, vertices: Int32s, goal: int | None, run: Run) -> None:
        self._graph = DenseGraph(graph.bits)
        self._vertices = vertices
        self._goal = goal
        self._run = run
        self._p = min(max(graph.density, _LEAST_DENSITY), 1 - _LEAST_DENSITY)

    def greedy(self) -> Search:
        """The top of the ranking, which is the whole answer to an easy instance."""
        for count in (self._wanted_size, 2 * self._wanted_size):
            self._offer(self._ranking[:count])
            yield _OFFER_SECONDS

    def plain(self, thread: ThreadSlot) -> Search:
        """Unbiased walks over the whole graph, for a clique one larger than the best."""
        matrix = self._graph.bits
        rng = thread.rng
        for turn in itertools.count(1):
            size = len(self._run.best) + 1
            if size + 2 > self._graph.n:
                return
            affordable = int(_SLICE_SECONDS / tabu.walk_seconds(matrix, size, 1))
            steps = min(_PLAIN_STEP_GROWTH * turn, _MOST_PLAIN_STEPS, affordable)
            settings = TabuSettings(
                out_tenure=int(rng.integers(*_OUT_TENURES)),
                in_tenure=int(rng.integers(*_IN_TENURES)),
                age_per_conflict=_AGE_ONLY_BREAKS_TIES,
                rank_bias=0,
            )
            self._offer(tabu.walk(matrix, size, steps, settings, kernel_seed(rng)))
            yield tabu.walk_seconds(matrix, size, steps + size)

    def from_likely_seeds(self, thread: ThreadSlot) -> Search:
        """The main search: once with no seed, and then with each seed in turn."""
        neighbours = self._graph.n * self._p
        rounds = _QUICK_RANKING_ROUNDS if neighbours < _SMALL_NEIGHBOURHOOD else _RANKING_ROUNDS
        kept_share = min(1.0, (_WHOLE_NEIGHBOURHOOD / neighbours) ** _KEPT_EXPONENT)
        steps = int(min(max(_STEPS_PER_NEIGHBOUR * neighbours, _LEAST_STEPS), _MOST_STEPS))
        yield from self._walks([], _top(self._ranking, kept_share), steps, thread.rng)
        for seed, effort in _seeds(self._ranking, thread):
            ranked = _top(self._common_neighbours([seed], rounds), kept_share)
            yield from self._walks([seed], ranked, steps * effort, thread.rng)

    def from_unlikely_seeds(self, thread: ThreadSlot) -> Search:
        """The same with every ranking reversed, and two seeds at a time.

        This finds cliques that are camouflaged by low degrees, as in Brockington and Culberson's
        graphs.
        """
        for first, effort in _seeds(self._ranking[::-1], thread):
            yield _RANKING_SECONDS
            seconds = self._common_neighbours([first], _RANKING_ROUNDS)[::-1]
            for second in seconds[:_SECOND_SEEDS].tolist():
                seeds = [first, second]
                ranked = self._common_neighbours(seeds, _RANKING_ROUNDS)[::-1]
                ranked = _top(ranked, thread.rng.uniform(_LEAST_KEPT_SHARE, 1))
                yield from self._walks(seeds, ranked, _TWO_SEED_STEPS * effort, thread.rng)

    def _walks(
        self, seeds: list[int], ranked: Int32s, steps: int, rng: np.random.Generator
    ) -> Search:
        """Search among `ranked`, the likeliest first, which are all neighbours of the seeds."""
        size = min(self._wanted_size - len(seeds), _LARGEST_SET, len(ranked) - _LEAST_OUTSIDERS)
        if len(seeds) > 1:  # a camouflaged clique is met sooner by its parts
            size = min(size, self._chance_size - len(seeds))
        if size < 2:
            self._offer(ranked, seeds)
            yield 2 * _OFFER_SECONDS
            return
        matrix = bits.induce(self._graph.bits, ranked)
        rank_bias = _SEEDED_WALK.rank_bias + len(ranked) // _VERTICES_PER_EXTRA_BIAS
        settings = _SEEDED_WALK._replace(rank_bias=rank_bias)
        yield _RANKING_SECONDS + _INDUCING_SECONDS_PER_ENTRY * self._graph.n * len(ranked)
        walk_steps = min(steps, _STEPS_PER_WALK)
        for _ in range(steps // walk_steps):
            found = tabu.walk(matrix, size, walk_steps, settings, kernel_seed(rng))
            offered = self._offer(ranked[maximal.peel(matrix, found)], seeds)
            yield tabu.walk_seconds(matrix, size, walk_steps)
            if offered is Offered.ARRIVED:  # one seed is one start
                return

    def _offer(self, dense_set: Int32s, seeds: Sequence[int] = ()) -> Offered:
        """Offer the maximal clique that a dense set and its seeds lead to.

        Only a search from one of the clique's own members is a fresh start. Any other is drawn
        to whichever hidden clique has the higher degrees, and would hardly ever meet a rival.
        """
        clique = maximal.complete(self._graph.bits, np.append(dense_set, seeds).astype(np.int32))
        is_fresh = bool(seeds) and seeds[0] in clique
        return self._run.offer(self._vertices[clique], fresh_starts=is_fresh)

    @cached_property
    def _chance_size(self) -> int:
        return largest_chance_clique(self._graph.n, self._p)

    @property
    def _wanted_size(self) -> int:
        return max(self._goal or self._chance_size + _MARGIN_OVER_CHANCE, len(self._run.best) + 1)

    @cached_property
    def _ranking(self) -> Int32s:
        """All vertices, likeliest first."""
        return self._rank(self._graph, _RANKING_ROUNDS)

    def _rank(self, graph: Graph | PackedPart, rounds: int) -> Int32s:
        scores = log_odds(graph, min(self._wanted_size, graph.n), self._p, rounds, self._run)
        return np.argsort(-scores).astype(np.int32)

    def _common_neighbours(self, seeds: list[int], rounds: int) -> Int32s:
        """Likeliest first."""
        common = bits.members(np.bitwise_and.reduce(self._graph.bits[seeds]))
        part = PackedPart(self._graph.bits, common)
        return common[self._rank(part, rounds)] if len(common) else common


def _top(ranked: Int32s, share: float) -> Int32s:
    return np.ascontiguousarray(ranked[: int(share * len(ranked))])


def _seeds(ranking: Int32s, thread: ThreadSlot) -> Iterator[tuple[int, int]]:
    """This thread's share of the top of a ranking, over and over, each with its effort."""
    end = len(ranking) // _SEED_DIVISOR + thread.count
    own = ranking[thread.index : end : thread.count].tolist()
    for repeat in itertools.count() if own else ():
        for seed in own:
            yield seed, 2 ** min(repeat, _MOST_DOUBLINGS)
