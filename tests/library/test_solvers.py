"""What each solver is for. Time limits here are far beyond need: they never decide a test."""

import dataclasses
import math

import networkx as nx
import numpy as np
import plain
import pytest

import planted
from planted.data.graph import graph_from_pairs
from planted.instance import Instance
from planted.methods.pair_theory import optimal_overlap


def untold(**model):
    return dataclasses.replace(planted.generate(**model, seed=1), model=None)


def solve(instance, **settings):
    return planted.solve(instance, time_limit=300, **settings)


@pytest.mark.parametrize(
    ("solver", "model", "works"),
    [
        ("alg_2lin", {"arity": 2, "n": 1000, "c": 30, "q": 0.1}, True),
        ("algs_2lin", {"arity": 2, "n": 1000, "c": 30, "q": 0.2}, True),
        ("algs_2lin", {"arity": 2, "n": 1000, "c": 30, "q": 0.45}, False),
        ("alg_3lin", {"arity": 3, "n": 256, "c": 3, "q": 0.05}, True),
        ("alg_3lin", {"arity": 3, "n": 256, "c": 0.15, "q": 0}, False),
        ("algr_3lin", {"arity": 3, "n": 256, "c": 16, "q": 0.05}, True),
    ],
)
def test_watanabe(solver, model, works):
    assert solve({"problem": "xor", "seed": 1, **model}, solver=solver).metrics.success == works


@pytest.mark.parametrize(
    ("solver", "n", "k", "p", "works"),
    [
        ("degree", 1000, 280, 0.5, True),
        ("degree", 1000, 60, 0.5, False),
        ("spectral", 1000, 60, 0.5, True),
        ("spectral", 1000, 18, 0.5, False),
        ("spectral", 1000, 30, 0.1, True),
        ("quasipoly", 128, 20, 0.5, True),
        ("amp", 2000, 52, 0.5, True),
        ("amp", 2000, 20, 0.1, True),
        ("amp", 20_000, 30, 0.01, True),
        ("amp", 1000, 130, 0.9, True),
        ("auto", 1000, 17, 0.5, True),
        ("auto", 1000, 75, 0.9, True),
    ],
)
def test_cliques(solver, n, k, p, works):
    instance = untold(problem="clique", n=n, k=k, p=p)
    assert solve(instance, solver=solver, options={"k": k}).metrics.success == works


def test_the_operator_norm():
    instance = untold(problem="clique", n=500, k=0)
    signs = 2 * (plain.matrix_of(instance.data) + np.eye(500)) - 1
    norm = solve(instance, solver="spectral", options={"k": 0, "p": 0.5}).metrics.operator_norm
    assert norm == pytest.approx(np.linalg.norm(signs, 2), rel=0.01)


def test_auto_stops_at_a_clique_that_chance_cannot_explain():
    result = solve(untold(problem="clique", n=1500, k=24), threads=2)
    assert (result.stopped, result.metrics.exact) == ("finished", True)


def test_in_a_network_auto_goes_on_to_the_largest_clique():
    graph = nx.powerlaw_cluster_graph(3000, 8, 0.8, seed=1)
    result = solve(planted.read(graph, "clique"))
    assert result.metrics.optimal
    assert result.metrics.size == max(map(len, nx.find_cliques(graph)))


def test_a_dense_part_of_a_sparse_graph():
    dense = planted.generate(problem="clique", n=900, k=22, seed=1).data.edges
    sparse = planted.generate(problem="clique", n=100_000, k=0, p=1e-4, seed=1).data.edges
    graph = graph_from_pairs(100_000, np.concatenate([dense * 50, sparse]))
    assert solve(Instance("clique", graph), target=22).metrics.size == 22


@pytest.mark.parametrize(
    "model",
    [
        {"arity": 3, "n": 1000, "m": 4200, "q": 0.1},
        {"arity": 3, "n": 600, "m": 6000, "q": 0.25},
        {"arity": 3, "n": 40, "m": 9000, "q": 0.4},
        {"arity": 3, "n": 1000, "m": 1900, "q": 0.01},
        {"arity": 25, "n": 60, "m": 300, "q": 0.1},
        {"arity": 4, "n": 5000, "m": 5500, "q": 0},
    ],
)
def test_auto_does_as_well_as_the_planted_solution(model):
    instance = untold(problem="xor", **model)
    result = solve(instance, target=instance.data.unsatisfied(instance.hidden))
    assert result.stopped == "target"
    assert result.metrics.significant and result.metrics.overlap > 0.9


def test_mixed_arities_with_a_hub():
    rng = np.random.default_rng(1)
    truth = rng.choice([-1, 1], 400).astype(np.int8)
    rows = [rng.choice(400, rng.choice([1, 2, 3, 3, 3, 5]), replace=False) for _ in range(3000)]
    rows += [[0, *rng.choice(399, 2, replace=False) + 1] for _ in range(5000)]
    weights = [truth[row].prod() * rng.choice([-1, 1], p=[0.1, 0.9]) for row in rows]
    instance = Instance("xor", plain.system_of(400, rows, weights), hidden=truth)
    for solver in ("auto", "bp", "anneal"):
        assert solve(instance, solver=solver).metrics.exact


def test_gauss_proves_a_system_inconsistent():
    cycle = plain.system_of(50, [[i, (i + 1) % 50] for i in range(50)], [-1] + [1] * 49)
    metrics = solve(Instance("xor", cycle), solver="gauss").metrics
    assert (metrics.consistent, metrics.unsatisfied, metrics.optimal) == (False, 1, True)


@pytest.mark.parametrize("solver", ["auto", "anneal"])
@pytest.mark.parametrize("weights", [(-1, 1), (-3e8, 7e8, 5), (-0.31, 1e-3, 2.5)])
def test_max_cut_reaches_the_optimum_and_only_claims_what_it_proves(solver, weights):
    system = plain.random_system(np.random.default_rng(2), 14, 50, (2,), weights)
    everything = plain.all_assignments(14)
    best = ((everything[:, system.rows(2)].prod(axis=2) < 0) @ -system.weights).max()
    result = solve(Instance("maxcut", system), solver=solver, target=best)
    assert result.stopped == "target" and result.metrics.cut == pytest.approx(best)
    assert result.metrics.optimal == (solver == "auto")


@pytest.mark.parametrize("problem", ["xor", "bisection"])
def test_bp_learns_the_model_and_knows_its_overlap(problem):
    theta = math.sqrt(2 / 5)
    form = {"arity": 2, "q": (1 - theta) / 2} if problem == "xor" else {"snr": 2}
    instance = untold(problem=problem, n=30_000, degree=5, **form)
    result = solve(instance, solver="bp", options={"confidence": True})
    metrics, best = result.metrics, optimal_overlap(5, theta)
    assert metrics.significant
    assert metrics.overlap == pytest.approx(best, abs=0.02)
    assert metrics.expected_overlap == pytest.approx(best, abs=0.03)
    assert metrics.fitted_q == pytest.approx(form.get("q", 5 * (1 - theta) / 30_000), rel=0.08)
    right = np.array(result.assignment) * instance.hidden
    sure = np.array(result.confidence) > 0.95
    assert abs(right[sure].mean()) > 0.9 > abs(right[~sure].mean())


@pytest.mark.parametrize("solver", ["auto", "bethe_hessian", "spectral"])
@pytest.mark.parametrize(("a", "b"), [(30, 5), (5, 30), (500, 350), (350, 500)])
def test_bisection_of_either_sign_sparse_and_dense(solver, a, b):
    assert solve(untold(problem="bisection", n=1000, a=a, b=b), solver=solver).metrics.success


def test_added_cliques_do_not_mislead_bp():
    instance, rng = (
        untold(problem="bisection", n=50_000, degree=3, snr=1.8),
        np.random.default_rng(1),
    )
    pairs = np.column_stack(np.triu_indices(10, 1))
    cliques = [rng.choice(50_000, 10, replace=False)[pairs] for _ in range(10)]
    graph = graph_from_pairs(
        50_000, np.concatenate([instance.data.edges, *cliques], dtype=np.int32)
    )
    assert solve(dataclasses.replace(instance, data=graph)).metrics.overlap > 0.65


@pytest.mark.parametrize(
    ("small", "inside", "across"), [(300, 0.04, 0.004), (200, 0.3, 0.1), (100, 0.08, 0.004)]
)
def test_unequal_sides(small, inside, across):
    rates = [[inside, across], [across, inside]]
    graph = nx.stochastic_block_model([small, 1000 - small], rates, seed=1)
    sides = np.array(solve(planted.read(graph, "bisection")).assignment)
    assert abs(sides[:small].sum() - sides[small:].sum()) > 960


def test_the_karate_club():
    club = nx.karate_club_graph()
    sides = np.array(solve(planted.read(club, "bisection")).assignment)
    truth = np.array([1 if club.nodes[v]["club"] == "Officer" else -1 for v in club])
    # Member 8 had more friends in the club that he did not join, and member 9 one in each.
    assert set(np.flatnonzero(sides * sides[-1] != truth)) <= {8, 9}


@pytest.mark.parametrize(
    ("n", "a", "b", "proved"),
    [(600, 50, 5, True), (601, 5, 50, False), (600, 7, 2, False), (600, 5, 50, True)],
)
def test_balanced_halves(n, a, b, proved):
    result = solve(untold(problem="bisection", n=n, a=a, b=b), options={"balanced": True})
    assert abs(sum(result.assignment)) == n % 2
    assert result.metrics.exact or not result.metrics.optimal
    assert result.metrics.optimal or not proved


@pytest.mark.parametrize(
    ("solver", "model"),
    [
        ("bp", {"problem": "xor", "arity": 2, "n": 300, "degree": 6, "q": 0.5}),
        ("anneal", {"problem": "xor", "arity": 3, "n": 30, "m": 200, "q": 0.5}),
        ("auto", {"problem": "bisection", "n": 300, "a": 6, "b": 6}),
        ("auto", {"problem": "bisection", "n": 300, "p": 0.5, "q": 0.5}),
        ("exact", {"problem": "clique", "n": 80, "k": 0}),
    ],
)
def test_noise_is_not_significant(solver, model):
    instances = (
        dataclasses.replace(planted.generate(**model, seed=s), model=None) for s in range(100)
    )
    assert sum(solve(each, solver=solver).metrics.significant for each in instances) <= 1


def test_a_certificate_is_for_the_told_direction():
    options = {"balanced": True, "p": 0.6, "q": 0.1}
    for graph, least in ((nx.path_graph(4), 1), (nx.cycle_graph(8), 2), (nx.complete_graph(3), 2)):
        metrics = solve(planted.read(graph, "bisection"), options=options).metrics
        assert metrics.cut == least or not metrics.optimal


@pytest.mark.parametrize(("p", "q"), [(1, 0.5), (0.5, 1), (0.9, 0.3), (0.6, 0.05)])
def test_small_dense_bisections(p, q):
    models = ({"problem": "bisection", "n": 20, "p": p, "q": q, "seed": seed} for seed in range(20))
    assert sum(solve(model).metrics.success for model in models) >= 18


def test_one_heavy_edge_does_not_spoil_the_rest():
    graph = nx.gnp_random_graph(100, 0.06, 1)
    plain_cut = solve(planted.read(graph, "maxcut")).metrics.cut
    graph.add_edge("x", "y", weight=1e5)
    assert solve(planted.read(graph, "maxcut")).metrics.cut == 1e5 + plain_cut


@pytest.mark.parametrize(
    ("text", "target"), [(b"a b 1e-12\nb c 1e-12\n", 9e-12), (b"a b 1e12\nb c 1\n", 1e12 + 5)]
)
def test_a_near_miss_is_not_the_target(text, target):
    assert solve(planted.read(text, "maxcut"), target=target).stopped == "optimal"
