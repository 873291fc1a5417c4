"""Simulated annealing alone: each thread anneals from random starts until the answer is confirmed.

`planted.problems.xor.search.annealer` has the schedule.
"""

import numpy as np

from planted.core.run import Answer, Run
from planted.core.stopping import Search
from planted.data.system import XorSystem
from planted.methods.couplings import couplings_of_system
from planted.methods.turns import take_turns
from planted.problems.xor.options import AnnealOptions
from planted.problems.xor.search.annealer import Annealer


def solve(system: XorSystem, options: AnnealOptions, run: Run) -> Answer:
    couplings = couplings_of_system(system)

    def explore(rng: np.random.Generator) -> Search:
        search = Annealer(system, couplings, run, rng).explore(options.sweeps)
        return run.confirmation.metered(search)

    take_turns(run, lambda thread: [(1, explore(thread.rng))], run.is_over)
    return run.answer()
