"""Linear algebra: elimination, and information-set decoding if that finds no solution."""

import math

import numpy as np

from planted.solvers.contract import Answer, Run
from planted.solvers.race import race
from planted.solvers.xor import decoding
from planted.solvers.xor.best import Best
from planted.solvers.xor.elimination import eliminate
from planted.specs.options import XorOptions
from planted.system import XorSystem


def try_elimination(best: Best, *, most_work: float = math.inf) -> None:
    assignment, consistent = eliminate(best.system, best.run.alarm, most_work=most_work)
    best.offer(assignment)
    if consistent is not None:
        best.metrics["consistent"] = consistent
    if consistent is False:
        best.floor = float(np.abs(best.system.weights).min())


def solve(system: XorSystem, options: XorOptions, run: Run) -> Answer:
    best = Best(system, run)
    try_elimination(best)

    def is_over() -> bool:
        return best.is_over() or (best.significant and run.target is None)

    if np.count_nonzero(system.degrees) <= decoding.MOST_VARIABLES and not best.is_over():
        best.significant = False  # of what elimination left; only a decoded answer ends the search
        race(run, lambda seat: [(1, decoding.decode(best, seat.rng))], is_over)
    return best.answer()
