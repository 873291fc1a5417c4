"""Which trials to run.

A job advances in stages. Each is decided from the tallies of whole earlier stages, so the trials
that a job runs never depend on who ran them or how fast. Within a stage, unit u is the
⌊u/S⌋-th instance of slot u mod S, so all points fill evenly.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from planted.core.errors import InvalidInput
from planted.core.problem import Problem
from planted.core.spec import Number, Params, Spec
from planted.core.success import RESIDUAL, Success
from planted.core.theory import BaseTheory
from planted.problems import PROBLEMS
from planted.specs.models import OPTION, WHOLE_PARAMETERS
from planted.specs.results import InstanceInfo
from planted.specs.sweeps import Contender, SweepRequest, ThresholdRequest
from planted.sweeps.crossing import Finding, ThresholdSearch
from planted.sweeps.setups import Setup, Trial, file_setup, model_setup
from planted.sweeps.statistics import wilson
from planted.sweeps.tally import (
    ERROR,
    NO_VALUE,
    OBJECTIVE,
    SHARED_METRICS,
    Summary,
    Tallies,
    summarise,
)
from planted.targets import match_targets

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

    def part(self, solvers: Collection[int]) -> "Stage":
        """The units in which any of these solvers runs."""
        slots = [slot for slot in self.slots if solvers and slot.solver in (None, *solvers)]
        return self.model_copy(update={"slots": slots})


class Plan:
    def __init__(
        self,
        request: SweepRequest | ThresholdRequest,
        metrics: Sequence[str] | None = None,
        files: Sequence[InstanceInfo] = (),
    ) -> None:
        """`metrics` names the columns of a stored job's rows. A new job takes its problem's.
        `files` describes the request's `instances`."""
        self.request = request
        self.contenders = request.contenders
        self.files = {file.id: file for file in files}
        self.points = request.points()
        if files:
            places = [{"instance": file.id, "name": file.name or file.id} for file in files]
            self.points = [{**place, **options} for place in places for options in self.points]
        self._setups: dict[tuple[int, float], Setup] = {}
        self._stored_metrics = metrics

    @cached_property
    def problem(self) -> Problem:
        """It may be asked once `check` has passed."""
        problems = [file.problem for file in self.files.values()]
        return PROBLEMS[problems[0] if problems else str(self.request.model["problem"])]

    @cached_property
    def sense(self) -> int:
        """+1 if more of the objective is better."""
        return 1 if any(file.sense for file in self.files.values()) else self.problem.sense

    @cached_property
    def metrics(self) -> Sequence[str]:
        extras = [OBJECTIVE] * bool(self.files) + [ERROR] * bool(self.request.externals)
        return self._stored_metrics or (*SHARED_METRICS, *self.problem.tallied, *extras)

    @cached_property
    def targets(self) -> dict[str, Number]:
        """By id."""
        given = self.request.targets if isinstance(self.request, SweepRequest) else {}
        return match_targets(given, list(self.files.values()))

    @cached_property
    def rule(self) -> Success:
        """By default: reaching the target if instances have any, and else finding the truth."""
        has_truth = any(file.has_truth for file in self.files.values()) or not self.files
        needs_target = (self.targets or not has_truth) and not self.problem.why_no_target
        default = self.problem.target_rule(self.sense) if needs_target else self.problem.success
        return self.request.success or default

    @cached_property
    def theory(self) -> BaseTheory:
        theory: BaseTheory = BaseTheory() if self.files else self.problem.load("theory").Theory()
        return theory

    @cached_property
    def ours(self) -> tuple[int, ...]:
        """The places of the solvers that are not external."""
        solvers = enumerate(self.contenders)
        return tuple(place for place, each in solvers if isinstance(each, Contender))

    @property
    def rivals(self) -> int:
        """The trials in one unit."""
        return len(self.contenders) if isinstance(self.request, SweepRequest) else 1

    def check(self) -> list[Setup]:
        """Every setup at the corners of the job. Raises `InvalidInput` at the first bad one."""
        request = self.request
        if len(problems := {file.problem for file in self.files.values()}) > 1:
            raise InvalidInput(f"instances: they mix problems: {', '.join(sorted(problems))}")
        if len({file.sense for file in self.files.values()}) > 1:
            raise InvalidInput("instances: some have `sense=max`, and some do not")
        setups = []
        ends = request.range if isinstance(request, ThresholdRequest) else (NO_VALUE,)
        if self.targets and self.problem.why_no_target:
            raise InvalidInput(f"targets: {self.problem.why_no_target}")
        for point in range(len(self.points)):
            for value in ends:
                try:
                    setups.append(self.setup(point, value))
                except InvalidInput as error:
                    place = self.params(point, value)
                    raise type(error)(f"at {place}: {error}" if place else str(error)) from None
        self._check_rule()
        self._check_options()
        known = ("rate", "time_to_solution", *["gap"] * bool(self.files), *self.metrics)
        if request.metric not in known:
            raise InvalidInput(f"metric: choose from {', '.join(known)}")
        return setups

    def _check_rule(self) -> None:
        rule = self.rule
        if rule.metric not in self.metrics:
            raise InvalidInput(f"success.metric: choose from {', '.join(self.metrics)}")
        if (rule.is_clique or rule.at_least == "k") and "is_clique" not in self.metrics:
            raise InvalidInput("success: `is_clique` and `k` are only for cliques")
        if rule.at_most == "planted" and not (RESIDUAL in self.metrics and rule.metric == "energy"):
            raise InvalidInput("success: `planted` is only for the `energy` of an Ising model")
        is_search = isinstance(self.request, ThresholdRequest)
        if is_search and rule.needs_truth and not self.setup(0, self._any_value).has_truth:
            raise InvalidInput("success: nothing is planted in this model, so give another rule")
        if rule.needs_target and (
            not self.files or rule.model_dump() != self.problem.target_rule(self.sense).model_dump()
        ):
            usual = self.problem.target_rule(self.sense).model_dump_json(exclude_none=True)
            raise InvalidInput(f"success: `target` is only for `instances`, and only as {usual}")

    def _check_options(self) -> None:
        """An external solver may have any option."""
        if self.request.externals:
            return
        taken = {name for each in self.setup(0, self._any_value).varied_options for name in each}
        for name in self.params(0, self._any_value):
            if name.startswith(OPTION) and name.removeprefix(OPTION) not in taken:
                raise InvalidInput(f"{name}: no solver has this option, or each has fixed it")

    @property
    def _any_value(self) -> float:
        return self.request.range[0] if isinstance(self.request, ThresholdRequest) else NO_VALUE

    def params(self, point: int, value: float = NO_VALUE) -> Params:
        if value == NO_VALUE or not isinstance(self.request, ThresholdRequest):
            return self.points[point]
        vary = self.request.vary
        return self.points[point] | {vary: round(value) if vary in WHOLE_PARAMETERS else value}

    def setup(self, point: int, value: float = NO_VALUE) -> Setup:
        if (point, value) not in self._setups:
            params = self.params(point, value)
            if self.files:
                file = self.files[str(params["instance"])]
                setup = file_setup(self.request, params, file, self.targets.get(file.id))
            else:
                setup = model_setup(self.request, params)
            self._setups[point, value] = setup
        return self._setups[point, value]

    def trial(self, stage: Stage, unit: int) -> Trial:
        turn, place = divmod(unit, len(stage.slots))
        slot = stage.slots[place]
        setup = self.setup(slot.point, slot.value)
        return Trial(
            slot.point, slot.value, slot.solver, setup, setup.seed(slot.first_trial + turn)
        )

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
            intervals = (wilson(each.successes, each.judged) for each in summaries)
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
