"""Linear algebra: elimination, and information-set decoding if that finds no solution."""

import math
from collections.abc import Generator

import numpy as np

from planted.core.run import Answer, Offered, Run
from planted.core.stopping import Search
from planted.data.system import XorSystem
from planted.kernels.arrays import Int8s
from planted.methods.turns import take_turns
from planted.problems.xor.options import XorOptions
from planted.problems.xor.search import decoding
from planted.problems.xor.search.elimination import eliminate


def try_elimination(system: XorSystem, run: Run, *, most_work: float = math.inf) -> None:
    assignment, consistent = eliminate(system, run.deadline, most_work=most_work)
    run.offer(assignment)
    if consistent is not None:
        run.metrics["consistent"] = consistent
    if consistent is False:  # at least one equation must fail
        run.bound = float(np.abs(system.weights).min())


def solve(system: XorSystem, options: XorOptions, run: Run) -> Answer:
    try_elimination(system, run)

    def offer_unpolished(assignment: Int8s) -> Generator[float, None, bool]:
        offered = run.offer(assignment, fresh_starts=1)
        yield 0.0
        return offered >= Offered.AS_GOOD

    def decode(rng: np.random.Generator) -> Search:
        return run.confirmation.metered(decoding.decode(system, run, rng, offer_unpolished))

    if np.count_nonzero(system.degrees) <= decoding.MOST_VARIABLES:
        take_turns(run, lambda thread: [(1, decode(thread.rng))], run.is_over)
    return run.answer()
