"""The contract that every solver keeps."""

import dataclasses

import numpy as np
import plain
import pytest

import planted
from planted.instance import Instance
from planted.solving import Interrupt, solve_instance
from planted.specs.catalog import SOLVERS
from planted.specs.requests import SolveSettings

each_solver = pytest.mark.parametrize("solver", SOLVERS, ids=lambda solver: solver.module)


def easy(solver):
    models = {
        "xor": {
            "arity": solver.arity or 2,
            "n": 64,
            "degree": 150 if solver.arity == 3 else 20,
            "q": 0.02,
        },
        "clique": {"n": 200, "k": 110},
        "bisection": {"n": 300, "a": 40, "b": 4},
    }
    return planted.generate(problem=solver.problems[0], **models[solver.problems[0]], seed=5)


def hard(solver):
    models = {
        "xor": {"arity": solver.arity or 3, "n": 2000, "m": 6000, "q": 0.4},
        "clique": {"n": 1500, "k": 17},
        "bisection": {"n": 5000, "a": 5, "b": 4},
    }
    return planted.generate(problem=solver.problems[0], **models[solver.problems[0]], seed=5)


def answer_of(result):
    return result.assignment or result.vertices


@each_solver
def test_it_solves_an_easy_instance_the_same_way_twice(solver):
    first, again = (
        planted.solve(easy(solver), solver=solver.name, time_limit=600) for _ in range(2)
    )
    assert first.metrics.success and first.metrics.significant
    assert first.stopped in ("finished", "optimal")
    assert answer_of(first) == answer_of(again)


@each_solver
def test_it_is_blind_to_the_truth(solver):
    instance = easy(solver)
    bare = dataclasses.replace(instance, hidden=None, model=None)
    told = planted.solve(instance, solver=solver.name, seed=3)
    untold = planted.solve(bare, solver=solver.name, seed=3, options=instance.model.told)
    assert answer_of(told) == answer_of(untold)
    assert untold.metrics.overlap is None


@each_solver
def test_it_refuses_unknown_options(solver):
    with pytest.raises(planted.InvalidInput, match=r"options\.nonsense"):
        planted.solve(easy(solver), solver=solver.name, options={"nonsense": 1})


@each_solver
@pytest.mark.parametrize("threads", [1, 2])
def test_it_returns_its_best_when_stopped(solver, threads):
    instance, interrupt = hard(solver), Interrupt()
    late = planted.solve(instance, solver=solver.name, time_limit=1e-6, threads=threads)
    interrupt.set()
    settings = SolveSettings(solver=solver.name, time_limit=10**5, threads=threads)
    canceled = solve_instance(instance, settings, interrupt)
    if solver.name != "degree":  # which has no loop to stop
        assert (late.stopped, canceled.stopped) == ("time_limit", "canceled")
    for result in (late, canceled):
        assert not result.metrics.optimal
        assert result.vertices is not None or len(result.assignment) == instance.n


def odd_graphs():
    cycle = np.roll(np.eye(8, dtype=int), 1, axis=1)
    star = np.zeros((40, 40), int)
    star[0, 1:] = 1
    triangles = np.kron(np.diag([1, 0, 1]), np.ones((3, 3), int))
    shapes = [np.zeros((1, 1)), np.zeros((5, 5)), np.ones((2, 2)), np.ones((70, 70)), triangles]
    return [*shapes, cycle + cycle.T, star + star.T]


@each_solver
@pytest.mark.parametrize("form", ["dense", "sparse"])
def test_it_is_sound_on_empty_tiny_and_disconnected_instances(solver, form):
    problem = solver.problems[0]
    for matrix in odd_graphs():
        graph = plain.graph_of(matrix, form)
        if problem == "xor":
            rows = [[*pair, graph.n][: solver.arity or 2] for pair in graph.edges.tolist()]
            system = plain.system_of(graph.n + (solver.arity == 3), rows, -np.ones(len(rows)))
            result = planted.solve(Instance(problem, system), solver=solver.name, time_limit=0.2)
            assert result.metrics.unsatisfied == plain.unsatisfied(system, result.assignment)
        elif problem == "bisection":
            result = planted.solve(Instance(problem, graph), solver=solver.name)
            assert result.metrics.cut == graph.cut(np.array(result.assignment) > 0)
        else:
            for k in (0, 3, 100):
                result = planted.solve(
                    Instance(problem, graph), solver=solver.name, options={"k": k}
                )
                assert result.metrics.size == len(set(result.vertices))
                assert result.metrics.is_clique or solver.name in ("degree", "spectral")
