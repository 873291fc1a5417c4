"""All that a job's result is made from. It adds up from batches of trials, in any order."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from planted.kernels.arrays import Doubles
from planted.sweeps import tally
from planted.sweeps.plan import Plan

KEPT_MISHAPS = 5  # for each solver: those of its first units


class Mishap(NamedTuple):
    """Why an external solver gave no answer in a trial."""

    unit: int
    solver: int
    point: int
    value: float
    reason: str


class Batch(NamedTuple):
    """The trials of consecutive units."""

    units: int
    rows: Doubles
    mishaps: list[Mishap]

    def shifted(self, first: int) -> "Batch":
        """With its units counted through all stages, where its own stage starts at `first`."""
        return self._replace(
            mishaps=[each._replace(unit=first + each.unit) for each in self.mishaps]
        )


@dataclass
class Totals:
    tallies: tally.Tallies = field(default_factory=dict)
    bests: dict[tally.Cell, float] = field(default_factory=dict)  # times the problem's sense
    mishaps: list[Mishap] = field(default_factory=list)

    def add(self, plan: Plan, batch: Batch) -> None:
        """Of units that all solvers have run."""
        tally.merge(self.tallies, tally.count(batch.rows, plan.rivals, plan.metrics))
        for cell, best in bests_of(plan, batch.rows).items():
            self.bests[cell] = max(best, self.bests.get(cell, best))
        mishaps = sorted(self.mishaps + batch.mishaps)
        self.mishaps = [
            mishap
            for solver in plan.request.externals.values()
            for mishap in [each for each in mishaps if each.solver == solver][:KEPT_MISHAPS]
        ]


def bests_of(plan: Plan, rows: Doubles) -> dict[tally.Cell, float]:
    """The greatest objective in each cell, times the problem's sense. Only files have one."""
    if tally.OBJECTIVE not in plan.metrics:
        return {}
    worths = plan.sense * rows[:, tally.FIRST_METRIC + plan.metrics.index(tally.OBJECTIVE)]
    order = np.argsort(worths)[: np.count_nonzero(~np.isnan(worths))]
    ascending = zip(rows[order, : tally.SEED].tolist(), worths[order].tolist(), strict=True)
    return {(int(point), int(solver), value): worth for (point, solver, value), worth in ascending}
