"""The types of the public functions' keywords. A request's own checks have the last word."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from planted.core.success import Success

ModelFields = Mapping[str, Any]  # `problem`, and that problem's parameters
SolverOptions = Mapping[str, bool | float | None]
Grid = Mapping[str, Iterable[float] | Mapping[str, float | str]]  # values, or a range of them
Solvers = Sequence[str | Mapping[str, Any]]  # names, or `solver` with `options` and `label`
Rule = Success | Mapping[str, Any]


class JobFields(TypedDict, total=False):
    """The fields of solves, sweeps and threshold searches together."""

    model: ModelFields
    instance: str
    solver: str
    options: SolverOptions
    target: float | None
    threads: int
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
