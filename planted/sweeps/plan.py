"""Which trials to run, and how to run one.

A job advances in stages. Each is decided from the tallies of whole earlier stages, so the trials
that a job runs never depend on who ran them or how fast. Within a stage, unit u is the
⌊u/S⌋-th instance of slot u mod S, so all points fill evenly.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from planted.core.errors import InvalidInput
from planted.core.model import Model
from planted.core.problem import Problem, Solver
from planted.core.spec import Number, Spec, derive_seed
from planted.core.success import Success
from planted.core.theory import BaseTheory
from planted.instance import draw
from planted.problems import PROBLEMS
from planted.solving import Interrupt, attempt, default_seed
from planted.specs.models import WHOLE_PARAMETERS, parse_model
from planted.specs.sweeps import SweepRequest, ThresholdRequest
from planted.sweeps.crossing import Finding, ThresholdSearch
from planted.sweeps.statistics import wilson
from planted.sweeps.tally import NO_VALUE, SHARED_METRICS, Summary, Tallies, summarise

# A sweep that stops at a width looks at its intervals after this many trials, and then each time
# that they have grown by a third. So it has few stages, and overshoots by a third at most.
_FIRST_ROUNDS = 16
_GROWTH_DIVISOR = 3


class Slot(NamedTuple):
    point: int
    first_trial: int
    value: float = NO_VALUE
    solver: int | None = None  # None: all of them, on the same instances


class Stage(Spec):
    slots: list[Slot]
    rounds: int
    is_last: bool = False

    @property
    def units(self) -> int:
        return len(self.slots) * self.rounds


class _Setup(NamedTuple):
    model: Model
    fingerprint: int
    solvers: list[tuple[Solver, Spec]]


class Plan:
    def __init__(
        self, request: SweepRequest | ThresholdRequest, metrics: Sequence[str] | None = None
    ) -> None:
        """`metrics` names the columns of a stored job's rows. A new job takes its problem's."""
        self.request = request
        self.points = request.points()
        self.contenders = request.contenders
        self._setups: dict[tuple[int, float], _Setup] = {}
        self._stored_metrics = metrics

    @cached_property
    def problem(self) -> Problem:
        """It may be asked once `check` has passed."""
        return PROBLEMS[str(self.request.model["problem"])]

    @cached_property
    def metrics(self) -> Sequence[str]:
        return self._stored_metrics or (*SHARED_METRICS, *self.problem.tallied)

    @cached_property
    def rule(self) -> Success:
        return self.request.success or self.problem.success

    @cached_property
    def theory(self) -> BaseTheory:
        theory: BaseTheory = self.problem.load("theory").Theory()
        return theory

    @property
    def rivals(self) -> int:
        """The trials in one unit."""
        return len(self.contenders) if isinstance(self.request, SweepRequest) else 1

    def check(self) -> list[Model]:
        """Every model at the corners of the job. Raises `InvalidInput` at the first bad one."""
        request = self.request
        models = []
        ends = request.range if isinstance(request, ThresholdRequest) else (NO_VALUE,)
        for point in range(len(self.points)):
            for value in ends:
                try:
                    models.append(self._setup(point, value).model)
                except InvalidInput as error:
                    place = self.params(point, value)
                    raise type(error)(f"at {place}: {error}" if place else str(error)) from None
        if self.rule.metric not in self.metrics:
            raise InvalidInput(f"success.metric: choose from {', '.join(self.metrics)}")
        if (self.rule.is_clique or self.rule.at_least == "k") and "is_clique" not in self.metrics:
            raise InvalidInput("success: `is_clique` and `k` are only for cliques")
        if request.metric not in (known := ("rate", "time_to_solution", *self.metrics)):
            raise InvalidInput(f"metric: choose from {', '.join(known)}")
        return models

    def params(self, point: int, value: float = NO_VALUE) -> dict[str, Number]:
        if value == NO_VALUE or not isinstance(self.request, ThresholdRequest):
            return self.points[point]
        vary = self.request.vary
        return self.points[point] | {vary: round(value) if vary in WHOLE_PARAMETERS else value}

    def _setup(self, point: int, value: float) -> _Setup:
        if (point, value) not in self._setups:
            model = parse_model({**self.request.model, **self.params(point, value)})
            solvers = [self.problem.solver(each.solver) for each in self.contenders]
            prepared = [
                (solver, solver.prepare(each.options, model.told, model.arities))
                for solver, each in zip(solvers, self.contenders, strict=True)
            ]
            fingerprint = derive_seed(self.request.seed, model.fingerprint)
            self._setups[point, value] = _Setup(model, fingerprint, prepared)
        return self._setups[point, value]

    def model_of(self, stage: Stage, unit: int) -> Model:
        turn, place = divmod(unit, len(stage.slots))
        slot = stage.slots[place]
        setup = self._setup(slot.point, slot.value)
        seed = derive_seed(setup.fingerprint, slot.first_trial + turn)
        return setup.model.model_copy(update={"seed": seed})

    def run_unit(self, stage: Stage, unit: int, interrupt: Interrupt) -> list[list[float]]:
        """One instance, met by each of its solvers: a row for each, or none if interrupted."""
        slot = stage.slots[unit % len(stage.slots)]
        model = self.model_of(stage, unit)
        instance = draw(model)
        request = self.request
        rows = []
        for number, (solver, options) in enumerate(self._setup(slot.point, slot.value).solvers):
            if slot.solver not in (None, number):
                continue
            done = attempt(
                instance,
                solver,
                options,
                seed=default_seed(instance),
                time_limit=request.time_limit,
                interrupt=interrupt,
            )
            if interrupt.is_set:
                return []
            metrics = done.metrics
            metrics["success"] = self.rule.holds(metrics, model.told.get("k", 0))
            row = [slot.point, number, slot.value, model.seed or 0, done.stopped == "time_limit"]
            rows.append(row + [metrics.get(name, math.nan) for name in self.metrics])
        return rows

    def summary(
        self, tallies: Tallies, point: int, solver: int, value: float = NO_VALUE
    ) -> Summary:
        return summarise(tallies.get((point, solver, value)), self.metrics)

    def next_stage(self, tallies: Tallies) -> Stage | None:
        if isinstance(self.request, SweepRequest):
            return self._next_rounds(self.request, tallies)
        slots = [
            Slot(point, self.summary(tallies, point, solver, value).trials + trial, value, solver)
            for (point, solver), finding in self.findings(self.request, tallies).items()
            for value, trials in finding.wanted
            for trial in range(trials)
        ]
        return Stage(slots=slots, rounds=1) if slots else None

    def _next_rounds(self, request: SweepRequest, tallies: Tallies) -> Stage | None:
        slots = []
        for point in range(len(self.points)):
            summaries = [self.summary(tallies, point, solver) for solver in range(self.rivals)]
            intervals = (wilson(each.successes, each.trials) for each in summaries)
            if any(high - low > (request.width or 0) for low, high in intervals):
                slots.append(Slot(point, summaries[0].trials))
        done = max((slot.first_trial for slot in slots), default=request.trials)
        rounds = request.trials - done
        if request.width is not None:
            rounds = min(rounds, max(_FIRST_ROUNDS, done // _GROWTH_DIVISOR))
        is_last = done + rounds == request.trials
        return Stage(slots=slots, rounds=rounds, is_last=is_last) if rounds else None

    def findings(
        self, request: ThresholdRequest, tallies: Tallies
    ) -> dict[tuple[int, int], Finding]:
        search = ThresholdSearch(
            low=float(request.range[0]),
            high=float(request.range[1]),
            level=request.level,
            precision=request.precision,
            is_whole=request.vary in WHOLE_PARAMETERS,
            max_trials=request.max_trials,
        )
        counts: dict[tuple[int, int], dict[float, tuple[int, int]]] = defaultdict(dict)
        for point, solver, value in tallies:
            summary = self.summary(tallies, point, solver, value)
            counts[point, solver][value] = summary.successes, summary.trials
        return {
            (point, solver): search.examine(counts[point, solver])
            for point in range(len(self.points))
            for solver in range(len(self.contenders))
        }
