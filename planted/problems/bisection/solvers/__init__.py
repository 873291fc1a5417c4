"""The bisection solvers. To add one, write its module and list it here."""

from planted.core.problem import DECELLE, MOITRA, OURS, Solver
from planted.problems.bisection.options import (
    BisectionBeliefOptions,
    BisectionOptions,
    SplitOptions,
)

SOLVERS = (
    Solver(
        name="auto",
        module=f"{__name__}.auto",
        options=BisectionBeliefOptions,
        summary="Belief propagation, started also from the Bethe Hessian; keeps the likeliest.",
        source=OURS,
    ),
    Solver(
        name="bp",
        module=f"{__name__}.bp",
        options=BisectionBeliefOptions,
        summary="Belief propagation that learns p and q, and corrects for degree where needed.",
        source=DECELLE,
    ),
    Solver(
        name="bethe_hessian",
        module=f"{__name__}.bethe_hessian",
        options=SplitOptions,
        summary="A spectral method that works on sparse graphs down to the threshold.",
        source="Saade, Krzakala and Zdeborová (2014)",
    ),
    Solver(
        name="spectral",
        module=f"{__name__}.moitra.spectral",
        options=BisectionOptions,
        summary="The signs of the adjacency matrix's second eigenvector.",
        source=f"{MOITRA}, section 6",
    ),
)
