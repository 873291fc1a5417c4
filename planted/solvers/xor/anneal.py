"""Simulated annealing with a schedule that sets itself.

The temperature falls linearly from 0.66 to 0.08 of a typical local field. Where weights differ
widely it goes on down to suit the light ones, and geometrically. Each run is longer than the last,
until many runs end at the same best value.
"""

import math
from collections.abc import Iterator

import numpy as np

from planted.solvers.contract import Answer, Run
from planted.solvers.couplings import Couplings, couplings_of_system
from planted.solvers.race import Search, race
from planted.solvers.xor.best import Best
from planted.solvers.xor.replicas import LaneReplicas, SingleReplica, field_scales
from planted.specs.options import AnnealOptions
from planted.system import XorSystem

_HOT, _COLD = 0.66, 0.08
_WIDEST_LINEAR = 50
_FIRST_SWEEPS, _GROWTH = 120, 1.5
_SLICE_SECONDS = 0.01
_MOST_LANE_ROWS = 50_000  # past this the lanes fall out of the cache
_AGREEING_REPLICAS, _AGREEING_RUNS = 24, 4


def solve(system: XorSystem, options: AnnealOptions, run: Run) -> Answer:
    best, couplings = Best(system, run), couplings_of_system(system)
    race(
        run,
        lambda seat: [(1, Annealer(couplings, best, seat.rng).explore(options.sweeps))],
        best.is_over,
    )
    return best.answer()


def _lengths(sweeps: int) -> Iterator[int]:
    while True:
        yield sweeps
        sweeps = min(int(sweeps * _GROWTH), 10**9)


class Annealer:
    def __init__(self, couplings: Couplings, best: Best, rng: np.random.Generator) -> None:
        rows = couplings.n + len(couplings.long_starts)
        kind = LaneReplicas if rows <= _MOST_LANE_ROWS else SingleReplica
        self._replicas, self._best = kind(couplings, rng), best
        self._reached, self._agreeing = math.inf, 0  # by the last run, and by how many replicas
        self._couplings, (self._field, self._light_field) = couplings, field_scales(couplings)
        self._sweep_seconds = (couplings.entries + 4 * couplings.n) * kind.seconds_per_entry

    def _cool(self, hot: float, sweeps: int) -> Search:
        """One run, whose best replica is offered. Out of time, it is quenched where it stands."""
        cold = min(_COLD * self._light_field, hot / 3)
        stride = max(1, int(_SLICE_SECONDS / self._sweep_seconds))
        for first in range(0, sweeps, stride):
            steps = np.arange(first, min(first + stride, sweeps))
            if hot < _WIDEST_LINEAR * cold:
                self._replicas.sweep(hot + (cold - hot) / sweeps * steps)
            else:
                self._replicas.sweep(hot * (cold / hot) ** (steps / sweeps))
            if self._best.run.expired() or steps[-1] == sweeps - 1:
                break
            yield len(steps) * self._sweep_seconds
        self._replicas.sweep(np.zeros(2))
        assignment, self._agreeing = self._replicas.best()
        self._reached = self._best.offer(assignment)

    def explore(self, sweeps: int | None = None) -> Search:
        """Runs from random starts."""
        record, replicas, runs = math.inf, 0, 0
        for length in _lengths(_FIRST_SWEEPS):
            self._replicas.restart(None)
            yield from self._cool(_HOT * self._field, sweeps or length)
            if self._reached < record:
                record, replicas, runs = self._reached, 0, 0
            if self._reached <= record:
                replicas, runs = replicas + self._agreeing, runs + 1
            enough = min(_AGREEING_REPLICAS, _AGREEING_RUNS * self._replicas.count)
            if record <= self._best.unsatisfied and replicas >= enough and runs >= _AGREEING_RUNS:
                self._best.settled = True
            yield min(_SLICE_SECONDS, length * self._sweep_seconds)

    def polish(self) -> Search:
        """Runs from the best answer, while they gain. They start at the temperature at which its
        errors would be typical noise (Nishimori's), so that it is not forgotten."""
        best, idle = self._best, 0
        weights = np.abs(np.concatenate(self._couplings.weights))
        typical_weight = float(weights.sum()) / max(int(np.count_nonzero(weights)), 1)
        for length in _lengths(48 if self._replicas.count > 1 else 8):
            before = best.unsatisfied
            noise = min(max(before / best.system.total_weight, 0.03), 0.49)
            hot = min(typical_weight / math.atanh(1 - 2 * noise), 0.6 * self._field)
            self._replicas.restart(best.assignment)
            yield from self._cool(hot, length)
            idle = idle + 1 if before - best.unsatisfied <= 3e-4 * before else 0
            if idle == 3:
                return
            yield min(_SLICE_SECONDS, length * self._sweep_seconds)
