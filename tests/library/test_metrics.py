"""Metrics and targets at their edges, each against a value that is worked out by hand."""

import numpy as np
import plain
import pytest
from cases import drawn

import planted
from planted.core.answers import Spins
from planted.core.run import Run
from planted.instance import Instance
from planted.kernels.deadline import new_deadline
from planted.problems.clique.score import LargestClique
from planted.problems.clique.search.branch_and_bound import BranchAndBound
from planted.sweeps.statistics import time_to_solution


def with_contradictions(system, count):
    """So many equations 1 = −1, which no answer satisfies and no solver sees."""
    rows = [*plain.rows_of(system), *[[0, 0]] * count]
    return Instance("xor", plain.system_of(system.n, rows, [*system.weights, *[-1] * count]))


def test_a_target_counts_what_no_answer_can_satisfy():
    instance = drawn("xor", arity=2, n=100, degree=20, q=0.02)
    least = instance.data.unsatisfied(instance.hidden) + 500
    result = planted.solve(with_contradictions(instance.data, 500), target=least, time_limit=300)
    assert (result.stopped, result.metrics.unsatisfied) == ("target", least)


def test_a_trace_counts_what_no_answer_can_satisfy():
    system = drawn("xor", arity=2, n=2000, degree=5, q=0.3).data
    trace = planted.solve(with_contradictions(system, 5000), time_limit=1).trace
    assert len(trace) > 1 and all(unsatisfied > 5000 for _, unsatisfied in trace)


def test_an_undecided_variable_is_returned_as_one():
    assert Spins().from_solver(np.array([-1, 0, 1])).tolist() == [-1, 1, 1]


def test_an_equation_that_cancels_to_a_contradiction_is_inconsistent():
    system = drawn("xor", arity=3, n=100, m=90, q=0).data
    for count in (0, 1):
        metrics = planted.solve(with_contradictions(system, count), solver="gauss").metrics
        assert (metrics.consistent, metrics.unsatisfied) == (not count, count)


@pytest.mark.parametrize(("arity", "overlap"), [(2, 1), (3, -1), (4, 1)])
def test_the_mirror_image_is_the_truth_only_for_even_arity(arity, overlap):
    instance = drawn("xor", arity=arity, n=30, m=100, q=0)
    assert planted.score(instance, assignment=-instance.truth).overlap == overlap


def test_a_set_gains_no_overlap_by_holding_everything():
    instance = drawn("clique", n=100, k=20)
    assert planted.score(instance, vertices=range(1, 101)).overlap == 0.2
    assert planted.score(instance, vertices=instance.truth[:5]).overlap == 0.25


def test_a_set_that_is_no_clique_reaches_no_target():
    result = planted.solve(drawn("clique", n=300, k=10), solver="degree", target=10)
    assert result.metrics.size > 10 and not result.metrics.is_clique
    assert result.stopped == "finished"


def test_a_proof_waits_for_every_thread():
    graph = plain.graph_of(plain.random_matrix(np.random.default_rng(1), 60, 0.5))
    run = Run(LargestClique(graph), seed=0, deadline=new_deadline(600))
    proof = BranchAndBound(graph, run)
    slow = proof.search()
    next(slow)  # it is now inside a neighbourhood
    list(proof.search())
    assert not run.is_optimal
    list(slow)
    assert run.is_optimal


def test_time_to_solution():
    assert time_to_solution(3, 0.9) == pytest.approx(6)  # two trials both fail once in 100
    assert (time_to_solution(3, 1), time_to_solution(3, 0)) == (3, None)
