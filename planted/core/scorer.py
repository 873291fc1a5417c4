"""How a problem scores answers. Every metric is worked out from the data and the answer alone."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from numpy.typing import NDArray

from planted.core.objective import Objective
from planted.core.run import Answer

Data = TypeVar("Data")


class BaseScorer(ABC, Generic[Data]):
    def __init__(self, data: Data) -> None:
        self.data = data

    @abstractmethod
    def measure(self, answer: NDArray[Any]) -> dict[str, Any]:
        """`significant`, `chance`, `optimal` (if the answer alone shows it), and the problem's own
        metrics."""

    @abstractmethod
    def overlap(self, answer: NDArray[Any], hidden: NDArray[Any]) -> float:
        """With what was planted: 1 if they are the same, and near 0 for a guess."""

    def against_truth(self, metrics: Mapping[str, Any], hidden: NDArray[Any]) -> dict[str, Any]:
        """Any metrics of its own that need what was planted."""
        return {}

    def worth(self, answer: NDArray[Any]) -> float:
        """The problem's objective alone, which is quicker than `measure`. An answer that breaks a
        constraint is worth no more than any that does not."""
        return self.objective().value(answer)

    def is_feasible(self, metrics: Mapping[str, Any]) -> bool:
        """Whether an answer with these metrics meets the problem's constraints."""
        return True

    def solver_data(self) -> Data:
        """What a solver is given."""
        return self.data

    def objective(self) -> Objective:
        """For `Run.offer`."""
        return Objective()

    def solver_target(self, target: float) -> float:
        """A user's target, as a value of that objective."""
        return target

    def user_value(self, value: float) -> float:
        """A value of that objective, as the problem's own."""
        return value

    def reaches(self, metrics: Mapping[str, Any], target: float) -> bool:
        """Whether an answer with these metrics meets a user's target."""
        return False

    def solver_metrics(self, found: Answer) -> Mapping[str, Any]:
        """What a solver reports of its own work."""
        return found.metrics


def whole_if_exact(weight: float) -> float:
    """So that a count of 12 is not shown as 12.0."""
    return int(weight) if weight.is_integer() and abs(weight) < 2**53 else weight
