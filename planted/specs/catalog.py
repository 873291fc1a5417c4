"""The register of solvers. To add one, write its module and list it here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from planted.errors import InvalidInput
from planted.specs import options as opt
from planted.specs.base import Problem, Spec, parse
from planted.specs.results import SolverInfo

_EQUATIONS: tuple[Problem, ...] = ("xor", "maxcut")
_WATANABE = "Watanabe, Message Passing Algorithms for MLS-3LIN Problem (2011)"
_MOITRA = "Moitra, Advanced Algorithms, lecture 21 (2016)"
_DECELLE = "Decelle, Krzakala, Moore and Zdeborová (2011)"
_OURS = "this project"


@dataclass(frozen=True, kw_only=True)
class Solver:
    name: str
    problems: tuple[Problem, ...]
    module: str  # under planted.solvers; it has `solve(data, options, run) -> Answer`
    options: type[Spec]
    summary: str
    source: str
    arity: int | None = None
    needs_k: bool = False

    def info(self) -> SolverInfo:
        limits = f"Arity {self.arity} only." if self.arity else "None of its own."
        return SolverInfo(
            name=self.name,
            problems=list(self.problems),
            summary=self.summary,
            source=self.source,
            limits="Must be told k." if self.needs_k else limits,
            options=self.options.model_json_schema(),
        )

    def prepare(
        self, given: Mapping[str, Any], told: Mapping[str, Any], arities: tuple[int, ...]
    ) -> Spec:
        """The options, once the solver is known to suit the instance."""
        if self.arity and (others := set(arities) - {self.arity}):
            raise InvalidInput(
                f"solver: {self.name} takes equations of arity {self.arity} only,"
                f" and this instance has arity {min(others)}; try `auto`"
            )
        fields = {**told, **{name: value for name, value in given.items() if value is not None}}
        if self.needs_k and "k" not in fields:
            raise InvalidInput(f"options.k: {self.name} must be told the clique's size")
        return parse(self.options, fields, "options")


SOLVERS = (
    Solver(
        name="auto",
        problems=_EQUATIONS,
        module="xor.auto",
        options=opt.XorOptions,
        summary="Seeks the most weight satisfied, with methods chosen from the instance's shape.",
        source=_OURS,
    ),
    Solver(
        name="bp",
        problems=_EQUATIONS,
        module="xor.bp",
        options=opt.XorBeliefOptions,
        summary="Belief propagation that learns the noise; seeks the most variables right.",
        source=_DECELLE,
    ),
    Solver(
        name="anneal",
        problems=_EQUATIONS,
        module="xor.anneal",
        options=opt.AnnealOptions,
        summary="Simulated annealing of up to 64 replicas at once.",
        source="Kirkpatrick, Gelatt and Vecchi (1983)",
    ),
    Solver(
        name="gauss",
        problems=_EQUATIONS,
        module="xor.gauss",
        options=opt.XorOptions,
        summary="Sparse elimination, then information-set decoding if the system is inconsistent.",
        source="LaMacchia and Odlyzko (1990); Lee and Brickell (1988)",
    ),
    Solver(
        name="alg_2lin",
        problems=_EQUATIONS,
        module="xor.alg_2lin",
        options=opt.XorOptions,
        summary="Majority votes, spreading from one variable.",
        source=f"{_WATANABE}, figure 2",
        arity=2,
    ),
    Solver(
        name="algs_2lin",
        problems=_EQUATIONS,
        module="xor.algs_2lin",
        options=opt.PowerOptions,
        summary="The power method, without the variables of high degree.",
        source=f"{_WATANABE}, section 4.1",
        arity=2,
    ),
    Solver(
        name="alg_3lin",
        problems=_EQUATIONS,
        module="xor.alg_3lin",
        options=opt.XorOptions,
        summary="Majority votes from every assignment to the first log n variables.",
        source=f"{_WATANABE}, section 3",
        arity=3,
    ),
    Solver(
        name="algr_3lin",
        problems=_EQUATIONS,
        module="xor.algr_3lin",
        options=opt.PowerOptions,
        summary="Reduces to 2LIN under every assignment to the first log n variables.",
        source=f"{_WATANABE}, section 5",
        arity=3,
    ),
    Solver(
        name="auto",
        problems=("clique",),
        module="clique.auto",
        options=opt.CliqueOptions,
        summary="Ranked seeds, tabu search and branch and bound in turn; always a true clique.",
        source=_OURS,
    ),
    Solver(
        name="amp",
        problems=("clique",),
        module="clique.amp",
        options=opt.AmpOptions,
        summary="Approximate message passing; finds k above √(n/e) as n grows.",
        source="Deshpande and Montanari (2015)",
        needs_k=True,
    ),
    Solver(
        name="exact",
        problems=("clique",),
        module="clique.exact",
        options=opt.CliqueOptions,
        summary="Branch and bound with colouring; proves the clique number.",
        source="Tomita and Seki (2003); San Segundo, Rodríguez-Losada and Jiménez (2011)",
    ),
    Solver(
        name="degree",
        problems=("clique",),
        module="clique.degree",
        options=opt.CliqueOptions,
        summary="The vertices of high degree.",
        source=f"{_MOITRA}, theorem 5",
        needs_k=True,
    ),
    Solver(
        name="spectral",
        problems=("clique",),
        module="clique.spectral",
        options=opt.CliqueOptions,
        summary="The top eigenvector and the 4k/5 rule; reports the operator norm.",
        source=f"{_MOITRA}, section 5",
        needs_k=True,
    ),
    Solver(
        name="quasipoly",
        problems=("clique",),
        module="clique.quasipoly",
        options=opt.QuasipolyOptions,
        summary="Brute force for a seed clique, then its common neighbours.",
        source=f"{_MOITRA}, theorem 4",
    ),
    Solver(
        name="auto",
        problems=("bisection",),
        module="bisection.auto",
        options=opt.BisectionBeliefOptions,
        summary="Belief propagation, started also from the Bethe Hessian; keeps the likeliest.",
        source=_OURS,
    ),
    Solver(
        name="bp",
        problems=("bisection",),
        module="bisection.bp",
        options=opt.BisectionBeliefOptions,
        summary="Belief propagation that learns p and q, and corrects for degree where needed.",
        source=_DECELLE,
    ),
    Solver(
        name="bethe_hessian",
        problems=("bisection",),
        module="bisection.bethe_hessian",
        options=opt.SplitOptions,
        summary="A spectral method that works on sparse graphs down to the threshold.",
        source="Saade, Krzakala and Zdeborová (2014)",
    ),
    Solver(
        name="spectral",
        problems=("bisection",),
        module="bisection.spectral",
        options=opt.BisectionOptions,
        summary="The signs of the adjacency matrix's second eigenvector.",
        source=f"{_MOITRA}, section 6",
    ),
)


def find_solver(problem: Problem, name: str) -> Solver:
    suitable = {solver.name: solver for solver in SOLVERS if problem in solver.problems}
    if name not in suitable:
        raise InvalidInput(
            f"solver: {name!r:.60} does not solve {problem}; choose from {', '.join(suitable)}"
        )
    return suitable[name]
