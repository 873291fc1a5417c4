"""Tabu search alone, on each thread, until the answer is confirmed.

`planted.problems.xor.search.tabu` has the method.
"""

import numpy as np

from planted.core.run import Answer, Run
from planted.core.stopping import Search
from planted.data.system import XorSystem
from planted.methods.couplings import couplings_of_system
from planted.methods.turns import take_turns
from planted.problems.xor.options import XorOptions
from planted.problems.xor.search.tabu import tabu_search


def solve(system: XorSystem, options: XorOptions, run: Run) -> Answer:
    couplings = couplings_of_system(system)

    def search(rng: np.random.Generator) -> Search:
        return run.confirmation.metered(tabu_search(system, couplings, run, rng))

    take_turns(run, lambda thread: [(1, search(thread.rng))], run.is_over)
    return run.answer()
