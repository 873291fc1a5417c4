"""The metrics of an answer: those that every problem has, around each problem's own."""

from typing import TYPE_CHECKING, Any

from pydantic import create_model

from planted.core.spec import Spec, omitted
from planted.problems import PROBLEMS


class _Verdicts(Spec):
    seconds: float
    significant: bool
    """Beyond what chance gives, with at most 1% false alarms."""
    chance: str | None = omitted()
    """What `significant` was tested against."""
    optimal: bool
    """Proved."""


class _Estimates(Spec):
    """From belief propagation."""

    fitted_p: float | None = omitted()
    fitted_q: float | None = omitted()
    expected_overlap: float | None = omitted()
    """The overlap that belief propagation predicts for itself."""
    evidence: float | None = omitted()
    """The estimated log-likelihood ratio of the fitted model against pure noise."""


class _Recovery(Spec):
    """Where the truth is known."""

    overlap: float | None = omitted()
    diff: float | None = omitted()
    exact: bool | None = omitted()
    success: bool | None = omitted()
    """An overlap of at least 0.9, and for a clique a true one; for `ising`, reaching the planted
    energy. Absent if nothing was planted."""


if TYPE_CHECKING:

    class _OwnMetrics(Spec):
        def __getattr__(self, name: str) -> Any: ...

else:
    _OWN = tuple(dict.fromkeys(problem.metrics for problem in reversed(PROBLEMS.values())))
    _OwnMetrics = create_model("_OwnMetrics", __base__=_OWN)


# pydantic lists the fields of the last base first.
class Metrics(_Recovery, _Estimates, _OwnMetrics, _Verdicts):
    """Scores are recomputed from the returned answer. Those that do not apply are left out."""
