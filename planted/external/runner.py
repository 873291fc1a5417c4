"""Running an external solver in a process of its own, which is ended at the time limit."""

import contextlib
import os
import random
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from planted.core.errors import SolverFailed
from planted.core.forked import Forked, ProcessDied
from planted.external.solver import ExternalSolver
from planted.specs.claims import Briefing, ClaimAnswer, latest_seconds

if TYPE_CHECKING:
    from planted.instance import TrialInstance

_POLL_SECONDS = 0.1  # which is how soon a stop is heard
_REPLY_SECONDS = 0.1  # beyond its time, for a solver's answer to be read and passed on
_REPLY_SECONDS_PER_VARIABLE = 5e-6
_MOST_FIRST_ERRORS = 10


@contextlib.contextmanager
def _own_randomness() -> Iterator[None]:
    """Put back the global generators, which are seeded for a function."""
    import numpy as np

    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002


class Runner:
    def __init__(self, solver: ExternalSolver[Any], folder: Path, *, is_isolated: bool) -> None:
        """Files are written to `folder`. A function that is not isolated runs in this process,
        where nothing can end it."""
        self.solver = solver
        self._folder = folder
        self._is_isolated = is_isolated or solver.format is not None
        self._process: Forked[tuple[Any, Briefing], ClaimAnswer] | None = None
        self._until_closed = contextlib.ExitStack()
        if not self._is_isolated:
            self._until_closed.enter_context(_own_randomness())

    def answer(
        self,
        given: "TrialInstance | Iterable[bytes]",
        briefing: Briefing,
        is_stopped: Callable[[], bool],
    ) -> ClaimAnswer:
        """`given` is a file in pieces, if the solver has a format. After a stop, ignore this."""
        if not self._is_isolated:
            return self.solver.solve(given, briefing)
        if self._process is None:
            self._process = Forked(lambda question: self.solver.solve(*question))
        self._process.ask((self._saved(given) if isinstance(given, Iterable) else given, briefing))
        began = time.perf_counter()
        latest = latest_seconds(briefing.time_limit)
        deadline = began + latest + _REPLY_SECONDS + _REPLY_SECONDS_PER_VARIABLE * briefing.n
        while not is_stopped() and (left := deadline - time.perf_counter()) > 0:
            if self._process.connection.poll(min(left, _POLL_SECONDS)):
                try:
                    return self._process.reply()
                except ProcessDied as error:
                    self.close()
                    return ClaimAnswer(error=str(error), seconds=time.perf_counter() - began)
        self.close()
        return ClaimAnswer(error="it was ended at the time limit", seconds=latest)

    def _saved(self, pieces: Iterable[bytes]) -> Path:
        path = self._folder / f"instance-{os.getpid()}-{id(self)}.{self.solver.format}"
        path.unlink(missing_ok=True)  # some file systems flush a file that is truncated
        with path.open("wb") as file:
            file.writelines(pieces)
        return path

    def close(self) -> None:
        self._until_closed.close()
        if self._process is not None:
            self._process.end()
            self._process = None


class FirstTrials:
    """Tells a solver that is broken, and so gives nothing but errors, from one that only misses."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._reasons: list[str] = []
        self.has_worked = False

    @property
    def is_broken(self) -> bool:
        return len(self._reasons) >= _MOST_FIRST_ERRORS

    def record_error(self, reason: str) -> None:
        """Raises `SolverFailed` at the tenth, if it has never worked. A timeout shows neither."""
        if self.has_worked:
            return
        self._reasons.append(reason)
        if self.is_broken:
            raise SolverFailed(
                f"{self._name} gave no answer in any of its first {_MOST_FIRST_ERRORS} trials:"
                f" {self._reasons[0]}"
            )
