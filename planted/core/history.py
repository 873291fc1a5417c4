"""What a solve meets on its way: each improvement with its time, and other good answers."""

import threading
import time
from typing import Any, Protocol

from numpy.typing import NDArray

from planted.core.objective import Objective

Trace = list[tuple[float, float]]  # seconds, and the value that was then the best

_MOST_TRACED = 400


class Observer(Protocol):
    """`Run` tells it of these, from any thread. Neither may change an answer."""

    def improved(self, answer: NDArray[Any], value: float) -> None: ...

    def met(self, answer: NDArray[Any]) -> None: ...


def thinned(trace: Trace) -> Trace:
    """Every other point, if there are many. The first and the last stay."""
    return trace if len(trace) <= _MOST_TRACED else [*trace[:-1:2], trace[-1]]


class History:
    def __init__(self, objective: Objective, count: int) -> None:
        """It keeps `count` answers, if that is more than one."""
        self.best: NDArray[Any] | None = None
        self.trace: Trace = []
        self._objective = objective
        self._count = count
        self._others: dict[bytes, tuple[float, NDArray[Any]]] = {}
        self._began = time.perf_counter()
        self._lock = threading.Lock()

    def improved(self, answer: NDArray[Any], value: float) -> None:
        self.best = answer
        self.trace = thinned([*self.trace, (time.perf_counter() - self._began, value)])

    def met(self, answer: NDArray[Any]) -> None:
        if self._count == 1 or (name := answer.tobytes()) in self._others:
            return
        shortfall = -self._objective.sense * self._objective.value(answer)
        with self._lock:
            self._others[name] = shortfall, answer.copy()
            if len(self._others) > 2 * self._count:  # twice, since some are mirror images
                del self._others[max(self._others, key=lambda name: self._others[name][0])]

    @property
    def others(self) -> list[NDArray[Any]]:
        return [answer for _, answer in self._others.values()]
