"""A solve's trace, warm start, several solutions, and checkpoints."""

import itertools

import networkx as nx
import numpy as np
import pytest
from cases import CASES
from harness import timeless

import planted
from planted.anytime import Checkpoint, Solve
from planted.core.history import thinned
from planted.problems import PROBLEMS
from planted.solving import Interrupt
from planted.specs.requests import SolveSettings

OPTIMISED = [name for name, problem in PROBLEMS.items() if not problem.why_no_target]


def hard(problem):
    return CASES[problem].hard(PROBLEMS[problem].solver("auto"))


def objective(instance, result):
    return getattr(result.metrics, instance.definition.objective)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_the_trace_improves_and_ends_at_the_answer(problem):
    instance = hard(problem)
    result = planted.solve(instance, time_limit=0.3)
    seconds, values = np.transpose(result.trace)
    assert (np.diff(seconds) >= 0).all() and (instance.sense * np.diff(values) > 0).all()
    assert (
        values[-1] == objective(instance, result) and seconds[-1] <= result.metrics.seconds + 1e-6
    )


def test_the_trace_of_several_parts_is_of_the_whole():
    graph = nx.disjoint_union_all(nx.gnm_random_graph(60, 300, seed) for seed in range(3))
    instance = planted.read(graph, "maxcut")
    solve = Solve(instance, SolveSettings())
    result = solve.run(Interrupt())
    assert len(result.trace) >= 3 and result.trace[-2][1] > result.metrics.cut / 2
    assert planted.score(instance, assignment=solve.checkpoint().answer).cut == result.metrics.cut


def test_a_long_trace_is_thinned():
    trace = []
    for step in range(5000):
        trace = thinned([*trace, (step, step)])
    assert 200 <= len(trace) <= 400 and (trace[0], trace[-1]) == ((0, 0), (4999, 4999))


@pytest.mark.parametrize("problem", OPTIMISED)
def test_no_solver_makes_a_start_worse(problem):
    instance = hard(problem)
    first = planted.solve(instance, time_limit=0.3)
    for solver in PROBLEMS[problem].solvers:
        if solver.arity in (None, *instance.arities):
            again = planted.solve(instance, solver=solver.name, start=first, time_limit=0.01)
            assert instance.sense * (objective(instance, again) - objective(instance, first)) >= 0
            assert again.trace[0] == (0, objective(instance, first))


def test_a_start_is_searched_from():
    """Far too faint to find, and easy from near by."""
    instance = planted.generate(problem="xor", arity=5, n=2000, m=12_000, q=0.1, seed=1)
    near = instance.truth * np.where(np.arange(2000) % 20, 1, -1)
    target = planted.score(instance, assignment=instance.truth).unsatisfied
    result = planted.solve(instance, start={"assignment": near}, target=target, time_limit=100)
    assert result.stopped == "target"


@pytest.mark.parametrize(
    ("problem", "start", "cause"),
    [
        ("clique", {"vertices": ["a", "c"]}, "no clique"),
        ("maxcut", {"assignment": [1]}, "start.assignment: 1 values"),
        ("bisection", {"assignment": [1, 1, -1]}, "likeliest"),
    ],
)
def test_a_bad_start_is_refused(problem, start, cause):
    with pytest.raises(planted.InvalidInput, match=cause):
        planted.solve(planted.read(b"a b\nb c\n", problem), start=start)


@pytest.mark.parametrize("problem", ["maxcut", "qubo", "ising"])
@pytest.mark.parametrize("count", [1, 6, 300])
def test_solutions_are_the_best_that_there_are(problem, count):
    upper = np.triu(np.random.default_rng(count).integers(-3, 4, (8, 8)), problem == "maxcut")
    upper[:, 7] = 0  # a variable that is free
    instance = planted.read(upper, problem)
    values = [0, 1] if problem == "qubo" else [1, -1]
    answers = list(itertools.product(values, repeat=8))[: 128 if problem == "maxcut" else 256]
    name = instance.definition.objective
    worths = sorted(
        instance.sense * getattr(planted.score(instance, assignment=x), name) for x in answers
    )
    result = planted.solve(instance, solutions=count)
    assert [instance.sense * each.objective for each in result.solutions] == worths[::-1][:count]
    assert len({tuple(each.assignment) for each in result.solutions}) == len(result.solutions)
    for each in result.solutions[:5]:
        assert getattr(planted.score(instance, assignment=each.assignment), name) == each.objective


def test_the_many_best_cuts_of_a_large_ring():
    result = planted.solve(planted.read(nx.cycle_graph(101), "maxcut"), solutions=102)
    assert [each.objective for each in result.solutions] == [100] * 101 + [98]


@pytest.mark.parametrize(("n", "p"), [(1, 0), (6, 0), (9, 1), (30, 0.5), (60, 0.7), (300, 0.02)])
@pytest.mark.parametrize("solver", ["auto", "degree"])
def test_every_maximum_clique_is_listed(n, p, solver):
    graph = nx.relabel_nodes(nx.gnp_random_graph(n, p, 1), str)
    maximal = set(map(frozenset, nx.find_cliques(graph)))
    size = max(map(len, maximal))
    maximum = {each for each in maximal if len(each) == size}
    instance = planted.read(graph, "clique")
    result = planted.solve(instance, solver=solver, options={"k": 1}, solutions=1000, time_limit=99)
    listed = [frozenset(each.vertices) for each in result.solutions]
    assert set(listed[: len(maximum)]) == maximum and maximal >= set(listed)
    assert result.complete and result.metrics.optimal and frozenset(result.vertices) in maximum
    assert planted.solve(instance, solutions=1, time_limit=99).complete == (len(maximum) == 1)


def test_a_list_that_the_clock_cuts_short_is_not_complete():
    result = planted.solve(hard("clique"), solutions=5, time_limit=0.05)
    assert result.complete is False and not result.metrics.optimal


def test_a_long_solve_resumes_and_a_short_one_starts_afresh():
    instance = planted.read(nx.gnm_random_graph(200, 1000, 1), "maxcut")
    settings = SolveSettings(time_limit=100)
    calm = Solve(instance, settings).run(Interrupt())
    poor = np.resize(np.int8([1, -1]), 200)
    trace = [(0.5, planted.score(instance, assignment=poor).cut)]
    afresh = Solve(instance, settings, Checkpoint(poor, trace, 3)).run(Interrupt())
    assert timeless(afresh.model_dump()) == timeless(calm.model_dump())
    spent = Checkpoint.unpack(Checkpoint(poor, trace, 0).pack(), 100)
    resumed = Solve(instance, settings, spent).run(Interrupt())
    assert (resumed.stopped, resumed.trace[:1]) == ("time_limit", trace)
    assert resumed.metrics.seconds >= 100

    best = Checkpoint(np.int8(calm.assignment), calm.trace, 3)
    hurried = Solve(instance, SolveSettings(time_limit=1e-9), best)
    assert (
        hurried.run(Interrupt()).metrics.cut
        == hurried.checkpoint().trace[-1][1]
        == calm.metrics.cut
    )


def test_a_start_is_matched_by_name():
    graph = nx.relabel_nodes(nx.gnm_random_graph(200, 1000, 1), lambda vertex: f"v{vertex}")
    first = planted.solve(planted.read(graph, "maxcut"), time_limit=0.2)
    backwards = planted.read(nx.Graph(list(graph.edges)[::-1]), "maxcut")
    assert planted.solve(backwards, start=first, time_limit=1e-9).trace[0] == (0, first.metrics.cut)
    with pytest.raises(planted.InvalidInput, match="not the names"):
        planted.solve(planted.read(nx.path_graph(200), "maxcut"), start=first)


def test_a_list_that_is_canceled_says_so_though_its_target_was_reached():
    interrupt = Interrupt()
    interrupt.set()
    settings = SolveSettings(target=1, solutions=9)
    assert Solve(hard("clique"), settings).run(interrupt).stopped == "canceled"
