"""Each kernel against plain numpy or brute force. CI also runs this file for a generic CPU."""

import itertools

import networkx as nx
import numpy as np
import plain
import pytest
from families import exact_cost

import planted
from planted.core.objective import Objective
from planted.core.run import Run
from planted.data.graph import PackedPart, graph_from_pairs
from planted.instance import Instance
from planted.kernels import bits, forest
from planted.kernels.deadline import new_deadline
from planted.kernels.eigen import extreme_pair
from planted.kernels.vector import WORDS, aligned_zeros
from planted.methods.beliefs import Propagation
from planted.methods.certificate import is_certified
from planted.methods.couplings import couplings_of_system
from planted.problems.clique.search import cores, maximal, tabu
from planted.problems.xor import moves
from planted.problems.xor.search import chains, checks, exhaustive
from planted.problems.xor.search.elimination import eliminate
from planted.problems.xor.search.replicas import LaneReplicas, SingleReplica

AWKWARD_SIZES = [1, 2, 63, 64, 65, 511, 513, 600]


@pytest.fixture(params=range(4))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def run():
    return Run(Objective(), seed=0, deadline=new_deadline(600))


@pytest.mark.parametrize("form", ["dense", "sparse"])
@pytest.mark.parametrize("n", AWKWARD_SIZES)
def test_graph_operations(n, form):
    rng = np.random.default_rng(n)
    matrix = plain.random_matrix(rng, n, 0.4)
    graph, subset = plain.graph_of(matrix, form), rng.random(n) < 0.5
    order, x = rng.permutation(n)[: n // 2 + 1].astype(np.int32), rng.standard_normal(n, np.float32)
    assert np.array_equal(plain.matrix_of(graph), matrix)
    assert np.array_equal(graph.degrees, matrix.sum(axis=1))
    assert np.array_equal(graph.neighbours_in(subset), matrix @ subset)
    assert graph.cut(subset) == matrix[subset][:, ~subset].sum()
    assert np.array_equal(plain.matrix_of(graph.induce(order)), matrix[order][:, order])
    assert np.allclose(graph.multiply(x), matrix @ x, atol=0.04)
    part = PackedPart(graph.bits, order)
    assert np.allclose(part.multiply(x[order]), matrix[order][:, order] @ x[order], atol=0.04)


@pytest.mark.parametrize("n", AWKWARD_SIZES)
def test_mirror_leaves_the_padding_empty(n):
    lower = np.tril(np.random.default_rng(n).random((n, n)) < 0.5)
    matrix = bits.empty_matrix(n)
    matrix.view(np.uint8)[:, : (n + 7) // 8] = np.packbits(lower, axis=1, bitorder="little")
    bits.mirror(matrix)
    assert np.array_equal(plain.unpacked(matrix)[:, :n], lower ^ lower.T)
    assert not plain.unpacked(matrix)[:, n:].any()


def test_pairs_become_a_simple_graph(rng):
    pairs = rng.integers(50, size=(300, 2), dtype=np.int32)
    wanted = sorted({(min(u, v), max(u, v)) for u, v in pairs.tolist() if u != v})
    assert list(map(tuple, graph_from_pairs(50, pairs).edges.tolist())) == wanted


@pytest.mark.parametrize("n", [1, 3, 40, 300])
@pytest.mark.parametrize("which", ["largest", "magnitude"])
def test_lanczos(rng, n, which):
    matrix = rng.standard_normal((n, n)).astype(np.float32)
    matrix = matrix + matrix.T - 0.2
    start, values = rng.standard_normal(n, np.float32), np.linalg.eigvalsh(matrix)
    found = extreme_pair(
        matrix.__matmul__, start, which=which, tolerance=1e-4, deadline=new_deadline(600)
    )
    wanted = values[-1] if which == "largest" else values[np.abs(values).argmax()]
    assert found.value == pytest.approx(wanted, rel=1e-3, abs=1e-3)
    assert found.norm == pytest.approx(np.abs(values).max(), rel=1e-3)
    assert np.linalg.norm(matrix @ found.vector - found.value * found.vector) < 1e-3 * found.norm


def test_reduction_changes_the_score_by_a_constant(rng):
    rows = [rng.integers(6, size=rng.integers(0, 9)) for _ in range(40)]
    system = plain.system_of(6, rows, rng.integers(-3, 4, 40))
    everything = plain.all_assignments(6)
    gap = plain.unsatisfied(system, everything) - plain.unsatisfied(system.reduced, everything)
    assert np.ptp(gap) == 0
    assert all(row == sorted(set(row)) for row in plain.rows_of(system.reduced))
    assert len(set(map(tuple, plain.rows_of(system.reduced)))) == system.reduced.m
    x = everything[13].astype(np.int8)
    assert system.unsatisfied(x) == plain.unsatisfied(system, x)


def test_exhaustion(rng):
    system = plain.random_system(rng, 11, 60, weights=rng.standard_normal(9)).reduced
    least = plain.unsatisfied(system, plain.all_assignments(11)).min()
    assert system.unsatisfied(exhaustive.best_assignment(system)) == pytest.approx(least)


WIDE_WEIGHTS = [-1e12, 1e12, 3e6, -1, 1, 1e-5, -2e-5]


@pytest.mark.parametrize("arities", [(2,), (1, 2, 3)])
def test_exhaustion_is_exact_at_every_scale(rng, arities):
    instance = Instance("xor", plain.random_system(rng, 8, 30, arities, WIDE_WEIGHTS).reduced)
    least = min(exact_cost(instance, each) for each in plain.all_assignments(8))
    assert exact_cost(instance, exhaustive.best_assignment(instance.data)) == least


@pytest.mark.parametrize("arities", [(2,), (1, 2, 3)])
def test_recombination_and_descent_are_exact(rng, arities):
    instance = Instance("xor", plain.random_system(rng, 40, 45, arities, WIDE_WEIGHTS).reduced)
    system = instance.data
    for _ in range(20):
        own, other = rng.choice(np.array([-1, 1], np.int8), (2, 40))
        child, gained, lost, _ = moves.recombine(system, own, other)
        costs = [exact_cost(instance, each) for each in (child, own, other)]
        assert costs[0] == min(costs) and gained == (costs[0] < costs[1])
        assert lost == (costs[0] < costs[2])
        bottom = moves.descend(system, own)
        flips = bottom * (1 - 2 * np.eye(40, dtype=int))
        assert exact_cost(instance, bottom) <= min(exact_cost(instance, each) for each in flips)


def test_union_find(rng):
    pairs = rng.integers(60, size=(40, 2), dtype=np.int32)
    graph = nx.empty_graph(60)
    graph.add_edges_from(pairs.tolist())
    size, numbers, _ = forest.components(60, np.arange(0, 81, 2, dtype=np.int32), pairs.ravel())
    found = [set(np.flatnonzero(numbers == number).tolist()) for number in range(size)]
    assert found == list(nx.connected_components(graph))
    for count in (10, 25, 40):
        is_bipartite = nx.is_bipartite(nx.Graph(pairs[:count].tolist()))
        assert forest.colour_apart(forest.new_forest(60), pairs[:count]) == is_bipartite
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    scores = rng.standard_normal(len(pairs), np.float32)
    _, numbers, signs = forest.strongest_links(60, pairs, scores)
    for vertex in np.unique(pairs):
        link = np.abs(scores * (pairs == vertex).any(axis=1)).argmax()
        assert np.ptp(numbers[pairs[link]]) == 0
        assert signs[pairs[link]].prod() == np.sign(scores[link])


@pytest.mark.parametrize("arities", [(2,), (3,), (1, 2, 5), (60,)])
def test_elimination(rng, arities):
    outcomes = set()
    for n, m in itertools.product((5, 70, 700), (0.4, 0.92, 1.0, 1.5)):
        system = plain.random_system(rng, n, int(m * n), arities).reduced
        assignment, consistent = eliminate(system, new_deadline(600))
        assert consistent == plain.is_consistent(system)
        assert (system.unsatisfied(assignment) == 0) == consistent
        outcomes.add(consistent)
    assert outcomes == {True, False}


@pytest.mark.parametrize("kind", [LaneReplicas, SingleReplica])
@pytest.mark.parametrize("scale", [1, 300, 10**6, 0.37])
def test_annealing_samples_the_boltzmann_distribution(kind, scale):
    rng = np.random.default_rng(1)
    system = plain.random_system(rng, 5, 12, weights=scale * np.array([-2, -1, 1, 2])).reduced
    couplings = couplings_of_system(system)
    unit = 1 if scale >= 1 else np.abs(system.weights).max()
    energies = 2 * plain.unsatisfied(system, plain.all_assignments(5)) / scale
    chances = np.exp(-energies / 3) / np.exp(-energies / 3).sum()
    replicas, seen = kind(couplings, rng), []
    replicas.restart(None)
    for _ in range(3000):
        replicas.sweep(np.full(3, 3 * scale / unit))
        spins = replicas._rows[:5, 0] | 1 if kind is LaneReplicas else replicas.leaders(1)[0][0]
        seen.append(2 * system.unsatisfied(spins.astype(np.int8)) / scale)
    assert np.mean(seen) == pytest.approx(chances @ energies, abs=0.35)


def test_the_best_lane_is_the_best(rng):
    system = plain.random_system(rng, 30, 90, weights=(-3, -1, 2)).reduced
    replicas = LaneReplicas(couplings_of_system(system), rng)
    replicas.restart(None)
    replicas.sweep(np.full(2, 5.0))
    scores = plain.unsatisfied(system, (replicas._rows[:30] | 1).T)
    (best, *_), ties = replicas.leaders(3)
    assert (system.unsatisfied(best), ties) == (scores.min(), (scores == scores.min()).sum())


def test_belief_propagation_is_exact_on_a_tree(rng, run):
    rows = [[0], [3], [5], [6], [8], [0, 1], [1, 2, 3], [2, 4], [4, 5, 6, 7], [7, 8]]
    system = plain.system_of(9, rows, rng.choice([-1, 1], len(rows)))
    fit = Propagation(
        couplings_of_system(system), np.full(9, 0.1, np.float32), theta=0.7, learns=False
    )
    for _ in range(30):
        fit.advance()
    everything, broken = (
        plain.all_assignments(9),
        plain.unsatisfied(system, plain.all_assignments(9)),
    )
    ratios = 1.7 ** (system.m - broken) * 0.3**broken
    assert np.allclose(fit.means, ratios @ everything / ratios.sum(), atol=1e-4)
    assert fit.evidence() == pytest.approx(np.log(ratios.mean()), abs=1e-3)


def test_derived_checks_hold_without_noise(rng):
    instance = planted.generate(problem="xor", arity=3, n=300, m=900, q=0, seed=rng.integers(99))
    system, values = instance.data, np.append(instance.hidden, 1)
    levels = checks.derive(
        300, system.rows(3), (system.weights < 0).astype(np.int32), new_deadline(600)
    )
    assert {level.arity for level in levels} == {1, 2, 3}
    for level in levels:
        assert np.array_equal(values[level.variables].prod(axis=1), 1 - 2 * level.odd)
        assert ((level.variables < 300).sum(axis=1) == level.arity).all()


def chain_values(state, n):
    return plain.unpacked(state[:n]).T.astype(int)


def test_cold_chains_take_the_weighted_majority(rng):
    n, weights = 12, [1, 6, 4]
    levels = []
    for arity, count in ((3, 90), (2, 25), (1, 5)):
        variables = np.full((count, 3), n, np.int32)
        variables[:, :arity] = [rng.choice(n, arity, replace=False) for _ in range(count)]
        levels.append(
            checks.Checks(arity, 1, variables, rng.integers(2, size=count, dtype=np.int32))
        )
    state = aligned_zeros((n + 2, WORDS), np.uint64)
    state[:n], state[n + 1] = rng.integers(2**64, size=(n, WORDS), dtype=np.uint64), 2**64 - 1
    wanted = chain_values(state, n + 1)

    def broken(values, level):
        return ((values[:, level.variables].sum(axis=2) + level.odd) % 2).sum(axis=1)

    first = levels[0]
    assert np.array_equal(
        chains.violations(state.ravel(), first.variables, first.odd), broken(wanted, first)
    )
    for i in range(n):
        flipped = wanted ^ (np.arange(n + 1) == i)
        cost = sum(
            w * (broken(flipped, c) - broken(wanted, c))
            for w, c in zip(weights, levels, strict=True)
        )
        wanted[cost <= 0] = flipped[cost <= 0]
    chains.sweep(chains.lay_out(n, levels, weights), state.ravel(), 1e6, 1, 1)
    assert np.array_equal(chain_values(state, n + 1), wanted)


@pytest.mark.parametrize("sizes", [(1,), (1, 2), (1, 0.3)])
def test_a_certificate_is_given_to_optima_and_to_nothing_else(rng, run, sizes):
    everything = plain.all_assignments(10).astype(np.int8)
    verdicts = {True: [], False: []}
    for noise in np.linspace(0, 0.4, 20):
        pairs = np.argwhere(np.triu(rng.random((10, 10)) < 0.6, 1)).astype(np.int32, order="C")
        signs = np.where(rng.random(len(pairs)) < noise, -1.0, 1.0)
        weights = signs * rng.choice(sizes, len(pairs))
        scores = everything[:, pairs].prod(axis=2) @ weights
        # The runners-up are the hardest to tell from an optimum.
        for place in np.argsort(-scores)[:40]:
            is_optimal = bool(scores[place] > scores.max() - 1e-9)
            verdicts[is_optimal].append(is_certified(pairs, weights, everything[place], run))
    assert len(verdicts[False]) > 500 and not any(verdicts[False])
    assert sum(verdicts[True]) >= 10


@pytest.mark.parametrize("bridge", [1.0, 1e-3])
def test_a_certificate_sees_what_no_single_flip_shows(run, bridge):
    """Two tight blocks, of which one should be turned over to satisfy the edge between them."""
    block = np.array(list(itertools.combinations(range(30), 2)), np.int32)
    pairs = np.concatenate([block, block + 30, [[0, 30]]], dtype=np.int32)
    weights = np.r_[np.ones(2 * len(block)), -bridge]
    assert not is_certified(pairs, weights, np.ones(60, np.int8), run)
    assert is_certified(pairs, weights, np.repeat(np.array([1, -1], np.int8), 30), run)


def test_a_certificate_among_halves_is_never_wrong(rng, run):
    halves = np.array([each for each in plain.all_assignments(10) if not each.sum()], np.int8)
    certified = 0
    for across in (0.0, 0.05, 0.1, 0.2, 0.4):
        rates = np.kron([[0.9, across], [across, 0.9]], np.ones((5, 5)))
        graph = plain.graph_of(np.triu(rng.random((10, 10)) < rates, 1), "sparse")
        cuts = (halves[:, graph.edges].prod(axis=2) < 0).sum(axis=1)
        for sides, cut in zip(halves, cuts, strict=True):
            if is_certified(graph.edges, np.ones(graph.m), sides, run, centre=graph.density):
                assert cut == cuts.min()
                certified += 1
    assert certified


@pytest.mark.parametrize("form", ["dense", "sparse"])
@pytest.mark.parametrize(("n", "p"), [(30, 0.9), (70, 0.5), (600, 0.1), (200, 0.01)])
def test_branch_and_bound(rng, form, n, p):
    matrix = plain.random_matrix(rng, n, p)
    graph, twin = plain.graph_of(matrix, form), nx.from_numpy_array(matrix)
    metrics = planted.solve(Instance("clique", graph), solver="exact").metrics
    assert metrics.optimal and metrics.is_clique
    assert metrics.size == max(map(len, nx.find_cliques(twin)))
    assert cores.peeling_order(graph, new_deadline(600))[1].tolist() == list(
        nx.core_number(twin).values()
    )


@pytest.mark.parametrize("favour", [0, 60])
@pytest.mark.parametrize("size", [9, 15, 16, 40])
def test_a_walk_ends_at_a_clique(rng, size, favour):
    matrix = plain.random_matrix(rng, 530, 0.2)
    hidden = rng.choice(530, size + 6, replace=False)
    matrix[np.ix_(hidden, hidden)] = 1
    graph = plain.graph_of(matrix)
    found = tabu.walk(graph.bits, size, 200_000, tabu.TabuSettings(8, 4, 100, favour), 1)
    assert len(set(found)) == size and graph.is_clique(found)
    assert set(
        maximal.complete(
            graph.bits, np.append(found[1:], np.int32(np.setdiff1d(range(530), hidden)[0]))
        )
    ) >= set(found[1:])


@pytest.mark.parametrize("weight", [1, 200])
def test_alg_3lin_matches_the_paper_run_by_run(rng, weight):
    system = planted.generate(
        problem="xor", arity=3, n=40, m=150, q=0.1, seed=rng.integers(99)
    ).data
    triples, signs, most = system.rows(3), system.weights, 0
    for seeds in plain.all_assignments(5):
        x = np.append(seeds, np.zeros(35))
        before = np.zeros(40)
        for _ in range(53):
            votes = np.zeros(40)
            for place in range(3):
                np.add.at(
                    votes, triples[:, place], signs * np.delete(x[triples], place, 1).prod(axis=1)
                )
            before, x = x, np.where(votes == 0, x, np.sign(votes))
        most = max(most, min(((y[triples].prod(axis=1) * signs) > 0).sum() for y in (x, before)))
    heavy = plain.system_of(40, triples, signs * weight)
    assert (
        planted.solve(Instance("xor", heavy), solver="alg_3lin").metrics.satisfied >= most * weight
    )
