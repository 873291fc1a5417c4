"""One solve, which can be watched, stopped and taken up again without losing its best answer."""

import importlib
import io
import math
import time
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planted.core.errors import InvalidInput
from planted.core.history import History, Trace, thinned
from planted.core.run import Alternatives, Answer, Run
from planted.core.scorer import whole_if_exact
from planted.core.spec import derive_seed
from planted.core.version import VERSION
from planted.instance import Instance
from planted.kernels.deadline import CANCELED, CUT_SHORT, Deadline, new_deadline
from planted.solving import Attempt, Interrupt, assess, default_seed
from planted.specs.metrics import Metrics
from planted.specs.requests import SolveSettings
from planted.specs.results import Alternative, SolveResult

# A solve that is cut off sooner starts afresh, and so gives the result of an undisturbed run.
LEAST_RESUMED_SECONDS = 10
_ALTERNATIVES_SHARE = 0.1  # of the time limit, which the solver leaves for finding `solutions`
_CONFIDENCE_DIGITS = 4  # more would only lengthen the reply
_TRACE_DIGITS = 6  # of its seconds


class Checkpoint(NamedTuple):
    """A solve's best answer so far, and the time that it has used."""

    answer: NDArray[Any]
    trace: Trace  # of the problem's own objective, which ends at the answer's
    seconds: float

    def pack(self) -> bytes:
        """Without the seconds, which change more often. This is part of the stored format."""
        packed = io.BytesIO()
        np.savez(packed, allow_pickle=False, answer=self.answer, trace=np.array(self.trace, float))
        return packed.getvalue()

    @classmethod
    def unpack(cls, packed: bytes, seconds: float) -> "Checkpoint":
        with np.load(io.BytesIO(packed), allow_pickle=False) as stored:
            trace = [(when, whole_if_exact(value)) for when, value in stored["trace"].tolist()]
            return cls(stored["answer"], trace, seconds)


def start_of(instance: Instance, settings: SolveSettings) -> NDArray[Any] | None:
    """The request's `start`. Raises `InvalidInput` if it is no answer to this instance."""
    if settings.start is None:
        return None
    try:
        start = instance.from_solution(settings.start)
    except InvalidInput as error:
        raise InvalidInput(f"start.{error}") from None
    if settings.start.labels is not None and not instance.answer_kind.is_by_name:
        start = start[_places_among(settings.start.labels, instance)]
    if instance.answer_kind.is_by_name and not instance.scorer.worth(start):
        raise InvalidInput(f"start: these vertices are no {instance.problem}")
    return start


def _places_among(labels: list[str], instance: Instance) -> list[int]:
    """Where each of the instance's variables stands among a start's labels."""
    place_of = {label: place for place, label in enumerate(labels)}
    names = instance.names(np.arange(instance.n))
    if len(labels) != instance.n or place_of.keys() != set(names):
        raise InvalidInput("start.labels: they are not the names of this instance's variables")
    return [place_of[name] for name in names]


class Solve:
    def __init__(
        self, instance: Instance, settings: SolveSettings, earlier: Checkpoint | None = None
    ) -> None:
        """`earlier` is where an interrupted run of this same solve had come to."""
        told = instance.model.told if instance.model else {}
        self._options = settings.check(instance.problem, instance.n, told, instance.arities)
        self._instance = instance
        self._scorer = instance.scorer
        self._settings = settings
        self._seed = default_seed(instance) if settings.seed is None else settings.seed
        self._history: History | None = None
        self._began = math.nan

        # What the search starts from, and what the result must be no worse than.
        self._start: Checkpoint | None = None
        if earlier and earlier.seconds >= LEAST_RESUMED_SECONDS:
            self._start = earlier
        elif (start := start_of(instance, settings)) is not None:
            self._start = Checkpoint(start, [(0.0, self._scorer.worth(start))], 0.0)
        self._floor = earlier or self._start
        self._used = self._start.seconds if self._start else 0.0

    def run(self, interrupt: Interrupt) -> SolveResult:
        settings = self._settings
        scorer = self._scorer
        definition = self._instance.definition
        solve = definition.solver(settings.solver).load().solve
        count = settings.solutions or 1
        seeks_more = bool(settings.solutions and definition.alternatives)
        time_left = max(settings.time_limit - self._used, 0)
        if seeks_more:
            importlib.import_module(str(definition.alternatives))

        self._began = time.perf_counter()
        deadline = interrupt.deadline(time_left * (1 - _ALTERNATIVES_SHARE * seeks_more))
        objective = scorer.objective()
        self._history = History(objective, count)
        run = Run(
            objective,
            seed=derive_seed(self._seed, self._used) if self._used else self._seed,
            deadline=deadline,
            target=None if settings.target is None else scorer.solver_target(settings.target),
            threads=settings.threads,
            time_limit=time_left,
            start=self._start.answer if self._start else None,
            observer=self._history,
        )
        found = self._no_worse(solve(scorer.solver_data(), self._options, run))
        if not seeks_more:
            return self._result(found, self._seconds(), deadline)

        run.deadline = interrupt.deadline(settings.time_limit - self._seconds())
        met = [self._instance.answer_kind.from_solver(found.values), *self._history.others]
        finder = importlib.import_module(str(definition.alternatives))
        answers, is_complete = finder.find(scorer.solver_data(), met, count, run)
        answers = sorted(answers, key=lambda answer: -self._merit(answer))[:count]
        if answers and self._merit(answers[0]) > self._merit(met[0]):
            found = Answer(answers[0])
        found = replace(found, optimal=found.optimal or bool(is_complete))
        result = self._result(found, self._seconds(), deadline, Alternatives(answers, is_complete))
        is_canceled = run.deadline[CANCELED] and run.deadline[CUT_SHORT]  # however good it is
        return result.model_copy(update={"stopped": "canceled"}) if is_canceled else result

    def checkpoint(self) -> Checkpoint | None:
        """Another thread may ask for it while the solve runs."""
        if self._history is None or (best := self._history.best) is None:
            return self._floor and self._floor._replace(seconds=self._seconds())
        answer = self._instance.answer_kind.from_solver(self._no_worse(Answer(best)).values)
        seconds = self._seconds()
        return Checkpoint(answer, self._trace(self._scorer.worth(answer), seconds), seconds)

    def as_canceled(self, earlier: Checkpoint) -> SolveResult:
        """The result that a checkpoint stands for, with no more search."""
        deadline = new_deadline(0)
        deadline[CANCELED] = deadline[CUT_SHORT] = 1
        result = self._result(Answer(earlier.answer), earlier.seconds, deadline)
        return result.model_copy(update={"trace": earlier.trace, "stopped": "canceled"})

    def _seconds(self) -> float:
        return self._used + (0 if math.isnan(self._began) else time.perf_counter() - self._began)

    def _merit(self, answer: NDArray[Any]) -> float:
        """More is better."""
        return self._instance.sense * self._scorer.worth(answer)

    def _no_worse(self, found: Answer) -> Answer:
        """Some solvers take no notice of a start."""
        answer = self._instance.answer_kind.from_solver(found.values)
        if self._floor and self._merit(self._floor.answer) > self._merit(answer):
            return Answer(self._floor.answer, found.optimal)
        return found

    def _trace(self, last: float, seconds: float) -> Trace:
        """It improves at each step, and ends at `last`, which is worked out from the answer."""
        sense = self._instance.sense
        steps = [
            (
                round(self._used + when, _TRACE_DIGITS),
                whole_if_exact(float(self._scorer.user_value(value))),
            )
            for when, value in (self._history.trace if self._history else [])
        ]
        trace: Trace = []
        for when, value in [*(self._start.trace if self._start else []), *steps]:
            if sense * (value - last) >= 0 or math.isclose(value, last):
                seconds = when
                break
            if not trace or sense * (value - trace[-1][1]) > 0:
                trace.append((when, value))
        return thinned([*trace, (round(seconds, _TRACE_DIGITS), last)])

    def _result(
        self,
        found: Answer,
        seconds: float,
        deadline: Deadline,
        alternatives: Alternatives | None = None,
    ) -> SolveResult:
        instance = self._instance
        done = assess(instance, found, seconds, self._settings.target, deadline)
        if self._settings.solutions and alternatives is None:
            alternatives = Alternatives([done.answer])
        solutions = alternatives and [
            Alternative(**instance.answer_fields(answer), objective=self._scorer.worth(answer))
            for answer in alternatives.answers
        ]
        return SolveResult(
            **instance.answer_fields(done.answer),
            solver=self._settings.solver,
            stopped=done.stopped,
            seed=self._seed,
            labels=None if instance.answer_kind.is_by_name else instance.labels,
            confidence=_rounded_confidence(done),
            metrics=Metrics(**done.metrics),
            trace=self._trace(done.metrics[instance.definition.objective], seconds),
            solutions=solutions,
            complete=alternatives.is_complete if alternatives else None,
            version=VERSION,
            request=self._as_recorded(),
        )

    def _as_recorded(self) -> dict[str, Any]:
        fields = set(SolveSettings.model_fields)
        request = self._settings.model_dump(include=fields, exclude_none=True)
        if model := self._instance.model:
            request["model"] = model.model_dump(exclude_none=True)
        return request


def _rounded_confidence(done: Attempt) -> list[float] | None:
    if done.confidence is None:
        return None
    return list(done.confidence.astype(float).round(_CONFIDENCE_DIGITS).tolist())


def solve_instance(
    instance: Instance, settings: SolveSettings, interrupt: Interrupt
) -> SolveResult:
    return Solve(instance, settings).run(interrupt)
