"""Linear algebra: elimination, and information-set decoding if that finds no solution."""

import math
from collections.abc import Generator

import numpy as np

from planted.arrays import Int8s
from planted.solvers.contract import Answer, Run
from planted.solvers.race import Search, race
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
        best.lower_bound = float(np.abs(best.system.weights).min())


def solve(system: XorSystem, options: XorOptions, run: Run) -> Answer:
    best = Best(system, run)
    try_elimination(best)

    def as_found(assignment: Int8s) -> Generator[float, None, bool]:
        has_arrived = best.offer(assignment, fresh_starts=1)
        yield 0.0
        return has_arrived

    def decode(rng: np.random.Generator) -> Search:
        return best.confirmation.metered(decoding.decode(best, rng, as_found))

    if np.count_nonzero(system.degrees) <= decoding.MOST_VARIABLES:
        race(run, lambda seat: [(1, decode(seat.rng))], best.is_over)
    return best.answer()
