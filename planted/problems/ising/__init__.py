"""Ising models: the spins of least energy Σ Jᵢⱼ·sᵢ·sⱼ + Σ hᵢ·sᵢ + offset, by XOR's solvers."""

from collections.abc import Sequence
from typing import Any

from planted.core.problem import Problem
from planted.core.spec import Number, Spec, omitted
from planted.core.success import RESIDUAL, Success
from planted.problems.ising.model import IsingModel
from planted.problems.xor.solvers import ALTERNATIVES, SOLVERS


class EnergyMetrics(Spec):
    energy: Number | None = omitted()
    """In the instance's own convention and sign, with its offset."""
    planted_energy: Number | None = omitted()
    residual_energy: Number | None = omitted()
    """Above the planted one."""


def _describe(metrics: Any, _: Sequence[int]) -> str:
    return f"Found an energy of {metrics.energy:,.10g}."


PROBLEM = Problem(
    name="ising",
    title="Ising model",
    folder=__name__,
    data="terms",
    model=IsingModel,
    answer="spins",
    true_spin=1,
    objective="energy",
    sense=-1,
    solvers=tuple(each for each in SOLVERS if each.name in ("auto", "anneal", "tabu", "bp")),
    alternatives=ALTERNATIVES,
    metrics=EnergyMetrics,
    tallied=("energy", "planted_energy", RESIDUAL),
    success=Success(metric="energy", at_most="planted"),  # since ground states may be many
    describe=_describe,
)
