"""Noisy XOR: the assignment that satisfies the most weight of a system of parity equations."""

from collections.abc import Sequence
from typing import Any

from planted.core.problem import Problem
from planted.core.spec import Number, Spec, omitted
from planted.problems.xor.model import XorModel
from planted.problems.xor.solvers import ALTERNATIVES, SOLVERS


class XorMetrics(Spec):
    satisfied: Number | None = omitted()
    unsatisfied: Number | None = omitted()
    undecided: int | None = omitted()
    """Variables that the solver left at 0, returned as +1."""
    consistent: bool | None = omitted()
    """Whether every equation can hold at once, where elimination settled it."""


def _describe(metrics: Any, _: Sequence[int]) -> str:
    total = metrics.satisfied + metrics.unsatisfied
    return f"Satisfied a weight of {metrics.satisfied:,.10g} out of {total:,.10g}."


PROBLEM = Problem(
    name="xor",
    title="XOR equations, or a signed network",
    folder=__name__,
    data="equations",
    model=XorModel,
    answer="spins",
    objective="unsatisfied",
    sense=-1,
    solvers=SOLVERS,
    alternatives=ALTERNATIVES,
    metrics=XorMetrics,
    tallied=("satisfied", "unsatisfied", "undecided", "expected_overlap", "fitted_q"),
    describe=_describe,
)
