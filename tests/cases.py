"""What the conformance tests need for each problem: instances, and a count of its own.

A count uses none of the product's scoring, so that it can disagree with it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import plain
from scipy import sparse

import planted
from planted.instance import Instance


class Case(NamedTuple):
    easy: Callable  # of a solver: an instance that it must solve, with its truth
    hard: Callable  # of a solver: one that it cannot finish at once
    from_graph: Callable  # of a solver and any graph: an instance of that shape
    count: Callable  # of an instance and a result: some metrics, worked out plainly
    options: tuple = ({},)  # with each of which the odd shapes are solved


def drawn(problem, **model):
    return planted.generate(problem=problem, **model, seed=5)


def equations_from_graph(problem, solver, graph):
    """For a solver of triples, every edge also holds one more variable."""
    arity = solver.arity or 2
    rows = [[*pair, graph.n][:arity] for pair in graph.edges.tolist()]
    weights = np.resize([-1, -2.5, 1], len(rows))
    return Instance(problem, plain.system_of(graph.n + (arity == 3), rows, weights))


def count_equations(instance, result):
    unsatisfied = plain.unsatisfied(instance.data, result.assignment)
    total = sum(abs(weight) for weight in instance.data.weights)
    return {"unsatisfied": unsatisfied, "satisfied": total - unsatisfied}


def as_max_cut(instance):
    """Through a file, in which an edge of weight w asks for opposite sides."""
    system = instance.data
    rows = np.c_[system.rows(2), -system.weights]
    return Instance("maxcut", planted.read(rows, "maxcut").data, hidden=instance.hidden)


def count_weighted_cut(instance, result):
    """From the instance's file, so that the sign in which it is held is checked too."""
    _, *lines = planted.write(instance, "gset").decode().splitlines()
    sides = dict(enumerate(result.assignment, 1))
    edges = [line.split() for line in lines]
    return {"cut": sum(float(w) for u, v, w in edges if sides[int(u)] != sides[int(v)])}


def count_clique(instance, result):
    members = [int(name) - 1 for name in result.vertices]
    inside = plain.matrix_of(instance.data)[np.ix_(members, members)]
    return {
        "size": len(set(members)),
        "is_clique": inside.sum() == len(members) ** 2 - len(members),
    }


def count_split(instance, result):
    matrix = plain.matrix_of(instance.data)
    is_across = np.not_equal.outer(result.assignment, result.assignment)
    is_inside = ~is_across & ~np.eye(instance.n, dtype=bool)
    across, inside = matrix[is_across], matrix[is_inside]
    is_denser_inside = inside.sum() * across.size > across.sum() * inside.size
    return {"cut": across.sum() // 2, "assortative": is_denser_inside}


def as_energy(problem, instance):
    """The same couplings, as a file of terms has them. For a QUBO they are in bits."""
    matrix = np.zeros((instance.n, instance.n))
    np.add.at(matrix, tuple(instance.data.rows(2).T), -instance.data.weights)
    if problem == "qubo":
        matrix = 4 * matrix - 2 * np.diag(matrix.sum(axis=0) + matrix.sum(axis=1))
    data = planted.read(sparse.coo_array(matrix), problem, repeats="sum").data
    return Instance(problem, data, hidden=instance.hidden)


def count_energy(instance, result):
    lines = planted.write(instance, "dimacs").decode().splitlines()
    values = dict(enumerate(result.assignment, 1))
    terms = [(int(i), int(j), float(w)) for _, i, j, w in map(str.split, lines[2:])]
    return {"energy": sum(w * values[i] * (1 if i == j else values[j]) for i, j, w in terms)}


def energy_case(problem):
    return Case(
        easy=lambda solver: as_energy(problem, easy_equations(solver)),
        hard=lambda _: as_energy(problem, drawn("xor", arity=2, n=2000, m=20_000, q=0.4)),
        from_graph=lambda solver, graph: as_energy(
            problem, equations_from_graph("xor", solver, graph)
        ),
        count=count_energy,
    )


def easy_equations(solver):
    arity = solver.arity or 2
    return drawn("xor", arity=arity, n=64, degree=150 if arity == 3 else 20, q=0.02)


CASES = {
    "xor": Case(
        easy=easy_equations,
        hard=lambda solver: drawn("xor", arity=solver.arity or 3, n=2000, m=6000, q=0.4),
        from_graph=lambda solver, graph: equations_from_graph("xor", solver, graph),
        count=count_equations,
    ),
    "maxcut": Case(
        easy=lambda solver: as_max_cut(easy_equations(solver)),
        hard=lambda _: as_max_cut(drawn("xor", arity=2, n=2000, m=20_000, q=0.4)),
        from_graph=lambda solver, graph: equations_from_graph("maxcut", solver, graph),
        count=count_weighted_cut,
    ),
    "ising": energy_case("ising"),
    "qubo": energy_case("qubo"),
    "clique": Case(
        easy=lambda _: drawn("clique", n=200, k=110),
        hard=lambda _: drawn("clique", n=1500, k=17),
        from_graph=lambda _, graph: Instance("clique", graph),
        count=count_clique,
        options=({"k": 0}, {"k": 3}, {"k": 100}),
    ),
    "bisection": Case(
        easy=lambda _: drawn("bisection", n=300, a=40, b=4),
        hard=lambda _: drawn("bisection", n=2000, a=5, b=4),
        from_graph=lambda _, graph: Instance("bisection", graph),
        count=count_split,
    ),
}
