"""The one rule by which a search for the best answer ends early.

It ends only at a proof, at its target, or when its best answer is confirmed. An answer is
confirmed once searches from fresh starts have kept arriving at it, and none has beaten it in
several times the work that it took to find.
"""

from collections.abc import Callable, Generator
from typing import TypeVar

# A search does a short slice of work and yields its cost in nominal seconds, counted from the
# operations done. Sharing by that count, not by the clock, keeps a solve reproducible.
Search = Generator[float, None, None]
Result = TypeVar("Result")


# Chosen on the families of benchmarks/stopping.py.
_ARRIVALS = 10  # a rival that is as easy to find is then missed once in 2¹⁰ solves
_TIES_PER_ARRIVAL = 16  # unrelated answers often tie, so a tie says far less
_PATIENCE = 4  # the whole work, as a multiple of the work up to the last improvement


def recharged(
    search: Generator[float, None, Result], charge: Callable[[float], float]
) -> Generator[float, None, Result]:
    """The same search, with each slice's cost passed through `charge`."""
    while True:
        try:
            cost = next(search)
        except StopIteration as end:
            result: Result = end.value
            return result
        yield charge(cost)


class Confirmation:
    """The evidence that the best answer so far will not be beaten. Work is in nominal seconds."""

    def __init__(self) -> None:
        self._arrivals = 0.0
        self._work = 0.0
        self._work_to_find: float | None = None  # None until the improving slice is paid for

    def improve(self) -> None:
        self._arrivals = 0.0
        self._work_to_find = None

    def arrive(self, starts: int = 1) -> None:
        """Fresh starts have ended at the best answer itself, and chance cannot explain it."""
        self._arrivals += starts

    def tie(self, starts: int = 1) -> None:
        """Fresh starts have done as well as the best answer, and no more can be said."""
        self._arrivals += starts / _TIES_PER_ARRIVAL

    def metered(self, search: Generator[float, None, Result]) -> Generator[float, None, Result]:
        """The same search, with its work counted here."""
        return recharged(search, self._spend)

    def _spend(self, cost: float) -> float:
        self._work += cost
        if self._work_to_find is None:
            self._work_to_find = self._work
        return cost

    @property
    def holds(self) -> bool:
        if self._arrivals < _ARRIVALS or self._work_to_find is None:
            return False
        return self._work >= _PATIENCE * self._work_to_find
