"""`Run.offer`, which keeps the best answer for every search."""

import numpy as np
import plain
import pytest
from cases import drawn

from planted.core.run import Offered, Run
from planted.kernels.deadline import new_deadline
from planted.problems.clique.score import LargestClique
from planted.problems.xor.score import LeastUnsatisfied


def run_of(objective, target=None):
    return Run(objective, seed=0, deadline=new_deadline(600), target=target)


def spins(*values):
    return np.array(values, np.int8)


def work(run, seconds):
    list(run.confirmation.metered(cost for cost in [seconds]))


def test_the_better_parts_of_two_assignments_are_kept():
    run = run_of(LeastUnsatisfied(plain.system_of(3, [[0], [1], [2]], [-1, -2, -4])), target=1)
    assert (run.value, run.is_over()) == (7, False)
    assert run.offer(spins(1, -1, 1)) == Offered.AS_GOOD
    assert run.offer(spins(1, 1, -1)) == Offered.WORSE  # in one part, and better in another
    assert (run.best.tolist(), run.value) == ([1, -1, -1], 1)
    assert run.is_over() and not run.answer().optimal
    run.offer(spins(-1, 1, 1))
    assert run.answer().optimal


@pytest.mark.parametrize(("target", "is_confirmed"), [(None, True), (99, False)])
def test_ten_arrivals_at_a_hidden_clique_confirm_it(target, is_confirmed):
    instance = drawn("clique", n=200, k=30)
    run = run_of(LargestClique(instance.data), target)
    assert run.offer(instance.hidden) == Offered.AS_GOOD
    work(run, 1)
    work(run, 100)
    assert run.offer(instance.hidden[1:], fresh_starts=50) == Offered.WORSE
    run.offer(instance.hidden, fresh_starts=9)
    assert not run.is_over()
    assert (run.offer(instance.hidden, fresh_starts=1) == Offered.ARRIVED) == is_confirmed
    assert run.is_over() == is_confirmed and not run.is_optimal


def test_a_clique_that_chance_explains_is_never_confirmed():
    instance = drawn("clique", n=200, k=5)
    run = run_of(LargestClique(instance.data))
    for _ in range(5):
        assert run.offer(instance.hidden, fresh_starts=1000) == Offered.AS_GOOD
        work(run, 1)
    assert not run.is_over()
    run.prove(instance.hidden)
    assert run.is_over() and run.answer().optimal
