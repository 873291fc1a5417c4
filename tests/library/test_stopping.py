"""A solve that ends early has not stopped short. No time limit here is ever reached."""

import itertools

import numpy as np
import plain
import pytest
from families import FAMILIES, cut_of, exact_cost, lattice, torus

import planted
from planted.core import stopping
from planted.core.stopping import Confirmation

# Ten times the usual effort would take these several seconds each.
SLOW = ("the same, joined", "Max-Cut, a few", "Max-Cut, weights", "cliques of 30")
# Fresh starts seldom agree on a chain of blocks, so it rightly uses all its time.
ENDING = [family for family in FAMILIES if family != "a chain of blocks"]


def solve(instance, **settings):
    result = planted.solve(instance, time_limit=3000, **settings)
    assert result.stopped in ("finished", "optimal")
    return result


def cost(instance, result):
    return exact_cost(instance, result.assignment or result.vertices)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("family", ENDING)
def test_an_early_end_is_not_beaten_by_ten_times_the_work(family, seed, monkeypatch):
    instance = FAMILIES[family](np.random.default_rng(seed))
    found = cost(instance, solve(instance))
    if instance.hidden is not None:
        assert found <= exact_cost(instance, instance.hidden)
    if not family.startswith(SLOW):
        monkeypatch.setattr(stopping, "_ARRIVALS", 10 * stopping._ARRIVALS)
        monkeypatch.setattr(stopping, "_PATIENCE", 10 * stopping._PATIENCE)
    assert found <= cost(instance, solve(instance, seed=1))


def test_confirmation_needs_both_arrivals_and_patience():
    def work(seconds):
        list(confirmation.metered(cost for cost in [seconds]))

    confirmation = Confirmation()
    confirmation.improve()
    work(1)
    confirmation.arrive(10)
    work(2.9)
    assert not confirmation.holds
    work(0.2)
    assert confirmation.holds
    confirmation.improve()
    work(0)
    work(100)
    confirmation.tie(159)
    assert not confirmation.holds
    confirmation.tie()
    assert confirmation.holds


@pytest.mark.parametrize("seed", range(3))
def test_a_large_torus_has_no_domain_left(seed):
    instance = torus(np.random.default_rng(seed), 200)
    assert cost(instance, solve(instance)) <= exact_cost(instance, instance.hidden)


def test_a_grid_with_diagonals_is_cut_at_least_as_a_checkerboard():
    pairs = np.r_[lattice(90, 90, is_periodic=False), [[0, 91], [500, 591], [4000, 4091]]]
    instance = cut_of(np.random.default_rng(1), pairs, np.ones(len(pairs)))
    assert solve(instance).metrics.cut == len(pairs) - 3


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("blocks", [2, 8])  # few enough for exhaustion, and too many
@pytest.mark.parametrize(("heavy", "unit"), [(1e10, 1), (1e12, 1e-5), (2**24 + 1, 1), (1e15, 1e-9)])
def test_heavy_edges_hide_no_light_one(heavy, unit, blocks, threads):
    rng = np.random.default_rng(1)
    inside = np.array(list(itertools.combinations(range(10), 2)))
    weights = rng.integers(1, 10, (blocks, len(inside)))
    is_cut = plain.all_assignments(10)[:, inside].prod(axis=2) < 0
    most = (is_cut @ weights.T).max(axis=0).sum()
    light = np.concatenate([inside + 10 * block for block in range(blocks)])
    chain = [[10 * block, 10 * block + 13] for block in range(blocks - 1)]
    signed = np.r_[weights.ravel() * unit, np.full(len(chain), heavy)]
    instance = planted.read(np.c_[np.r_[light, chain], signed], "maxcut")
    result = solve(instance, threads=threads)
    sides = np.array(result.assignment)
    assert (sides[chain].prod(axis=1) < 0).all()
    assert (sides[light].prod(axis=1) < 0) @ weights.ravel() == most
    assert result.metrics.optimal == (blocks == 2)


def test_light_edges_break_the_tie_in_a_heavy_triangle():
    ring = "".join(f"r{i} r{(i + 1) % 40} 1e-5\n" for i in range(40))
    text = f"a b 1e12\nb c 1e12\na c 1e12\na r0 1e-5\nb r1 1e-5\nc r3 1e-5\n{ring}"
    result = solve(planted.read(text.encode(), "maxcut"))
    side = dict(zip(result.labels, result.assignment, strict=True))
    assert side["a"] == side["r1"] == side["r3"] == -side["b"] == -side["c"]
