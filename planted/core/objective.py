"""How a search compares two answers to one instance."""

import math
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Comparison(NamedTuple):
    """The best answer so far, against another."""

    best: NDArray[Any]  # the better of the two, or a mixture of their better parts
    gained: bool  # the other was better in some part
    lost: bool  # it was worse in some part
    is_same: bool  # the other is, but for trifles, what is now the best


class Objective:
    """A problem overrides what it needs. As it stands, no answer is better than another."""

    sense: ClassVar[Literal[1, -1]] = 1  # +1 if a higher value is better
    bound: ClassVar[float] = math.inf  # no answer's value is better than this
    counts_ties: ClassVar[bool] = True  # whether an equal answer says anything for the best one

    def first(self) -> NDArray[Any]:
        """Any valid answer, to be returned if a search is stopped at once."""
        return np.empty(0, np.int8)

    def value(self, answer: NDArray[Any]) -> float:
        return 0.0

    def compare(self, best: NDArray[Any], other: NDArray[Any]) -> Comparison:
        lead = self.sense * (self.value(other) - self.value(best))
        is_same = lead > 0 or np.array_equal(best, other)
        return Comparison(other if lead > 0 else best, lead > 0, lead < 0, is_same)

    def is_significant(self, answer: NDArray[Any], value: float) -> bool:
        """Whether chance cannot explain an answer of this value. It must be quick."""
        return False
