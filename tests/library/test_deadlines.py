"""Each long kernel looks at the deadline itself, so a solve stops in the middle of one.

Most are given a deadline that has passed, and must leave their work undone. The searches that take
no deadline must instead return to Python after a bounded slice.
"""

import threading

import numpy as np
import plain
import pytest
from cases import drawn

from planted.anytime import solve_instance
from planted.core.objective import Objective
from planted.core.run import Run
from planted.kernels import bits
from planted.kernels import deadline as deadlines
from planted.kernels.deadline import CANCELED, CUT_SHORT, new_deadline
from planted.kernels.eigen import extreme_pair
from planted.methods.certificate import is_certified
from planted.methods.couplings import couplings_of_system
from planted.problems.bisection.search import multilevel
from planted.problems.clique.search import branch_and_bound, cores
from planted.problems.clique.solvers.moitra import quasipoly
from planted.problems.xor.search import checks, elimination
from planted.problems.xor.solvers.watanabe import alg_3lin, algs_2lin
from planted.solving import Interrupt
from planted.specs.requests import SolveSettings


def stopped_and_whole(work):
    """`work(deadline)` with no time, and with plenty. It must say that it was cut short."""
    passed, distant = new_deadline(0), new_deadline(600)
    outcomes = work(passed), work(distant)
    assert passed[CUT_SHORT] and not distant[CUT_SHORT]
    return outcomes


def test_a_deadline_passes_or_is_canceled():
    deadline = new_deadline(600)
    assert not deadlines.has_expired(deadline)
    deadline[CANCELED] = 1
    assert deadlines.has_expired(deadline) and deadlines.has_expired(new_deadline(0))


def test_lanczos():
    matrix = np.random.default_rng(1).standard_normal((200, 200), np.float32)

    def products(deadline):
        seen = []

        def multiply(x):
            seen.append(x)
            return (matrix + matrix.T) @ x

        extreme_pair(multiply, matrix[0], which="largest", tolerance=1e-4, deadline=deadline)
        return len(seen)

    stopped, whole = stopped_and_whole(products)
    assert stopped == 1 and whole > 20


def test_a_certificate_that_is_cut_short_claims_nothing():
    instance = drawn("xor", arity=2, n=100, degree=20, q=0)
    rows, weights = instance.data.rows(2), instance.data.weights

    def certify(deadline):
        run = Run(Objective(), seed=0, deadline=deadline)
        return is_certified(rows, weights, instance.hidden, run)

    assert stopped_and_whole(certify) == (False, True)


def test_peeling_and_neighbourhoods():
    graph = drawn("clique", n=20_000, k=0, p=0.0005).data
    stopped, whole = stopped_and_whole(lambda deadline: cores.peeling_order(graph, deadline)[1])
    assert (stopped >= whole).all() and (stopped > whole).any()  # still a bound on each core

    def searched(deadline):
        neighbourhoods = cores.Neighbourhoods(graph, new_deadline(600))
        neighbourhoods._deadline = deadline
        return len(list(neighbourhoods.each(lambda: 1)))

    stopped, whole = stopped_and_whole(searched)
    assert stopped <= 256 and whole > 10_000


def test_brute_force():
    matrix = drawn("clique", n=100, k=0).data.bits

    def search(deadline):
        """There is no clique of 15, so only the deadline can end the search early."""
        candidates = np.zeros((16, matrix.shape[1]), np.uint64)
        candidates[0] = bits.pack(np.arange(100, dtype=np.int32), matrix.shape[1])
        quasipoly._descend(matrix, candidates, np.zeros(16, np.int32), 0, 14, deadline)
        return len(bits.members(candidates[0]))

    stopped, whole = stopped_and_whole(search)
    assert stopped > 50 > whole  # first vertices that are left untried


def test_branch_and_bound_returns_after_each_slice():
    matrix = drawn("clique", n=300, k=0).data.bits
    steps = [steps for _, steps in branch_and_bound.larger_cliques(matrix, lambda: 11)]
    assert len(steps) > 3 and max(steps) < branch_and_bound._SLICE_STEPS + 400


def test_elimination():
    system = drawn("xor", arity=5, n=6000, m=6500, q=0).data
    equations = elimination._Table(system.starts, system.variables)
    holders = elimination._Table(*system.holders)
    odd = (system.weights < 0).astype(np.uint8)

    def propagate(deadline):
        used = np.zeros(system.m, bool)
        return elimination._propagate(equations, holders, system.degrees.copy(), used, deadline)

    stopped, (defined, parameters) = stopped_and_whole(propagate)
    assert sum(map(len, stopped)) < len(defined) + len(parameters)

    def express(deadline):
        matrix = np.zeros((system.m, bits.row_words(len(parameters) + 1)), np.uint64)
        chosen = np.arange(system.m, dtype=np.int32)
        elimination._express(equations, odd, defined, parameters, chosen, 6000, matrix, deadline)
        return matrix

    stopped, matrix = stopped_and_whole(express)
    assert not stopped.any() and matrix.any()
    stopped, pivots = stopped_and_whole(
        lambda deadline: elimination._triangulate(matrix.copy(), len(parameters), deadline)
    )
    assert not len(stopped) and len(pivots) > 100
    outcomes = stopped_and_whole(lambda deadline: elimination.eliminate(system, deadline))
    assert [outcome.consistent for outcome in outcomes] == [None, True]


def test_deriving_checks():
    system = drawn("xor", arity=3, n=300, m=1500, q=0).data
    keys = np.sort(checks._encode_all(system.rows(3), (system.weights < 0).astype(np.int32)))
    halves, links = np.sort(checks._halves(300, keys)), checks._link(300, keys)
    stopped, whole = stopped_and_whole(
        lambda deadline: checks._grow_triples(300, halves, links, 10**5, deadline)[1]
    )
    assert not len(stopped) and len(whole) > 1000


@pytest.mark.parametrize(("m", "kinds"), [(2000, {(2, 2)}), (6000, set())])
def test_a_dense_system_derives_no_more_than_can_be_used(m, kinds):
    system = drawn("xor", arity=3, n=100, m=m, q=0).data
    odd = (system.weights < 0).astype(np.int32)
    levels = checks.derive(100, system.rows(3), odd, new_deadline(600))
    assert {(level.arity, level.length) for level in levels} == kinds


def test_the_power_method():
    matrix = couplings_of_system(drawn("xor", arity=2, n=500, degree=10, q=0.2).data).pairs
    kept, start = (
        np.ones(500, np.float32),
        np.random.default_rng(1).standard_normal(500, np.float32),
    )
    stopped, whole = stopped_and_whole(
        lambda deadline: algs_2lin._power_method(matrix, kept, start.copy(), 50, deadline)
    )
    one_step = algs_2lin._power_method(matrix, kept, start.copy(), 1, new_deadline(600))
    assert np.array_equal(stopped, one_step) and not np.array_equal(stopped, whole)


def test_majority_votes():
    system = drawn("xor", arity=3, n=256, c=3, q=0).data

    def decided(deadline):
        x, votes, before = np.zeros((3, 256 * 64), np.int8)
        x[: 8 * 64] = 1
        weights = system.weights.astype(np.int8)
        alg_3lin._vote(system.rows(3), weights, x, votes, before, 80, deadline)
        return np.count_nonzero(x) // 64

    stopped, whole = stopped_and_whole(decided)
    assert stopped < 50 and whole == 256


def test_refining_a_split():
    graph = plain.graph_of(plain.random_matrix(np.random.default_rng(1), 200, 0.05), "sparse")
    level = multilevel._Level(graph.adjacency, graph.degrees.astype(float), 0.0)

    def cut(deadline):
        sides = np.resize(np.array([1, -1], np.int8), 200)
        multilevel._refine(level, sides, deadline)
        return graph.cut(sides > 0)

    stopped, whole = stopped_and_whole(cut)
    assert stopped == graph.cut(np.arange(200) % 2 == 0) > whole


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("solver", "model", "target"),
    [
        ("auto", {"problem": "xor", "arity": 3, "n": 3000, "m": 9000, "q": 0.5}, 0),
        ("anneal", {"problem": "xor", "arity": 2, "n": 3000, "m": 9000, "q": 0.5}, 0),
        ("gauss", {"problem": "xor", "arity": 9, "n": 500, "m": 2000, "q": 0.5}, 0),
        ("algr_3lin", {"problem": "xor", "arity": 3, "n": 10**5, "m": 10**5, "q": 0.5}, 0),
        ("auto", {"problem": "clique", "n": 3000, "k": 0}, 100),
        ("exact", {"problem": "clique", "n": 1000, "k": 0, "p": 0.9}, 900),
        ("quasipoly", {"problem": "clique", "n": 3000, "k": 0, "p": 0.9}, 900),
    ],
)
def test_a_cancel_in_mid_search_ends_what_would_run_for_days(solver, model, target, threads):
    """The timer only picks a moment: the test passes whenever it fires."""
    instance = drawn(**model)
    interrupt = Interrupt()
    threading.Timer(0.15, interrupt.set).start()
    settings = SolveSettings(solver=solver, target=target, time_limit=500_000, threads=threads)
    assert solve_instance(instance, settings, interrupt).stopped == "canceled"
