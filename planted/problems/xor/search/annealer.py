"""Simulated annealing with a schedule that sets itself.

Each run starts its replicas at random, cools them, and recombines the best of them. The next run
is longer, unless this one only matched the best answer. The temperature falls linearly; where
weights differ widely it goes further down to suit the light ones, and geometrically.
"""

import math
from collections.abc import Callable, Generator

import numpy as np

from planted.core.run import Offered, Run
from planted.core.stopping import Search
from planted.data.system import XorSystem
from planted.kernels.arrays import Doubles, Int8s
from planted.methods.couplings import Couplings
from planted.problems.xor.moves import descend, recombine
from planted.problems.xor.search.dense import is_dense
from planted.problems.xor.search.replicas import LaneReplicas, SingleReplica, field_scales

# The schedule, chosen on the Gset graphs. Temperatures are shares of a typical local field.
_HOT = 0.66
_COLD = 0.08
_LEAST_COOLING = 3  # hot over cold, however cool a run starts
_MOST_LINEAR_COOLING = 50  # past this a linear schedule would rush through the light weights
_FIRST_SWEEPS = 120
_GROWTH = 1.5
_MOST_SWEEPS = 10**9
_QUENCH_SWEEPS = 2

# Polishing, chosen on the planted systems of benchmarks/reach.py and benchmarks/stopping.py.
_FIRST_POLISH_SWEEPS = {LaneReplicas: 48, SingleReplica: 8}
_IDLE_POLISHES = 2  # runs in a row that gain nothing
_TRAILING_POLISHES = 4  # or that add nothing to the best answer
_NOISE_RANGE = (0.03, 0.49)  # outside it, Nishimori's temperature moves nothing or forgets all
_HOTTEST_POLISH = 0.6

# Costs, measured on one AVX-512 core.
_SLICE_SECONDS = 0.01
_MOST_LANE_ROWS = 50_000  # past this the lanes fall out of the cache
# Past this one replica with a full matrix gets further (on AVX2, with spin glasses of n ≤ 4,000).
_MOST_DENSE_LANE_ENTRIES = 1_000_000
_SWEEPS_PER_RECOMBINATION = 24  # which keeps recombining to about a tenth of a run
_GIANT_REGION = 1 / 8  # of the variables; replicas that differ so widely have nothing to exchange
_RUN_OVERHEAD_SECONDS = 1e-4

# Improves a fresh start and offers it, as `Annealer.polish` does.
Polish = Callable[[Int8s], Generator[float, None, bool]]
# Is shown each of a search's own answers, before it is mixed with the best.
Note = Callable[[Int8s], None]


def _longer(sweeps: int) -> int:
    return min(int(sweeps * _GROWTH), _MOST_SWEEPS)


def _temperatures(hot: float, cold: float, progress: Doubles) -> Doubles:
    if hot < _MOST_LINEAR_COOLING * cold:
        return hot + (cold - hot) * progress
    return np.asarray(hot * (cold / hot) ** progress)


class Annealer:
    """One search's replicas. It runs one anneal at a time, and offers its answers to `run`."""

    def __init__(
        self, system: XorSystem, couplings: Couplings, run: Run, rng: np.random.Generator
    ) -> None:
        rows = couplings.n + len(couplings.long_starts)
        is_large_and_dense = is_dense(couplings) and couplings.entries > _MOST_DENSE_LANE_ENTRIES
        kind = SingleReplica if is_large_and_dense or rows > _MOST_LANE_ROWS else LaneReplicas
        self._system = system
        self._couplings = couplings
        self._run = run
        self._replicas = kind(couplings, rng)
        self._field, self._light_field = field_scales(couplings)
        self._sweep_seconds = self._replicas.sweep_seconds
        self.first_polish_sweeps = _FIRST_POLISH_SWEEPS[kind]

    def explore(self, sweeps: int | None = None, note: Note = lambda _: None) -> Search:
        """Runs from random starts, without end."""
        length = sweeps or _FIRST_SWEEPS
        while True:
            assignment, replicas = yield from self._anneal(None, _HOT * self._field, length)
            note(assignment)
            before = self._run.best
            offered = self._run.offer(assignment, fresh_starts=replicas)
            is_match = offered >= Offered.AS_GOOD and self._run.best is before
            yield self.closing_seconds(length)
            if sweeps is None and not is_match:
                length = _longer(length)

    def refine(self) -> Search:
        """Ever longer runs from the best answer, without end."""
        length = self.first_polish_sweeps
        while True:
            self._run.offer((yield from self.reheat(self._run.best, length)))
            yield self.closing_seconds(length)
            length = _longer(length)

    def reheat(self, start: Int8s, sweeps: int) -> Generator[float, None, Int8s]:
        """One run from an answer, recombined with it; the very same array if nothing is gained.

        It starts at the temperature at which the answer's errors would be typical noise
        (Nishimori's), so that the answer is not forgotten.
        """
        system = self._system
        noise = np.clip(system.unsatisfied(start) / system.total_weight, *_NOISE_RANGE)
        hot = self._couplings.mean_weight() / math.atanh(1 - 2 * noise)
        found, _ = yield from self._anneal(start, min(hot, _HOTTEST_POLISH * self._field), sweeps)
        child, gained, _, _ = recombine(system, start, found)
        return child if gained else start

    def polish(self, start: Int8s) -> Generator[float, None, bool]:
        """Reheat a fresh start while that gains. Returns whether it ends as good as the best."""
        run = self._run
        assignment = start
        length = self.first_polish_sweeps
        idle = trailing = 0
        run.offer(assignment)
        while idle < _IDLE_POLISHES and trailing < _TRAILING_POLISHES:
            polished = yield from self.reheat(assignment, length)
            before = run.best
            if polished is not assignment:
                run.offer(polished)
            idle = idle + 1 if polished is assignment else 0
            trailing = trailing + 1 if run.best is before else 0
            assignment = polished
            yield self.closing_seconds(length)
            length = _longer(length)
        return run.offer(assignment, fresh_starts=1) >= Offered.AS_GOOD

    def _anneal(
        self, start: Int8s | None, hot: float, sweeps: int
    ) -> Generator[float, None, tuple[Int8s, int]]:
        """One run's answer, and how many replicas found one as good.

        Out of time, it is quenched where it stands. The caller pays for its last slice, so that
        the answer is never held back.
        """
        cold = min(_COLD * self._light_field, hot / _LEAST_COOLING)
        self._replicas.restart(start)
        for first in range(0, sweeps, self._slice_sweeps):
            steps = np.arange(first, min(first + self._slice_sweeps, sweeps))
            self._replicas.sweep(_temperatures(hot, cold, steps / sweeps))
            if self._run.expired() or steps[-1] == sweeps - 1:
                break
            yield len(steps) * self._sweep_seconds
        self._replicas.sweep(np.zeros(_QUENCH_SWEEPS))
        (leader, *others), ties = self._replicas.leaders(1 + sweeps // _SWEEPS_PER_RECOMBINATION)
        assignment = leader
        for other in others:
            assignment, gained, _, widest = recombine(self._system, assignment, other)
            if not gained and widest > _GIANT_REGION * self._system.n:
                break
        assignment = descend(self._system, assignment)
        return assignment, ties if np.array_equal(assignment, leader) else 1

    @property
    def _slice_sweeps(self) -> int:
        return max(1, int(_SLICE_SECONDS / self._sweep_seconds))

    def closing_seconds(self, sweeps: int) -> float:
        """The cost of a run's last slice."""
        last_slice = (sweeps - 1) % self._slice_sweeps + 1
        return (last_slice + _QUENCH_SWEEPS) * self._sweep_seconds + _RUN_OVERHEAD_SECONDS
