"""The clique solvers. To add one, write its module and list it here."""

from planted.core.problem import MOITRA, OURS, Solver
from planted.problems.clique.options import AmpOptions, CliqueOptions, QuasipolyOptions

_SIZE = {"k": "the clique's size"}

SOLVERS = (
    Solver(
        name="auto",
        module=f"{__name__}.auto",
        options=CliqueOptions,
        summary="Ranked seeds, tabu search and branch and bound in turn; always a true clique.",
        source=OURS,
    ),
    Solver(
        name="amp",
        module=f"{__name__}.amp",
        options=AmpOptions,
        summary="Approximate message passing; finds k above √(n/e) as n grows.",
        source="Deshpande and Montanari (2015)",
        needs=_SIZE,
    ),
    Solver(
        name="exact",
        module=f"{__name__}.exact",
        options=CliqueOptions,
        summary="Branch and bound with colouring; proves the clique number.",
        source="Tomita and Seki (2003); San Segundo, Rodríguez-Losada and Jiménez (2011)",
    ),
    Solver(
        name="degree",
        module=f"{__name__}.moitra.degree",
        options=CliqueOptions,
        summary="The vertices of high degree.",
        source=f"{MOITRA}, theorem 5",
        needs=_SIZE,
    ),
    Solver(
        name="spectral",
        module=f"{__name__}.moitra.spectral",
        options=CliqueOptions,
        summary="The top eigenvector and the 4k/5 rule; reports the operator norm.",
        source=f"{MOITRA}, section 5",
        needs=_SIZE,
    ),
    Solver(
        name="quasipoly",
        module=f"{__name__}.moitra.quasipoly",
        options=QuasipolyOptions,
        summary="Brute force for a seed clique, then its common neighbours.",
        source=f"{MOITRA}, theorem 4",
    ),
)
