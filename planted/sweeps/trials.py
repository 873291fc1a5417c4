"""Running trials and scoring them, for workers, for claims and for a local sweep alike."""

import math
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from planted import scoring
from planted.core.errors import InvalidInput
from planted.external import output
from planted.external.runner import Runner
from planted.formats import write_instance
from planted.instance import Instance, TrialInstance, draw
from planted.solving import Interrupt, attempt
from planted.specs.claims import ClaimAnswer, latest_seconds
from planted.specs.results import InstanceInfo
from planted.sweeps import tally
from planted.sweeps.plan import Plan, Stage
from planted.sweeps.setups import Trial
from planted.sweeps.totals import Batch, Mishap

Row = list[float]

_REASON_CHARACTERS = 300


class Trials:
    def __init__(
        self, plan: Plan, load: Callable[[str], Instance], runners: Mapping[int, Runner] = {}
    ) -> None:
        """`load` gives a file by its id. An external solver runs here only if it has a runner."""
        self._plan = plan
        self._load = load
        self._runners = runners
        self._solvers = sorted([*plan.ours, *runners])
        self._time_limit = plan.request.time_limit
        self._is_shared = plan.rivals > 1 or bool(plan.files)

    def instance(self, trial: Trial) -> Instance:
        source = trial.source
        return self._load(source.id) if isinstance(source, InstanceInfo) else draw(source)

    def target(self, trial: Trial, instance: Callable[[], Instance]) -> float | None:
        """Its file's; or the planted energy, if reaching that is the aim and solvers are told."""
        plan = self._plan
        if plan.rule.at_most == "planted" and plan.request.tell and trial.setup.target is None:
            drawn = instance()
            return None if drawn.hidden is None else drawn.scorer.worth(drawn.hidden)
        return trial.setup.target

    def run(self, stage: Stage, units: range, seconds: float, interrupt: Interrupt) -> Batch:
        """The first of these units: at least one, and then as many as the time allows."""
        rows: list[Row] = []
        mishaps: list[Mishap] = []
        done = 0
        deadline = time.monotonic() + seconds
        for unit in units:
            trial = self._plan.trial(stage, unit)
            try:
                outcomes = self._run_unit(trial, interrupt)
            except Exception as error:
                error.add_note(f"in {trial.describe()}")
                raise
            if interrupt.is_set:
                break
            done += 1
            for solver, (row, reason) in outcomes.items():
                rows.append(row)
                if reason is not None:
                    mishaps.append(Mishap(unit, solver, trial.point, trial.value, reason))
            if time.monotonic() > deadline:
                break
        table = np.array(rows, float).reshape(-1, tally.row_width(self._plan.metrics))
        return Batch(done, table, mishaps)

    def _run_unit(self, trial: Trial, interrupt: Interrupt) -> dict[int, tuple[Row, str | None]]:
        instance = self.instance(trial)
        return {
            solver: self._run_external(trial, solver, instance, interrupt)
            if solver in self._runners
            else (self._run_ours(trial, solver, instance, interrupt), None)
            for solver in self._solvers
            if trial.solver in (None, solver) and not interrupt.is_set
        }

    def _run_ours(self, trial: Trial, solver: int, instance: Instance, interrupt: Interrupt) -> Row:
        done = attempt(
            instance,
            *trial.setup.solvers[solver],
            seed=trial.solver_seed,
            time_limit=self._time_limit,
            interrupt=interrupt,
            target=self.target(trial, lambda: instance),
            is_shared=self._is_shared,
        )
        metrics = done.metrics | self._verdicts(trial, instance, done.metrics)
        return self._row(trial, solver, done.stopped == "time_limit", metrics | {tally.ERROR: 0})

    def _run_external(
        self, trial: Trial, solver: int, instance: Instance, interrupt: Interrupt
    ) -> tuple[Row, str | None]:
        runner = self._runners[solver]
        briefing = trial.briefing(self._time_limit, self.target(trial, lambda: instance))
        bare = TrialInstance.of(instance.data, briefing)
        given = write_instance(bare, runner.solver.format) if runner.solver.format else bare
        answer = runner.answer(given, briefing, lambda: interrupt.is_set)
        try:
            return self.judge(trial, solver, instance, answer)
        except InvalidInput as error:
            return self.judge(trial, solver, instance, output.unreadable(error, answer.seconds))

    def judge(
        self, trial: Trial, solver: int, instance: Instance, answer: ClaimAnswer
    ) -> tuple[Row, str | None]:
        """An external solver's row, and the reason if it has given no answer that counts.

        Raises `InvalidInput` if the answer does not fit the instance.
        """
        reason = answer.error
        if reason is None and (answer.seconds or 0) > latest_seconds(self._time_limit):
            reason = f"it answered after {answer.seconds:.3g} s, which is past the time limit"
        metrics: dict[str, Any] = {"success": False} if self._can_succeed(trial) else {}
        if reason is None:
            numbered = Instance(instance.problem, instance.data)
            metrics = scoring.measure(instance, numbered.from_solution(answer))
            metrics |= self._verdicts(trial, instance, metrics | {"seconds": answer.seconds})
        if answer.seconds is not None:
            metrics["seconds"] = answer.seconds
        metrics[tally.ERROR] = answer.is_error(self._time_limit)
        row = self._row(trial, solver, answer.is_timeout(self._time_limit), metrics)
        return row, reason and reason[:_REASON_CHARACTERS]

    def _can_succeed(self, trial: Trial) -> bool:
        rule = self._plan.rule
        if rule.needs_target:
            return trial.setup.target is not None
        return trial.setup.has_truth or not rule.needs_truth

    def _verdicts(
        self, trial: Trial, instance: Instance, metrics: dict[str, Any]
    ) -> dict[str, float]:
        """What the job itself makes of an answer's metrics."""
        rule = self._plan.rule
        success = math.nan
        if rule.needs_target and trial.setup.target is not None:
            success = instance.scorer.reaches(metrics, trial.setup.target)
        elif self._can_succeed(trial):
            success = rule.holds(metrics, trial.setup.planted_size)
        is_feasible = instance.scorer.is_feasible(metrics)
        objective = metrics[self._plan.problem.objective] if is_feasible else 0
        return {"success": success, tally.OBJECTIVE: objective}

    def _row(self, trial: Trial, solver: int, is_timeout: bool, metrics: dict[str, Any]) -> Row:
        values = [metrics.get(name, math.nan) for name in self._plan.metrics]
        return [trial.point, solver, trial.value, trial.seed, is_timeout, *values]
