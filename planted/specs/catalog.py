"""Every solver, as users see it listed."""

from planted.core.problem import Solver
from planted.problems import PROBLEMS
from planted.specs.results import SolverInfo


def list_solvers() -> list[SolverInfo]:
    """A solver that several problems share is listed once."""
    problems_of: dict[Solver, list[str]] = {}
    for problem in PROBLEMS.values():
        for solver in problem.solvers:
            problems_of.setdefault(solver, []).append(problem.name)
    return [
        SolverInfo(
            name=solver.name,
            problems=problems,
            summary=solver.summary,
            source=solver.source,
            limits=_limits(solver),
            options=solver.options.model_json_schema(),
        )
        for solver, problems in problems_of.items()
    ]


def _limits(solver: Solver) -> str:
    if solver.needs:
        return f"Must be told {' and '.join(solver.needs)}."
    return f"Arity {solver.arity} only." if solver.arity else "None of its own."
