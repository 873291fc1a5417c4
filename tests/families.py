"""Instances unlike our models. Each family is a function of a random generator.

On `FAMILIES` a search may stop too soon. In `NOISE` there is nothing to find.
"""

import itertools
from fractions import Fraction

import networkx as nx
import numpy as np
import plain

import planted
from planted.data.graph import graph_from_pairs
from planted.data.system import XorSystem
from planted.instance import Instance


def noisy(rng, n, rows, q, truth=None):
    """These left-hand sides, with the signs of a random solution, each flipped at the rate q."""
    truth = rng.choice([-1, 1], n) if truth is None else truth
    signs = truth[rows].prod(axis=1) * rng.choice([-1.0, 1.0], len(rows), p=[q, 1 - q])
    return Instance("xor", XorSystem.from_rows(n, rows.astype(np.int32), signs), hidden=truth)


def random_rows(rng, n, m, arity, skew=1):
    """With a skew above 1, the first variables are hubs."""
    rows = np.sort((n * rng.random((m, arity)) ** skew).astype(int))
    return rows[(np.diff(rows) > 0).all(axis=1)]


def lattice(*sides, is_periodic=True):
    cells = np.arange(np.prod(sides)).reshape(sides)
    pairs = []
    for axis in range(len(sides)):
        ends = np.stack([cells, np.roll(cells, -1, axis)], axis=-1)
        pairs.append((ends if is_periodic else np.delete(ends, -1, axis)).reshape(-1, 2))
    return np.concatenate(pairs)


def cut_of(rng, pairs, weights):
    """Max-Cut, with the vertices in a random order."""
    n = pairs.max() + 1
    pairs = rng.permutation(n)[pairs].astype(np.int32)
    return Instance("maxcut", XorSystem.from_rows(n, pairs, -np.asarray(weights, float)))


def torus(rng, side=72, q=0.002):
    return noisy(rng, side * side, rng.permutation(side * side)[lattice(side, side)], q)


def grid_with_diagonals(rng, side=40):
    corners = rng.choice(side - 1, (12, 2)) @ [side, 1]
    pairs = np.r_[lattice(side, side, is_periodic=False), np.c_[corners, corners + side + 1]]
    return cut_of(rng, pairs, np.ones(len(pairs)))


def repeated(rng):
    once = noisy(rng, 1000, random_rows(rng, 1000, 12_000, 3), 0.02)
    rows, signs = np.tile(once.data.rows(3), (2, 1)), np.tile(once.data.weights, 2)
    return Instance("xor", XorSystem.from_rows(1000, rows, signs), hidden=once.hidden)


def easy_and_hard(rng, links=0):
    blocks = [random_rows(rng, 200, 6000, 3), 200 + random_rows(rng, 300, 1800, 3)]
    return noisy(rng, 500, np.concatenate([*blocks, random_rows(rng, 500, links, 3)]), 0.05)


def chain_of_blocks(rng):
    blocks = [50 * block + random_rows(rng, 50, 400, 2) for block in range(30)]
    links = [50 * block + rng.integers(50, size=(3, 2)) + [0, 50] for block in range(29)]
    return noisy(rng, 1500, np.concatenate(blocks + links), 0.1)


def two_solutions(rng, arity, n, m):
    """A little over half of the equations are the planted solution's, and the rest a rival's."""
    first = noisy(rng, n, random_rows(rng, n, int(0.52 * m), arity), 0)
    second = noisy(rng, n, random_rows(rng, n, int(0.48 * m), arity), 0)
    rows = np.r_[first.data.rows(arity), second.data.rows(arity)]
    signs = np.r_[first.data.weights, second.data.weights]
    return Instance("xor", XorSystem.from_rows(n, rows, signs), hidden=first.hidden)


def random_cut(rng, n, m, weights=lambda rng, m: np.ones(m)):
    pairs = random_rows(rng, n, m, 2)
    return cut_of(rng, pairs, weights(rng, len(pairs)))


def spin_glass(rng, *sides):
    pairs = lattice(*sides)
    return cut_of(rng, pairs, rng.choice([-1, 1], len(pairs)))


def with_heavy_equations(rng):
    instance = noisy(rng, 300, random_rows(rng, 300, 2400, 3), 0.1)
    satisfied = np.flatnonzero(
        instance.data.products(instance.hidden.astype(np.int8)) * instance.data.weights > 0
    )
    instance.data.weights[satisfied[:5]] *= 1e10
    return instance


def cliques(rng, n, *sizes, p=0.5):
    """The last is the planted one."""
    matrix = plain.random_matrix(rng, n, p)
    for size in sizes:
        members = np.sort(rng.choice(n, size, replace=False))
        matrix[np.ix_(members, members)] = 1
    return Instance("clique", plain.graph_of(matrix), hidden=members.astype(np.int32))


def hubs(rng, n, m, exponent=0.7):
    """Chung and Lu's graph, with degrees that fall as a power of their rank."""
    weights = np.arange(1, n + 1) ** -exponent
    return rng.permutation(n)[rng.choice(n, (m, 2), p=weights / weights.sum())].astype(np.int32)


def clique_among_hubs(rng, n=600, m=60_000, k=60):
    members = np.sort(rng.choice(n, k, replace=False)).astype(np.int32)
    pairs = np.r_[hubs(rng, n, m, 0.5), list(itertools.combinations(members, 2))]
    return Instance("clique", graph_from_pairs(n, pairs.astype(np.int32)), hidden=members)


FAMILIES = {
    "a torus, 0.2% noise": torus,
    "a torus, 3% noise": lambda rng: torus(rng, 40, 0.03),
    "a cube, 10% noise": lambda rng: noisy(rng, 12**3, lattice(12, 12, 12), 0.1),
    "a grid with diagonals": grid_with_diagonals,
    "a ±1 torus": lambda rng: spin_glass(rng, 16, 16),
    "a ±1 cube": lambda rng: spin_glass(rng, 6, 6, 6),
    "pairs with hubs": lambda rng: noisy(rng, 2000, random_rows(rng, 2000, 8000, 2, 3), 0.08),
    "triples with hubs": lambda rng: noisy(rng, 600, random_rows(rng, 600, 5000, 3, 2), 0.05),
    "sparse pairs": lambda rng: noisy(rng, 1000, random_rows(rng, 1000, 2000, 2), 0.1),
    "sparse triples": lambda rng: noisy(rng, 500, random_rows(rng, 500, 1800, 3), 0.1),
    "dense parities": lambda rng: noisy(rng, 50, rng.random((250, 50)).argsort()[:, :21], 0.1),
    "every equation twice": repeated,
    "an easy and a hard system": easy_and_hard,
    "the same, joined": lambda rng: easy_and_hard(rng, links=10),
    "a chain of blocks": chain_of_blocks,
    "two solutions, pairs": lambda rng: two_solutions(rng, 2, 300, 12_000),
    "two solutions, triples": lambda rng: two_solutions(rng, 3, 300, 9000),
    "Max-Cut, dense": lambda rng: random_cut(rng, 100, 2500),
    "Max-Cut, sparse": lambda rng: random_cut(rng, 300, 900),
    "Max-Cut, Gaussian": lambda rng: random_cut(rng, 150, 1500, lambda r, m: r.normal(size=m)),
    "Max-Cut, a few heavy edges": lambda rng: random_cut(
        rng, 120, 500, lambda r, m: np.where(r.random(m) < 0.05, 1e10, 1)
    ),
    "Max-Cut, weights of every size": lambda rng: random_cut(
        rng, 200, 800, lambda r, m: 10 ** r.uniform(-5, 8, m)
    ),
    "triples, a few heavy": with_heavy_equations,
    "cliques of 16 and 19": lambda rng: cliques(rng, 300, 16, 19),
    "cliques of 30, 30, 30 and 32": lambda rng: cliques(rng, 1500, 30, 30, 30, 32),
    "cliques of 21 and 22": lambda rng: cliques(rng, 1000, 21, 22),
    "a clique among hubs": clique_among_hubs,
}


def exact_cost(instance, answer):
    """Lower is better. It is counted in fractions, so that no light weight is lost."""
    if instance.problem == "clique":
        return -len(answer)
    system = instance.data
    products = np.multiply.reduceat(np.asarray(answer)[system.variables], system.starts[:-1])
    return sum(map(Fraction, np.abs(system.weights[products * system.weights < 0]).tolist()))


def is_beaten(instance, result, seconds):
    """By the planted answer, or by a solve with another seed that never stops by itself."""
    out_of_reach = {"clique": instance.n + 1, "maxcut": 1e300, "xor": -1}[instance.problem]
    longer = planted.solve(instance, target=out_of_reach, time_limit=seconds, seed=1)
    rivals = [longer.assignment or longer.vertices, instance.hidden]
    least = min(exact_cost(instance, rival) for rival in rivals if rival is not None)
    return least < exact_cost(instance, result.assignment or result.vertices)


def random_signs(rng, rows, repeated_share=0.0, weights=1.0):
    signs = weights * rng.choice([-1.0, 1.0], len(rows))
    again = rng.random(len(rows)) < repeated_share
    rows = np.r_[rows, rows[again, ::-1]].astype(np.int32)
    return Instance(
        "xor", XorSystem.from_rows(int(rows.max()) + 1, rows, np.r_[signs, signs[again]])
    )


def uniform(rng, problem, **model):
    instance = planted.generate(problem=problem, **model, seed=rng.integers(2**53))
    return Instance(problem, instance.data)


def with_hubs(rng, problem, n, m, exponent=0.7):
    return Instance(problem, graph_from_pairs(n, hubs(rng, n, m, exponent)))


def regular(rng, problem, n, degree):
    return Instance(
        problem,
        graph_from_pairs(
            n, rng.permutation(np.arange(n * degree, dtype=np.int32) % n).reshape(-1, 2)
        ),
    )


def edges_of(graph):
    return np.array(nx.convert_node_labels_to_integers(graph).edges)


NOISE = {
    "pairs, degree 3": lambda rng: random_signs(rng, random_rows(rng, 1000, 1500, 2)),
    "pairs, degree 100": lambda rng: random_signs(rng, random_rows(rng, 200, 10_000, 2)),
    "pairs, every row twice": lambda rng: random_signs(rng, random_rows(rng, 300, 1500, 2), 1),
    "pairs, most rows twice": lambda rng: random_signs(rng, random_rows(rng, 300, 1500, 2), 0.8),
    "triples, most rows twice": lambda rng: random_signs(rng, random_rows(rng, 100, 600, 3), 0.8),
    "pairs, weights of every size": lambda rng: random_signs(
        rng, lattice(8, 8, 8), weights=10 ** rng.uniform(-3, 3, 1536)
    ),
    "pairs with hubs": lambda rng: random_signs(rng, hubs(rng, 3000, 10_000)),
    "signs on a lattice": lambda rng: random_signs(rng, lattice(40, 40)),
    "signs on a clustered network": lambda rng: random_signs(
        rng, edges_of(nx.powerlaw_cluster_graph(1000, 4, 0.8, 1))
    ),
    "signs on a ring of cliques": lambda rng: random_signs(
        rng, edges_of(nx.ring_of_cliques(200, 5))
    ),
    "bisection, degree 2": lambda rng: uniform(rng, "bisection", n=1000, a=2, b=2),
    "bisection, degree 20": lambda rng: uniform(rng, "bisection", n=1000, a=20, b=20),
    "bisection, n = 40": lambda rng: uniform(rng, "bisection", n=40, p=0.3, q=0.3),
    "bisection, dense": lambda rng: uniform(rng, "bisection", n=500, p=0.5, q=0.5),
    "bisection, regular": lambda rng: regular(rng, "bisection", 1000, 3),
    "bisection with hubs": lambda rng: with_hubs(rng, "bisection", 3000, 20_000),
    "bisection with giant hubs": lambda rng: with_hubs(rng, "bisection", 3000, 20_000, 1.0),
    "bisection, dense with hubs": lambda rng: with_hubs(rng, "bisection", 300, 20_000),
    "clique, G(100, ½)": lambda rng: uniform(rng, "clique", n=100, k=0),
    "clique, sparse": lambda rng: uniform(rng, "clique", n=3000, k=0, p=0.003),
    "clique with hubs": lambda rng: with_hubs(rng, "clique", 3000, 20_000),
    "clique with giant hubs": lambda rng: with_hubs(rng, "clique", 3000, 20_000, 1.0),
    "clique, dense with hubs": lambda rng: with_hubs(rng, "clique", 300, 20_000),
}
# Where an error that grows with n would show.
LARGE_NOISE = {
    "pairs, n = 200,000, degree 1.5": lambda rng: random_signs(
        rng, random_rows(rng, 200_000, 150_000, 2)
    ),
    "pairs, n = 200,000, degree 4": lambda rng: random_signs(
        rng, random_rows(rng, 200_000, 400_000, 2)
    ),
    "pairs with hubs, n = 100,000": lambda rng: random_signs(rng, hubs(rng, 100_000, 300_000)),
    "signs on a lattice of 160,000": lambda rng: random_signs(rng, lattice(400, 400)),
    "signs on a ring of 20,000 cliques": lambda rng: random_signs(
        rng, edges_of(nx.ring_of_cliques(20_000, 5))
    ),
    "bisection, n = 200,000, degree 1.5": lambda rng: uniform(
        rng, "bisection", n=200_000, a=1.5, b=1.5
    ),
    "bisection, n = 200,000, degree 4": lambda rng: uniform(rng, "bisection", n=200_000, a=4, b=4),
    "bisection with hubs, n = 100,000": lambda rng: with_hubs(rng, "bisection", 100_000, 400_000),
    "bisection with giant hubs, n = 100,000": lambda rng: with_hubs(
        rng, "bisection", 100_000, 400_000, 1.0
    ),
}
