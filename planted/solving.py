"""The one path from an instance and a solver's name to a scored answer."""

import importlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted import scoring
from planted.arrays import Int64s, Singles
from planted.instance import Instance
from planted.kernels.alarm import CANCELED, HEARD, new_alarm
from planted.solvers.contract import Answer, Run, signs
from planted.specs.base import Spec, derive_seed
from planted.specs.catalog import Solver, find_solver
from planted.specs.requests import SolveSettings
from planted.specs.results import Metrics, SolveResult, Stopped
from planted.system import XorSystem


class Interrupt:
    """Lets another thread stop the solve in progress, and every later one."""

    def __init__(self) -> None:
        self.is_set = False
        self._alarm = new_alarm(0)

    def set(self) -> None:
        self.is_set = True
        self._alarm[CANCELED] = 1

    def alarm(self, seconds: float) -> Int64s:
        self._alarm = alarm = new_alarm(seconds)
        if self.is_set:
            alarm[CANCELED] = 1
        return alarm


@dataclass(frozen=True)
class Attempt:
    answer: NDArray[Any]
    metrics: dict[str, Any]
    stopped: Stopped
    confidence: Singles | None


def load_solver(solver: Solver) -> Callable[[Any, Any, Run], Answer]:
    """Importing a solver compiles its kernels, or reads them from the cache."""
    module = importlib.import_module(f"planted.solvers.{solver.module}")
    solve: Callable[[Any, Any, Run], Answer] = module.solve
    return solve


def default_seed(instance: Instance) -> int:
    """One-way, so that a solver cannot draw the instance again."""
    seed = instance.model.seed if instance.model else None
    return 0 if seed is None else derive_seed("solver", seed)


def attempt(
    instance: Instance,
    solver: Solver,
    options: Spec,
    *,
    seed: int,
    time_limit: float,
    interrupt: Interrupt,
    target: float | None = None,
    threads: int = 1,
) -> Attempt:
    solve, data = load_solver(solver), instance.data
    began, alarm = time.perf_counter(), interrupt.alarm(time_limit)
    goal = _solver_target(instance, target)
    run = Run(seed=seed, alarm=alarm, target=goal, threads=threads, time_limit=time_limit)
    found = solve(data.reduced if isinstance(data, XorSystem) else data, options, run)
    seconds = time.perf_counter() - began

    is_clique = instance.problem == "clique"
    answer = np.sort(found.values).astype(np.int32) if is_clique else signs(found.values)
    metrics = {"seconds": seconds, **found.metrics, **scoring.measure(instance, answer)}
    metrics["optimal"] |= found.optimal
    if instance.problem == "xor":
        metrics["undecided"] = instance.n - int(np.count_nonzero(found.values))
    if isinstance(data, XorSystem) and "consistent" in metrics:
        metrics["consistent"] &= _unavoidable(data) == 0
    return Attempt(answer, metrics, _why_stopped(data, metrics, target, alarm), found.confidence)


def solve_instance(
    instance: Instance, settings: SolveSettings, interrupt: Interrupt
) -> SolveResult:
    data, told = instance.data, instance.model.told if instance.model else {}
    arities = data.reduced.distinct_arities if isinstance(data, XorSystem) else ()
    options = settings.check(instance.problem, told, arities)
    seed = default_seed(instance) if settings.seed is None else settings.seed
    done = attempt(
        instance,
        find_solver(instance.problem, settings.solver),
        options,
        seed=seed,
        time_limit=settings.time_limit,
        interrupt=interrupt,
        target=settings.target,
        threads=settings.threads,
    )
    confidence, is_clique = done.confidence, instance.problem == "clique"
    return SolveResult(
        solver=settings.solver,
        stopped=done.stopped,
        seed=seed,
        assignment=None if is_clique else done.answer.tolist(),
        vertices=instance.names(done.answer) if is_clique else None,
        labels=None if is_clique else instance.labels,
        confidence=None if confidence is None else confidence.astype(float).round(4).tolist(),
        metrics=Metrics(**done.metrics),
    )


def _unavoidable(system: XorSystem) -> float:
    """The weight of the equations that reduce to +1 = −1."""
    if system.reduced.m == system.m:
        return 0.0
    ones = np.ones(system.n, np.int8)
    return system.unsatisfied(ones) - system.reduced.unsatisfied(ones)


def _solver_target(instance: Instance, target: float | None) -> float | None:
    """For equations, the target as the most weight of the reduced system left unsatisfied."""
    data = instance.data
    if target is None or not isinstance(data, XorSystem):
        return target
    if instance.problem == "maxcut":
        target = data.reduced.unsatisfied(np.ones(data.n, np.int8)) - target
    else:
        target -= _unavoidable(data)
    return target + data.rounding


def _why_stopped(
    data: object, metrics: dict[str, Any], target: float | None, alarm: Int64s
) -> Stopped:
    if target is not None:
        rounding = 2 * data.rounding if isinstance(data, XorSystem) else 0
        if "unsatisfied" in metrics:
            is_reached = metrics["unsatisfied"] <= target + rounding
        else:
            value = metrics["cut"] if "cut" in metrics else metrics["size"] * metrics["is_clique"]
            is_reached = value >= target - rounding
        if is_reached:
            return "target"
    if metrics["optimal"]:
        return "optimal"
    if alarm[HEARD]:
        return "canceled" if alarm[CANCELED] else "time_limit"
    return "finished"
