"""The solvers of XOR systems and Max-Cut. To add one, write its module and list it here."""

from planted.core.problem import DECELLE, OURS, Solver
from planted.problems.xor.options import AnnealOptions, PowerOptions, XorBeliefOptions, XorOptions

_WATANABE = "Watanabe, Message Passing Algorithms for MLS-3LIN Problem (2011)"

ALTERNATIVES = "planted.problems.xor.alternatives"
SOLVERS = (
    Solver(
        name="auto",
        module=f"{__name__}.auto",
        options=XorOptions,
        summary="Seeks the most weight satisfied, with methods chosen from the instance's shape.",
        source=OURS,
    ),
    Solver(
        name="bp",
        module=f"{__name__}.bp",
        options=XorBeliefOptions,
        summary="Belief propagation that learns the noise; seeks the most variables right.",
        source=DECELLE,
    ),
    Solver(
        name="anneal",
        module=f"{__name__}.anneal",
        options=AnnealOptions,
        summary="Simulated annealing of up to 64 replicas at once.",
        source="Kirkpatrick, Gelatt and Vecchi (1983)",
    ),
    Solver(
        name="tabu",
        module=f"{__name__}.tabu",
        options=XorOptions,
        summary="One-flip tabu search with restarts, for dense couplings and for penalties.",
        source="Glover, Kochenberger and Alidaee (1998)",
        arity=2,
    ),
    Solver(
        name="gauss",
        module=f"{__name__}.gauss",
        options=XorOptions,
        summary="Sparse elimination, then information-set decoding if the system is inconsistent.",
        source="LaMacchia and Odlyzko (1990); Lee and Brickell (1988)",
    ),
    Solver(
        name="alg_2lin",
        module=f"{__name__}.watanabe.alg_2lin",
        options=XorOptions,
        summary="Majority votes, spreading from one variable.",
        source=f"{_WATANABE}, figure 2",
        arity=2,
    ),
    Solver(
        name="algs_2lin",
        module=f"{__name__}.watanabe.algs_2lin",
        options=PowerOptions,
        summary="The power method, without the variables of high degree.",
        source=f"{_WATANABE}, section 4.1",
        arity=2,
    ),
    Solver(
        name="alg_3lin",
        module=f"{__name__}.watanabe.alg_3lin",
        options=XorOptions,
        summary="Majority votes from every assignment to the first log n variables.",
        source=f"{_WATANABE}, section 3",
        arity=3,
    ),
    Solver(
        name="algr_3lin",
        module=f"{__name__}.watanabe.algr_3lin",
        options=PowerOptions,
        summary="Reduces to 2LIN under every assignment to the first log n variables.",
        source=f"{_WATANABE}, section 5",
        arity=3,
    ),
)
