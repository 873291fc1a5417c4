"""Running a solver and scoring its answer. `planted.anytime` builds a whole solve on this."""

import importlib
import time
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from planted import scoring
from planted.core.problem import Solver
from planted.core.run import Answer, Run
from planted.core.spec import Spec, solver_seed
from planted.instance import Instance
from planted.kernels.arrays import Singles
from planted.kernels.deadline import CANCELED, CUT_SHORT, Deadline, new_deadline
from planted.problems import PROBLEMS
from planted.specs.results import Stopped


class Interrupt:
    """Lets another thread stop the solve in progress, and every later one."""

    def __init__(self) -> None:
        self.is_set = False
        self._deadline = new_deadline(0)

    def set(self) -> None:
        self.is_set = True
        self._deadline[CANCELED] = 1

    def deadline(self, seconds: float) -> Deadline:
        self._deadline = deadline = new_deadline(seconds)
        if self.is_set:
            deadline[CANCELED] = 1
        return deadline


@dataclass(frozen=True)
class Attempt:
    answer: NDArray[Any]
    metrics: dict[str, Any]
    stopped: Stopped
    confidence: Singles | None


def load_everything() -> None:
    """Compile the kernels of every problem, or read them from the cache."""
    for problem in PROBLEMS.values():
        problem.load("score")
        if problem.model:
            problem.load("draw")
        if problem.alternatives:
            importlib.import_module(problem.alternatives)
        for solver in problem.solvers:
            solver.load()


def default_seed(instance: Instance) -> int:
    seed = instance.model.seed if instance.model else None
    return 0 if seed is None else solver_seed(seed)


def attempt(
    instance: Instance,
    solver: Solver,
    options: Spec,
    *,
    seed: int,
    time_limit: float,
    interrupt: Interrupt,
    target: float | None = None,
    is_shared: bool = False,
) -> Attempt:
    """One trial. `options` must have been prepared for this solver and instance.

    On an instance that `is_shared` with other trials, the solver builds its own layouts of the
    data, so that its time does not depend on who came before it.
    """
    solve = solver.load().solve
    scorer = instance.scorer
    if is_shared:
        scorer = type(scorer)(instance.data.without_layouts())
    began = time.perf_counter()
    deadline = interrupt.deadline(time_limit)
    run = Run(
        scorer.objective(),
        seed=seed,
        deadline=deadline,
        target=None if target is None else scorer.solver_target(target),
        time_limit=time_limit,
    )
    found: Answer = solve(scorer.solver_data(), options, run)
    return assess(instance, found, time.perf_counter() - began, target, deadline)


def assess(
    instance: Instance, found: Answer, seconds: float, target: float | None, deadline: Deadline
) -> Attempt:
    """Score what a solver has returned, and say why it stopped."""
    scorer = instance.scorer
    answer = instance.answer_kind.from_solver(found.values)
    metrics = {
        "seconds": seconds,
        **scorer.solver_metrics(found),
        **scoring.measure(instance, answer),
    }
    metrics["optimal"] |= found.optimal
    stopped: Stopped = "finished"
    if target is not None and scorer.reaches(metrics, target):
        stopped = "target"
    elif metrics["optimal"]:
        stopped = "optimal"
    elif deadline[CUT_SHORT]:
        stopped = "canceled" if deadline[CANCELED] else "time_limit"
    return Attempt(answer, metrics, stopped, found.confidence)
