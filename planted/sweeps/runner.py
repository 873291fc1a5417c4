"""Running trials, for workers and for a sweep in this process alike."""

import time
from collections.abc import Iterator

import numpy as np

from planted.kernels.arrays import Doubles
from planted.solving import Interrupt
from planted.specs.results import SweepResult
from planted.sweeps import tally
from planted.sweeps.plan import Plan, Stage
from planted.sweeps.report import report

_REPORT_SECONDS = 0.2  # between updates of a progress bar


def run_units(
    plan: Plan, stage: Stage, units: range, seconds: float, interrupt: Interrupt
) -> Doubles:
    """The rows of the first of these units: at least one, and then as many as the time allows."""
    rows: list[list[float]] = []
    deadline = time.monotonic() + seconds
    for unit in units:
        try:
            rows += plan.run_unit(stage, unit, interrupt)
        except Exception as error:
            model = plan.model_of(stage, unit).model_dump_json(exclude_none=True)
            error.add_note(f"in the trial of {model}")
            raise
        if interrupt.is_set or time.monotonic() > deadline:
            break
    return np.array(rows, float).reshape(-1, tally.row_width(plan.metrics))


class LocalRun:
    """A sweep or threshold search in this process. Its result can be read at any time."""

    def __init__(self, plan: Plan) -> None:
        plan.check()
        self.plan = plan
        self.batches: list[Doubles] = []
        self._tallies: tally.Tallies = {}

    def steps(self, interrupt: Interrupt) -> Iterator[int]:
        """Run to the end, yielding the number of new trials a few times a second."""
        plan = self.plan
        while not interrupt.is_set and (stage := plan.next_stage(self._tallies)):
            done = 0
            while done < stage.units and not interrupt.is_set:
                rows = run_units(plan, stage, range(done, stage.units), _REPORT_SECONDS, interrupt)
                tally.merge(self._tallies, tally.count(rows, plan.rivals, plan.metrics))
                self.batches.append(rows)
                done += len(rows) // plan.rivals
                yield len(rows)

    def result(self) -> SweepResult:
        return report(self.plan, self._tallies)
