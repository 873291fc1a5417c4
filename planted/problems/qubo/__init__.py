"""QUBOs: the bits of least energy Σ Qᵢⱼ·xᵢ·xⱼ + offset. Each is solved as an Ising model."""

from dataclasses import replace

from planted.problems import ising

PROBLEM = replace(
    ising.PROBLEM,
    name="qubo",
    title="QUBO",
    folder=__name__,
    model=None,
    answer="bits",
    tallied=("energy",),
)
