"""Alg_2LIN (Watanabe, 2011, figure 2): every variable takes the majority of its messages at once.

Our reading: it starts from a variable of highest degree, a tie keeps the old value, and a cycle of
period two stops it.
"""

import math

import numpy as np

from planted.core.run import Answer, Run
from planted.data.system import XorSystem
from planted.kernels.sparse import multiply_sparse
from planted.methods.couplings import couplings_of_system
from planted.problems.xor.options import XorOptions

_STEPS_PER_LOG_N = 10  # the paper's bound is of the order of log n


def max_steps(n: int) -> int:
    """The paper's MAXSTEP."""
    return max(int(_STEPS_PER_LOG_N * math.log2(n)), 1)


def solve(system: XorSystem, options: XorOptions, run: Run) -> Answer:
    matrix = couplings_of_system(system).pairs
    x = np.zeros(system.n, np.float32)
    x[system.degrees.argmax()] = 1
    before = x
    for _ in range(max_steps(system.n)):
        votes = multiply_sparse(matrix, x)
        updated = np.where(votes == 0, x, np.sign(votes))
        is_stuck = np.array_equal(updated, x) or np.array_equal(updated, before)
        before = x
        x = updated
        if is_stuck or run.expired():
            break
    return Answer(x.astype(np.int8))
