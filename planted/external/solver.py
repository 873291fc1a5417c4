"""What commands and functions have in common."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from planted.specs.claims import Briefing, ClaimAnswer

if TYPE_CHECKING:
    from planted.instance import TrialInstance

Given = TypeVar("Given", Path, "TrialInstance")


class ExternalSolver(ABC, Generic[Given]):
    name: str
    format: str | None = None  # of the file that it is given; without one it gets an instance

    @abstractmethod
    def solve(self, given: Given, briefing: Briefing) -> ClaimAnswer:
        """Its answer and its time, or why there is no answer."""
