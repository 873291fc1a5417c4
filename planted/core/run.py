"""What every solver is given and must return.

A solver is `solve(data, options, run) -> Answer`. It sees the bare graph or system, never the
truth, a model's seed or a file's names. It takes all randomness from `run`, asks `run.expired()`
well within every second, and then returns its best so far. It never lets the clock steer it
otherwise, so one thread and one seed give one answer.

A solver that searches gives each answer that it meets to `run.offer`, goes on until
`run.is_over()`, and returns `run.answer()`.
"""

import enum
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planted.core.history import Observer
from planted.core.objective import Objective
from planted.core.stopping import Confirmation
from planted.kernels.arrays import Singles
from planted.kernels.deadline import Deadline, has_expired


@dataclass(frozen=True)
class Answer:
    values: NDArray[Any]  # in its problem's kind of answer
    optimal: bool = False  # only with a proof
    metrics: Mapping[str, float | bool] = field(default_factory=dict)
    confidence: Singles | None = None


class Alternatives(NamedTuple):
    answers: list[NDArray[Any]]  # distinct, in any order
    is_complete: bool | None = None  # whether every optimum is among them, where that is sought


class Offered(enum.IntEnum):
    """How an answer stood against the best so far."""

    WORSE = 0  # in some part, at least
    AS_GOOD = 1  # or better
    ARRIVED = 2  # and it counted in full towards confirming the best


class Run:
    """One solve's settings, and its best answer so far. All its threads share it."""

    def __init__(
        self,
        objective: Objective,
        *,
        seed: int,
        deadline: Deadline,
        target: float | None = None,
        threads: int = 1,
        time_limit: float = 10.0,
        start: NDArray[Any] | None = None,
        observer: Observer | None = None,
    ) -> None:
        self.seed = seed
        self.deadline = deadline
        self.target = target  # a value of the objective at which to stop
        self.threads = threads
        self.time_limit = time_limit  # for planning; only the deadline says when it is up

        self.is_warm = start is not None  # the best answer was given, and is worth searching near
        self.best = objective.first() if start is None else start
        self.value = objective.value(self.best)
        self.bound = objective.bound  # a solver that proves a tighter one sets it
        self.confirmation = Confirmation()
        self.metrics: dict[str, float | bool] = {}  # the solver's own, for `answer`
        self._objective = objective
        self._observer = observer
        self._lock = threading.Lock()

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def expired(self) -> bool:
        return has_expired(self.deadline)

    def for_part(self, objective: Objective, target: float | None, places: NDArray[Any]) -> "Run":
        """A run with the same seed and deadline, for the values at some places, which are solved
        by themselves. It starts from this one's best, and passes its own gains on to it."""
        start = self.best[places]
        part = Run(
            objective,
            seed=self.seed,
            deadline=self.deadline,
            target=target,
            threads=self.threads,
            time_limit=self.time_limit,
            start=start,
            observer=_Part(self, places, objective.value(start)),
        )
        part.is_warm = self.is_warm
        return part

    def offer(self, answer: NDArray[Any], *, fresh_starts: int = 0) -> Offered:
        """Keep whatever is better in this answer.

        `fresh_starts` is the number of independent searches that ended at it. They count towards
        confirming the best answer, as `planted.core.stopping` describes.
        """
        with self._lock:
            best, gained, lost, is_same = self._objective.compare(self.best, answer)
            if self._observer:
                self._observer.met(answer)
            if gained:
                self._adopt(best, self._objective.value(best))
                self.confirmation.improve()
            if lost:
                return Offered.WORSE
            if not fresh_starts or self.target is not None:
                return Offered.AS_GOOD
            if is_same and self._objective.is_significant(answer, self.value):
                self.confirmation.arrive(fresh_starts)
                return Offered.ARRIVED
            if self._objective.counts_ties:
                self.confirmation.tie(fresh_starts)
            return Offered.AS_GOOD

    def prove(self, optimum: NDArray[Any]) -> None:
        """Take an answer that is known to be optimal."""
        with self._lock:
            self._adopt(optimum, self._objective.value(optimum))
            self.bound = self.value

    def _adopt(self, answer: NDArray[Any], value: float) -> None:
        self.best = answer
        self.value = value
        if self._observer:
            self._observer.improved(answer, value)

    @property
    def is_optimal(self) -> bool:
        return self._has_reached(self.bound)

    def is_over(self) -> bool:
        """Whether the search may end before its deadline."""
        if self.is_optimal:
            return True
        return self.confirmation.holds if self.target is None else self._has_reached(self.target)

    def answer(self) -> Answer:
        return Answer(self.best, self.is_optimal, self.metrics)

    def _has_reached(self, goal: float) -> bool:
        return self._objective.sense * (self.value - goal) >= 0


def kernel_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**63))


class _Part:
    """Tells a run what happens in one of its parts."""

    def __init__(self, whole: Run, places: NDArray[Any], value: float) -> None:
        self._whole = whole
        self._places = places
        self._value = value

    def _within_whole(self, answer: NDArray[Any]) -> NDArray[Any]:
        whole = self._whole.best.copy()
        whole[self._places] = answer
        return whole

    def improved(self, answer: NDArray[Any], value: float) -> None:
        whole = self._whole
        with whole._lock:
            whole._adopt(self._within_whole(answer), whole.value - self._value + value)
        self._value = value

    def met(self, answer: NDArray[Any]) -> None:
        if self._whole._observer:
            self._whole._observer.met(self._within_whole(answer))
