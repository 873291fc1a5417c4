"""Asked for two communities, the solvers look for those."""

import networkx as nx
import numpy as np
import pytest
from families import edges_of, lattice

import planted
from planted.data.graph import graph_from_pairs
from planted.instance import Instance


def instance_of(pairs, n=None):
    return Instance(
        "bisection", graph_from_pairs(n or int(pairs.max()) + 1, pairs.astype(np.int32))
    )


def bridged(pairs):
    size = pairs.max() + 1
    return np.r_[pairs, pairs + size, [[0, size]]]


def people_and_events(people=200, events=20):
    rng = np.random.default_rng(1)
    who = np.repeat(np.arange(people), 5)
    is_second = (who >= people // 2) ^ (rng.random(len(who)) < 0.05)
    return np.c_[who, people + rng.integers(events, size=len(who)) + events * is_second]


NARROW = {
    "two even rings": (bridged(lattice(100)), 1),
    "two odd rings": (bridged(lattice(101)), 1),
    "two long rings": (bridged(lattice(5000)), 1),
    "two grids": (bridged(lattice(30, 30, is_periodic=False)), 1),
    "a path": (lattice(500, is_periodic=False), 1),
    "a grid": (lattice(15, 40, is_periodic=False), 17),
    "a grid with diagonals": (np.r_[lattice(15, 40, is_periodic=False), [[0, 41], [100, 141]]], 17),
    "a large grid": (lattice(100, 700, is_periodic=False), 130),
    "a honeycomb": (edges_of(nx.hexagonal_lattice_graph(10, 40)), 13),
    "a thick ring": (edges_of(nx.watts_strogatz_graph(2000, 40, 0)), 420),
    "people and events": (people_and_events(), 60),
    "many people and events": (people_and_events(30_000, 1000), 8000),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", NARROW)
def test_the_narrow_place_is_cut(name, seed):
    pairs, most = NARROW[name]
    shuffled = np.random.default_rng(seed).permutation(pairs.max() + 1)[pairs]
    result = planted.solve(instance_of(shuffled), time_limit=300)
    assert result.metrics.assortative and 0 < result.metrics.cut <= most
    assert abs(np.mean(result.assignment)) < 0.1


@pytest.mark.parametrize("solver", ["auto", "bp", "bethe_hessian"])
def test_the_two_modes_are_returned_only_when_asked_for(solver):
    instance = instance_of(people_and_events())
    assert planted.solve(instance, solver=solver).metrics.cut <= 60
    told = planted.solve(instance, solver=solver, options={"p": 0, "q": 0.1}).metrics
    assert (told.cut, told.assortative) == (instance.m, False)


@pytest.mark.parametrize("solver", ["auto", "bp", "bethe_hessian"])
@pytest.mark.parametrize("n", [2000, 30_000])
def test_a_split_that_is_denser_across_is_found_where_there_is_no_other(solver, n):
    drawn = planted.generate(problem="bisection", n=n, a=3, b=17, seed=1)
    untold = Instance("bisection", drawn.data, hidden=drawn.hidden)
    metrics = planted.solve(untold, solver=solver, time_limit=300).metrics
    assert metrics.success and not metrics.assortative


@pytest.mark.parametrize("solver", ["auto", "bp", "bethe_hessian", "spectral"])
@pytest.mark.parametrize("has_pairs", [False, True])
def test_a_file_sorted_by_label_leaks_nothing(solver, has_pairs):
    """Its vertices that are in no component of any size are placed without regard to order."""
    drawn = planted.generate(problem="bisection", n=600, a=14, b=2, seed=1).data.edges
    pairs = np.r_[drawn, np.arange(600, 2600).reshape(-1, 2)] if has_pairs else drawn
    for options in [{}] if solver == "spectral" else [{}, {"balanced": True}]:
        result = planted.solve(instance_of(pairs, 2600), solver=solver, options=options)
        assert abs(np.mean(result.assignment[600:] * np.repeat([1, -1], 1000))) < 0.1
