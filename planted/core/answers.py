"""The kinds of answer: how each is held in an array, and how users give and get it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from planted.core.errors import InvalidInput
from planted.kernels.arrays import Int8s, Int32s

Names = Callable[[NDArray[Any]], list[str]]  # the names of some vertices


def signs(scores: NDArray[Any]) -> Int8s:
    """±1, with +1 for zero."""
    return np.where(scores < 0, np.int8(-1), np.int8(1))


class AnswerKind(ABC):
    field: ClassVar[str]  # of a result, and of an answer that is sent to be scored
    is_by_name: ClassVar[bool]  # otherwise it has a value for each vertex, in the labels' order

    @abstractmethod
    def from_solver(self, values: NDArray[Any]) -> NDArray[Any]:
        """The one form of an answer that is scored."""

    @abstractmethod
    def to_user(self, answer: NDArray[Any], names: Names) -> list[Any]: ...

    @abstractmethod
    def from_user(self, given: list[Any], n: int, names: Names) -> NDArray[Any]:
        """Raises `InvalidInput` if it does not fit the instance."""


class Spins(AnswerKind):
    """±1 for each variable. A solver may leave one undecided, as 0, which is returned as +1."""

    field = "assignment"
    is_by_name = False

    def from_solver(self, values: NDArray[Any]) -> Int8s:
        return signs(values)

    def to_user(self, answer: NDArray[Any], names: Names) -> list[int]:
        return list(answer.tolist())

    def from_user(self, given: list[int], n: int, names: Names) -> Int8s:
        if len(given) != n:
            raise InvalidInput(f"assignment: {len(given)} values for n = {n}")
        if 0 in given:
            raise InvalidInput("assignment: this problem's values are 1 and -1, and 0 is neither")
        return np.array(given, np.int8)


class Bits(Spins):
    """0 or 1 for each variable. They are held as spins, of which +1 stands for 1."""

    def to_user(self, answer: NDArray[Any], names: Names) -> list[int]:
        return list((answer > 0).astype(np.int8).tolist())

    def from_user(self, given: list[int], n: int, names: Names) -> Int8s:
        if -1 in given:
            raise InvalidInput(
                "assignment: this problem's values are 0 and 1; a spin s is (1 + s)/2"
            )
        return super().from_user([2 * bit - 1 for bit in given], n, names)


class Subset(AnswerKind):
    """Some of the vertices, numbered from 0 and in order."""

    field = "vertices"
    is_by_name = True

    def from_solver(self, values: NDArray[Any]) -> Int32s:
        return np.sort(values).astype(np.int32)

    def to_user(self, answer: NDArray[Any], names: Names) -> list[str]:
        return names(answer)

    def from_user(self, given: list[str], n: int, names: Names) -> Int32s:
        number_of = _numbers(given, n, names)
        if unknown := [name for name in given if name not in number_of]:
            raise InvalidInput(f"vertices: no vertex is named {unknown[0]!r:.60}")
        if len(set(given)) < len(given):
            raise InvalidInput("vertices: a name is repeated")
        return np.array(sorted(number_of[name] for name in given), np.int32)


def _numbers(given: list[str], n: int, names: Names) -> dict[str, int]:
    """Vertices by name. Most are named by their numbers from 1, and then need no search."""
    guesses = [int(name) - 1 for name in given if name.isdecimal() and len(name) <= len(str(n))]
    if all(0 <= vertex < n for vertex in guesses) and names(np.array(guesses, int)) == given:
        return dict(zip(given, guesses, strict=True))
    return {name: vertex for vertex, name in enumerate(names(np.arange(n)))}


ANSWER_KINDS = {"spins": Spins(), "bits": Bits(), "subset": Subset()}


def agreement(spins: NDArray[Any], others: NDArray[Any]) -> float:
    """⟨spins, others⟩/n."""
    return (2 * int(np.count_nonzero(spins == others)) - len(others)) / len(others)
