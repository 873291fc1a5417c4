"""Planted k-XOR with noise (Watanabe, 2011, section 2.1), with a uniformly random solution."""

import math

import numpy as np

from planted.data.system import XorSystem
from planted.kernels.arrays import IndexRows, Int8s, Int64s, Words
from planted.kernels.compiler import kernel
from planted.methods.source import Source
from planted.problems.xor.model import XorModel


def draw(model: XorModel, source: Source) -> tuple[XorSystem, Int8s]:
    truth = source.signs(model.n)
    m = model.exact_count
    if m is None:
        m = source.binomial(model.left_sides, model.probability)
    rows = (_regular_left_sides if model.regular else _left_sides)(model.n, model.arity, m, source)
    system = XorSystem.from_rows(model.n, rows, np.empty(m))
    system.weights[:] = system.products(truth)
    system.weights[source.coins(m, model.q)] *= -1
    return system, truth


def _left_sides(n: int, arity: int, m: int, source: Source) -> IndexRows:
    """m distinct sets of variables, in an order that depends on nothing but the sets."""
    if (total := math.comb(n, arity)) < 2**62:
        return _unrank(source.subset(m, total), n, arity)
    rows = np.empty((0, arity), np.int32)
    while missing := m - len(rows):
        drawn = _sample_rows(source.words(missing * arity), n, arity)
        rows = np.concatenate([rows, np.sort(drawn)])
        # Big-endian bytes sort as the numbers do, and far faster than rows.
        distinct = np.unique(rows.astype(">i4").view(f"V{4 * arity}"))
        rows = distinct.view(">i4").astype(np.int32).reshape(-1, arity)
    return rows


def _regular_left_sides(n: int, arity: int, m: int, source: Source) -> IndexRows:
    """The same, with each variable in equally many: the configuration model.

    While a set repeats a variable or another set, one of its places is swapped with any other.
    """
    places = np.repeat(np.arange(n, dtype=np.int32), m * arity // n)
    rows = places[np.argsort(source.words(len(places)), kind="stable")].reshape(m, arity)
    while True:
        rows.sort()
        rows = rows[np.lexsort(rows.T[::-1])]
        is_repeat = np.zeros((m, arity), bool)
        is_repeat[:, 1:] = rows[:, 1:] == rows[:, :-1]
        twins = 1 + np.flatnonzero((rows[1:] == rows[:-1]).all(axis=1))
        is_repeat[twins, source.words(len(twins)) % np.uint64(arity)] = True
        if not len(faults := np.flatnonzero(is_repeat)):
            return rows
        places = rows.ravel()
        others = source.words(len(faults)) % np.uint64(len(places))
        for fault, other in zip(faults.tolist(), others.tolist(), strict=True):
            places[fault], places[other] = places[other], places[fault]


@kernel
def _unrank(ranks: Int64s, n: int, arity: int) -> IndexRows:
    """The sets c₁ < … < cₖ with the ranks Σ C(cⱼ, j): the combinatorial number system."""
    span = n - arity + 1
    # table[j, s] = C(s + j, j + 1), the share of the rank when the variable in place j is s + j.
    table = np.zeros((arity, span), np.int64)
    for s in range(1, span):
        table[0, s] = s
        for place in range(1, arity):
            table[place, s] = table[place, s - 1] + table[place - 1, s]
    rows = np.empty((len(ranks), arity), np.int32)
    for row, rank in enumerate(ranks):
        for place in range(arity - 1, 0, -1):
            low = 0
            width = span
            while width > 1:
                half = width >> 1
                low += half * (table[place, low + half] <= rank)
                width -= half
            rows[row, place] = low + place
            rank -= table[place, low]
        rows[row, 0] = rank
    return rows


@kernel
def _sample_rows(words: Words, n: int, arity: int) -> IndexRows:
    """One uniform set for every `arity` words, by Floyd's method. The bias is below n/2⁶⁴."""
    rows = np.empty((len(words) // arity, arity), np.int32)
    last_row = np.full(n, -1, np.int32)
    for row in range(len(rows)):
        for place in range(arity):
            top = n - arity + place
            drawn = np.int64(words[row * arity + place] % np.uint64(top + 1))
            rows[row, place] = top if last_row[drawn] == row else drawn
            last_row[rows[row, place]] = row
    return rows
