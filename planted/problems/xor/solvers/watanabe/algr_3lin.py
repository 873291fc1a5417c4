"""AlgR_3LIN (Watanabe, 2011, section 5): fix ⌊log₂ n⌋ variables, and solve the 2LIN that is left.

Repeated left-hand sides take their majority. Our reading: the reduced system cannot tell its
solution's global sign, so both are tried, and the run that satisfies the most is returned.
"""

import math

import numpy as np

from planted.core.answers import signs
from planted.core.run import Answer, Run
from planted.data.graph import pair_keys
from planted.data.system import XorSystem
from planted.kernels.sparse import adjacency
from planted.problems.xor.options import PowerOptions
from planted.problems.xor.solvers.watanabe.alg_3lin import seed_count, seed_values
from planted.problems.xor.solvers.watanabe.algs_2lin import top_signs


def solve(system: XorSystem, options: PowerOptions, run: Run) -> Answer:
    seeds = seed_count(system.n)
    triples = system.rows(3)
    has_one_seed = (triples[:, 0] < seeds) & (triples[:, 1] >= seeds)
    triples = triples[has_one_seed]
    weights = system.weights[has_one_seed]
    _, firsts, pair_of = np.unique(
        pair_keys(triples[:, 1:]), return_index=True, return_inverse=True
    )
    pairs = np.ascontiguousarray(triples[firsts, 1:])
    best = np.zeros(system.n, np.int8)
    least = math.inf
    for number in range(1 << seeds):
        fixed = seed_values(np.array([number]), seeds)[:, 0]
        majority = np.sign(np.bincount(pair_of, weights * fixed[triples[:, 0]]))
        matrix = adjacency(system.n, pairs, majority.astype(np.float32))
        found = top_signs(matrix, options.c_alg, run)
        for candidate in (found, -found):
            candidate[:seeds] = fixed
            if (unsatisfied := system.unsatisfied(signs(candidate))) < least:
                best = candidate
                least = unsatisfied
        if least <= (run.target or 0) or run.expired():
            break
    return Answer(best)
