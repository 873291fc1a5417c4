"""The contract that every solver of every problem keeps. tests/cases.py has their instances."""

import dataclasses

import numpy as np
import plain
import pytest
from cases import CASES

import planted
from planted.anytime import solve_instance
from planted.problems import PROBLEMS
from planted.solving import Interrupt
from planted.specs.requests import SolveSettings

each_solver = pytest.mark.parametrize(
    ("problem", "solver"),
    [
        pytest.param(problem.name, solver, id=f"{problem.name}-{solver.name}")
        for problem in PROBLEMS.values()
        for solver in problem.solvers
        if problem.data == "equations" or solver.arity in (None, 2)
    ],
)


def answer_of(result):
    return result.assignment or result.vertices


def assert_counted_right(instance, result):
    counted = CASES[instance.problem].count(instance, result)
    assert instance.definition.objective in counted
    assert {name: getattr(result.metrics, name) for name in counted} == counted
    answer = {"assignment": result.assignment, "vertices": result.vertices}
    scored = planted.score(instance, **answer)
    assert all(getattr(scored, name) == getattr(result.metrics, name) for name in counted)
    assert scored.significant == result.metrics.significant


@each_solver
def test_it_solves_an_easy_instance_the_same_way_twice(problem, solver):
    instance = CASES[problem].easy(solver)
    first, again = (planted.solve(instance, solver=solver.name, time_limit=600) for _ in range(2))
    assert first.metrics.success and first.metrics.significant
    assert first.stopped in ("finished", "optimal")
    assert answer_of(first) == answer_of(again)
    assert_counted_right(instance, first)


@each_solver
def test_it_is_blind_to_the_truth(problem, solver):
    instance = CASES[problem].easy(solver)
    bare = dataclasses.replace(instance, hidden=None, model=None)
    options = instance.model.told if instance.model else {}
    told = planted.solve(instance, solver=solver.name, seed=3, time_limit=600)
    untold = planted.solve(bare, solver=solver.name, seed=3, time_limit=600, options=options)
    assert answer_of(told) == answer_of(untold)
    assert untold.metrics.overlap is None


@each_solver
def test_it_refuses_unknown_options(problem, solver):
    with pytest.raises(planted.InvalidInput, match=r"options\.nonsense"):
        planted.solve(CASES[problem].easy(solver), solver=solver.name, options={"nonsense": 1})


@each_solver
@pytest.mark.parametrize("threads", [1, 2])
def test_it_returns_its_best_when_stopped(problem, solver, threads):
    instance = CASES[problem].hard(solver)
    late = planted.solve(instance, solver=solver.name, time_limit=1e-9, threads=threads)
    interrupt = Interrupt()
    interrupt.set()
    settings = SolveSettings(solver=solver.name, time_limit=10**5, threads=threads)
    canceled = solve_instance(instance, settings, interrupt)
    if solver.name != "degree":  # which has no loop to stop
        assert (late.stopped, canceled.stopped) == ("time_limit", "canceled")
    for result in (late, canceled):
        assert not result.metrics.optimal
        assert_counted_right(instance, result)


def odd_graphs():
    cycle = np.roll(np.eye(8, dtype=int), 1, axis=1)
    star = np.zeros((40, 40), int)
    star[0, 1:] = 1
    triangles = np.kron(np.diag([1, 0, 1]), np.ones((3, 3), int))
    shapes = [np.zeros((1, 1)), np.zeros((5, 5)), np.ones((2, 2)), np.ones((70, 70)), triangles]
    return [*shapes, cycle + cycle.T, star + star.T]


@each_solver
@pytest.mark.parametrize("form", ["dense", "sparse"])
def test_it_is_sound_on_empty_tiny_and_disconnected_instances(problem, solver, form):
    case = CASES[problem]
    for matrix in odd_graphs():
        instance = case.from_graph(solver, plain.graph_of(matrix, form))
        for options in case.options:
            result = planted.solve(instance, solver=solver.name, options=options, time_limit=0.05)
            assert_counted_right(instance, result)
            assert result.metrics.is_clique is not False or solver.name in ("degree", "spectral")
