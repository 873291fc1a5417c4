"""The types of the public functions' keywords. A request's own checks have the last word."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypedDict

from planted.core.success import Success
from planted.specs.results import Solution


class OwnSolver(Protocol):
    """Such as a `planted.Command`."""

    name: str
    format: str | None


class Sampler(Protocol):
    """One of dimod's."""

    def sample(self, bqm: Any) -> Any: ...


ModelFields = Mapping[str, Any]  # `problem`, and that problem's parameters
SolverOptions = Mapping[str, bool | float | None]
Grid = Mapping[str, Iterable[float] | Mapping[str, float | str]]  # values, or a range of them
# Names; or `solver` with `options` and `label`; or the user's own functions and commands.
Solvers = Sequence[str | Mapping[str, Any] | Callable[..., object] | OwnSolver | Sampler]
Start = Solution | Mapping[str, Iterable[int | str]]  # a result; or `assignment` or `vertices`
FilePath = str | os.PathLike[str]
Targets = Mapping[str, float] | FilePath  # by instance, or a CSV file of them
Rule = Success | Mapping[str, Any]


class JobFields(TypedDict, total=False):
    """The fields of solves, sweeps and threshold searches together."""

    model: ModelFields
    instance: str
    solver: str
    options: SolverOptions
    target: float | None
    threads: int
    tell: bool
    start: Start | None
    solutions: int | None
    instances: Sequence[str]
    targets: Mapping[str, float]
    blind: bool
    grid: Grid
    solvers: Solvers
    trials: int
    width: float | None
    vary: str
    range: Sequence[float]
    level: float
    precision: float
    max_trials: int
    success: Rule | None
    title: str | None
    metric: str
    time_limit: float
    seed: int | None
    expires_in: float | None
