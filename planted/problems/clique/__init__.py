"""The largest clique of a graph, and the planted clique."""

from collections.abc import Sequence
from typing import Any

from planted.core.problem import Problem
from planted.core.spec import Spec, omitted
from planted.core.success import RECOVERED_OVERLAP, Success
from planted.problems.clique.model import CliqueModel
from planted.problems.clique.solvers import SOLVERS


class CliqueMetrics(Spec):
    size: int | None = omitted()
    is_clique: bool | None = omitted()
    operator_norm: float | None = omitted()


def _describe(metrics: Any, _: Sequence[int]) -> str:
    if metrics.is_clique:
        return f"Found a clique of {metrics.size:,} vertices."
    return f"Found {metrics.size:,} vertices, which are not a clique."


PROBLEM = Problem(
    name="clique",
    title="Largest clique",
    folder=__name__,
    data="graph",
    model=CliqueModel,
    answer="subset",
    objective="size",
    solvers=SOLVERS,
    alternatives=f"{__name__}.alternatives",
    metrics=CliqueMetrics,
    tallied=("size", "is_clique", "operator_norm"),
    success=Success(metric="overlap", at_least=RECOVERED_OVERLAP, is_clique=True),
    describe=_describe,
)
