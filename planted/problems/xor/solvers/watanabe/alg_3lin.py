"""Alg_3LIN (Watanabe, 2011, section 3): majority votes from every start on ⌊log₂ n⌋ variables.

The runs are independent, so each takes one vector lane. Our reading: a tie keeps the old value,
a cycle of period two stops a run, and the run that satisfies the most equations is returned.
"""

import math

import numpy as np

from planted.core.answers import signs
from planted.core.run import Answer, Run
from planted.data.system import XorSystem
from planted.kernels.arrays import IndexRows, Int8s, Int64s, Lanes
from planted.kernels.compiler import kernel
from planted.kernels.deadline import Deadline, has_expired
from planted.kernels.vector import BYTES, aligned_zeros, greater, load, nonzero_lanes, splat, store
from planted.problems.xor.options import XorOptions
from planted.problems.xor.search.lanes import lane_format
from planted.problems.xor.solvers.watanabe.alg_2lin import max_steps


def seed_count(n: int) -> int:
    return int(math.log2(n))


def seed_values(numbers: Int64s, seeds: int) -> Int8s:
    """Column j holds the ±1 that the bits of numbers[j] give to the seed variables."""
    return (1 - 2 * (numbers >> np.arange(seeds)[:, None] & 1)).astype(np.int8)


def solve(system: XorSystem, options: XorOptions, run: Run) -> Answer:
    n = system.n
    seeds = seed_count(system.n)
    triples = system.rows(3)
    totals = np.bincount(system.variables, np.repeat(np.abs(system.weights), 3), n)
    kind, scale = lane_format([system.weights], totals)
    weights = np.rint(system.weights * scale).astype(kind)
    lanes = BYTES // weights.itemsize
    x, votes, before = (aligned_zeros((n, lanes), kind) for _ in range(3))
    best = np.zeros(n, np.int8)
    most = -1
    for first in range(0, 1 << seeds, lanes):
        x[:] = 0
        before[:] = 0
        x[:seeds] = seed_values(first + np.arange(lanes), seeds)
        _vote(
            triples, weights, x.ravel(), votes.ravel(), before.ravel(), max_steps(n), run.deadline
        )
        satisfied = _satisfied(triples, weights, x.ravel(), lanes)
        if satisfied.max() > most:
            best = x[:, satisfied.argmax()].astype(np.int8)
            most = satisfied.max()
            if best.all() and system.unsatisfied(signs(best)) <= (run.target or 0):
                break
        if run.expired():
            break
    return Answer(best)


@kernel
def _vote(
    triples: IndexRows,
    weights: Lanes,
    x: Lanes,
    votes: Lanes,
    before: Lanes,
    steps: int,
    deadline: Deadline,
) -> None:
    """xᵢ ← sgn Σ b·xⱼ·xₖ for all i at once, until every lane repeats itself."""
    lanes = BYTES // x.itemsize
    zero = splat(x, 0)
    for _ in range(steps):
        votes[:] = 0
        for equation, weight in enumerate(weights):
            i = triples[equation, 0] * lanes
            j = triples[equation, 1] * lanes
            k = triples[equation, 2] * lanes
            xi, xj, xk = load(x, i), load(x, j), load(x, k)
            weighted = xi * weight
            store(votes, i, load(votes, i) + xj * xk * weight)
            store(votes, j, load(votes, j) + weighted * xk)
            store(votes, k, load(votes, k) + weighted * xj)
        changed = zero
        for row in range(0, len(x), lanes):
            total = load(votes, row)
            old = load(x, row)
            up, down = greater(total, zero), greater(zero, total)
            new = (down - up) | (old & ~(up | down))
            changed |= new ^ load(before, row)
            store(before, row, old)
            store(x, row, new)
        if not nonzero_lanes(changed) or has_expired(deadline):
            break


@kernel
def _satisfied(triples: IndexRows, weights: Lanes, x: Lanes, lanes: int) -> Int64s:
    totals = np.zeros(lanes, np.int64)
    product = np.empty_like(x[:lanes])
    for equation, weight in enumerate(weights):
        value = splat(x, weight)
        for place in range(3):
            value = value * load(x, triples[equation, place] * lanes)
        store(product, 0, value)
        for lane in range(lanes):
            totals[lane] += max(product[lane], 0)
    return totals
