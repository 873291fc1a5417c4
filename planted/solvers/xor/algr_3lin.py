"""AlgR_3LIN (Watanabe, 2011, section 5): fix ⌊log₂ n⌋ variables, and solve the 2LIN that is left.

Repeated left-hand sides take their majority. Our reading: the reduced system cannot tell its
solution's global sign, so both are tried, and the run that satisfies the most is returned.
"""

import math

import numpy as np

from planted.graph import pair_keys
from planted.kernels.sparse import adjacency
from planted.solvers.contract import Answer, Run, signs
from planted.solvers.xor.alg_3lin import seed_count, seed_values
from planted.solvers.xor.algs_2lin import top_signs
from planted.specs.options import PowerOptions
from planted.system import XorSystem


def solve(system: XorSystem, options: PowerOptions, run: Run) -> Answer:
    seeds, triples = seed_count(system.n), system.rows(3)
    has_one_seed = (triples[:, 0] < seeds) & (triples[:, 1] >= seeds)
    triples, weights = triples[has_one_seed], system.weights[has_one_seed]
    _, firsts, pair_of = np.unique(pair_keys(triples[:, 1:]), True, True)
    pairs = np.ascontiguousarray(triples[firsts, 1:])
    best, least = np.zeros(system.n, np.int8), math.inf
    for number in range(1 << seeds):
        fixed = seed_values(np.array([number]), seeds)[:, 0]
        majority = np.sign(np.bincount(pair_of, weights * fixed[triples[:, 0]]))
        matrix = adjacency(system.n, pairs, majority.astype(np.float32))
        found = top_signs(matrix, options.c_alg, run)
        for candidate in (found, -found):
            candidate[:seeds] = fixed
            if (unsatisfied := system.unsatisfied(signs(candidate))) < least:
                best, least = candidate, unsatisfied
        if least <= (run.target or 0) or run.expired():
            break
    return Answer(best)
