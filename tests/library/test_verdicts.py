"""`significant` is rare in noise, common with a signal, and a matter of the answer alone."""

import itertools

import numpy as np
import plain
import pytest
from families import NOISE, hubs, with_heavy_equations
from scipy import optimize, special

import planted
from planted.data import degree_model
from planted.data.graph import SparseGraph, graph_from_pairs
from planted.instance import Instance
from planted.problems.xor.significance import surprise_of_fit


@pytest.mark.parametrize("family", NOISE)
def test_noise_of_every_kind_is_not_significant(family):
    for seed in range(6):
        instance = NOISE[family](np.random.default_rng(seed))
        # Whatever has been found by then must pass, so the clock does not decide this.
        metrics = planted.solve(instance, time_limit=0.05).metrics
        assert not metrics.significant
        assert ("degrees" if instance.problem != "xor" else "random signs") in metrics.chance


@pytest.mark.parametrize("degree", [2, 10, 150])
@pytest.mark.parametrize("problem", ["xor", "bisection"])
def test_a_faint_answer_has_one_verdict(problem, degree):
    form = (
        {"snr": 1.5}
        if problem == "bisection"
        else {"arity": 2, "q": (1 - (1.5 / degree) ** 0.5) / 2}
    )
    instance = planted.generate(problem=problem, n=6000, degree=degree, **form, seed=1)
    result = planted.solve(instance, solver="bp", time_limit=300)
    assert result.metrics.significant
    assert planted.score(instance, assignment=result.assignment).significant
    # The graph's own evidence is no credit to an answer that ignores it.
    guess = np.random.default_rng(1).permutation(result.assignment)
    assert not planted.score(instance, assignment=guess).significant


def test_a_clique_of_ordinary_vertices_is_news_among_hubs():
    rng = np.random.default_rng(1)
    members = rng.choice(3000, 9, replace=False)
    pairs = np.r_[hubs(rng, 3000, 20_000), list(itertools.combinations(members, 2))]
    instance = Instance("clique", graph_from_pairs(3000, pairs.astype(np.int32)))
    largest = planted.solve(instance).metrics
    assert largest.size > 9 and not largest.significant
    assert planted.score(instance, vertices=members + 1).significant


def test_a_few_heavy_equations_do_not_hide_the_rest():
    instance = with_heavy_equations(np.random.default_rng(1))
    assert planted.score(instance, assignment=instance.truth).significant


@pytest.mark.parametrize("seed", range(4))
def test_the_bound_on_a_weighted_fit_holds_and_is_chernoffs(seed):
    rng = np.random.default_rng(seed)
    weights = rng.lognormal(0, seed, 14)
    system = plain.system_of(14, np.arange(14)[:, None], weights)
    totals = (plain.all_assignments(14) < 0) @ weights
    for unsatisfied in np.quantile(totals, [0.001, 0.05, 0.3]):
        surprise = surprise_of_fit(system, unsatisfied)
        assert np.mean(totals <= unsatisfied) <= np.exp(-surprise)
        tilts = np.geomspace(1e-5, 1e3, 4000)
        bounds = np.log(np.mean(np.exp(-tilts[:, None, None] * [0 * weights, weights]), axis=1))
        assert surprise == pytest.approx(max(-bounds.sum(axis=1) - tilts * unsatisfied), rel=0.01)


@pytest.mark.parametrize(("m", "exponent"), [(300, 0.9), (3000, 0.5), (12_000, 0.1)])
def test_the_degree_model_against_a_fit_of_every_vertex(m, exponent):
    graph = graph_from_pairs(100, hubs(np.random.default_rng(1), 100, m, exponent))
    degrees = graph.degrees[graph.degrees > 0]

    def chances(log_x):
        return special.expit(np.add.outer(log_x, log_x)) * (1 - np.eye(len(log_x)))

    exact = chances(
        optimize.least_squares(lambda x: chances(x).sum(axis=1) - degrees, 0.0 * degrees).x
    )
    side, clique = np.arange(len(degrees)) % 3 == 0, np.arange(0, 60, 6)
    cut = degree_model.expected_cut(graph.degree_model, degrees[side])
    assert cut == pytest.approx(exact[side][:, ~side].sum(), rel=0.003)
    together = np.log(exact[np.ix_(clique, clique)][np.triu_indices(10, 1)]).sum()
    found = degree_model.log_chance_of_clique(graph.degree_model, degrees[clique])
    assert found == pytest.approx(together, rel=0.02)


def test_counts_go_past_single_precision():
    leaves = 2**24 + 3
    edges = np.zeros((leaves, 2), np.int32)
    edges[:, 1] = np.arange(1, leaves + 1)
    assert SparseGraph(leaves + 1, edges).cut(np.arange(leaves + 1) > 0) == leaves
    rows = plain.system_of(2, [[0, 1]] * 4, [2.0**53, 1, 1, -(2.0**53)])
    assert rows.reduced.weights.tolist() == [2]
