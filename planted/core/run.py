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
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
    ) -> None:
        self.seed = seed
        self.deadline = deadline
        self.target = target  # a value of the objective at which to stop
        self.threads = threads
        self.time_limit = time_limit  # for planning; only the deadline says when it is up

        self.best = objective.first()
        self.value = objective.value(self.best)
        self.bound = objective.bound  # a solver that proves a tighter one sets it
        self.confirmation = Confirmation()
        self.metrics: dict[str, float | bool] = {}  # the solver's own, for `answer`
        self._objective = objective
        self._lock = threading.Lock()

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def expired(self) -> bool:
        return has_expired(self.deadline)

    def for_part(self, objective: Objective, target: float | None) -> "Run":
        """A run with the same seed and deadline, for a part that is solved by itself."""
        return Run(
            objective,
            seed=self.seed,
            deadline=self.deadline,
            target=target,
            threads=self.threads,
            time_limit=self.time_limit,
        )

    def offer(self, answer: NDArray[Any], *, fresh_starts: int = 0) -> Offered:
        """Keep whatever is better in this answer.

        `fresh_starts` is the number of independent searches that ended at it. They count towards
        confirming the best answer, as `planted.core.stopping` describes.
        """
        with self._lock:
            best, gained, lost, is_same = self._objective.compare(self.best, answer)
            if gained:
                self.best = best
                self.value = self._objective.value(best)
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
            self.best = optimum
            self.value = self.bound = self._objective.value(optimum)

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
