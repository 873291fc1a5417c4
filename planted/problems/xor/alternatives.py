"""Several good assignments, of which a mirror image counts once.

A tiny system has its best ones listed by exhaustion. In any other, the search goes out from those
that the solver met, by single flips, and always on from the best that it has not yet left.
"""

import heapq
import itertools

import numpy as np

from planted.core.run import Alternatives, Run
from planted.data.system import XorSystem
from planted.kernels.arrays import Doubles, Int8s
from planted.problems.xor.search import exhaustive

_NO_FLIP = -1


def find(system: XorSystem, met: list[Int8s], count: int, run: Run) -> Alternatives:
    """For a reduced system."""
    if np.count_nonzero(system.degrees) <= exhaustive.MOST_VARIABLES:
        met = [*met, *exhaustive.best_assignments(system, 2 * count)]
    found = {_name(system, answer): answer for answer in met[::-1]}
    order = itertools.count()
    frontier = [(system.unsatisfied(each), next(order), each, _NO_FLIP) for each in found.values()]
    heapq.heapify(frontier)
    left: list[float] = []  # the values of the best that have been left, negated for a heap
    while frontier and not run.expired():
        value, _, answer, flip = heapq.heappop(frontier)
        if len(left) == count and value >= -left[0]:
            break
        if flip != _NO_FLIP:
            answer = answer.copy()
            answer[flip] *= -1
            if found.setdefault(_name(system, answer), answer) is not answer:
                continue
        (heapq.heappushpop if len(left) == count else heapq.heappush)(left, -value)
        costs = _costs_of_flips(system, answer)
        for cheap in np.argpartition(costs, min(count, system.n) - 1)[:count].tolist():
            heapq.heappush(frontier, (value + costs[cheap], next(order), answer, cheap))
    return Alternatives(list(found.values()))


def _name(system: XorSystem, answer: Int8s) -> bytes:
    return np.packbits(answer == (answer[0] if system.has_sign_symmetry else 1)).tobytes()


def _costs_of_flips(system: XorSystem, answer: Int8s) -> Doubles:
    terms = np.repeat(system.weights * system.products(answer), system.arities)
    return np.bincount(system.variables, terms, system.n).astype(float)
