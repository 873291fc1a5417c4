"""The name of a problem, as a request's field. Requests and results are built from the register."""

from typing import TYPE_CHECKING, Literal

from planted.problems import PROBLEMS

if TYPE_CHECKING:
    ProblemName = str
else:
    ProblemName = Literal[tuple(PROBLEMS)]
