"""AlgS_2LIN (Watanabe, 2011, section 4.1): the power method, without high-degree variables.

Our reading: it iterates A + I from a random dense vector, so that the most negative eigenvalue
cannot win, and one step without a change of sign does not stop it.
"""

import numpy as np

from planted.core.run import Answer, Run
from planted.data.system import XorSystem
from planted.kernels.arrays import TINY, Int8s, Singles
from planted.kernels.compiler import kernel
from planted.kernels.deadline import Deadline, has_expired
from planted.kernels.sparse import Adjacency, dot, multiply_sparse
from planted.methods.couplings import couplings_of_system
from planted.problems.xor.options import PowerOptions
from planted.problems.xor.solvers.watanabe.alg_2lin import max_steps

_QUIET_STEPS = 8  # without a change of sign, after which it stops; see docs/papers.md


def solve(system: XorSystem, options: PowerOptions, run: Run) -> Answer:
    return Answer(top_signs(couplings_of_system(system).pairs, options.c_alg, run))


def top_signs(matrix: Adjacency, c_alg: float, run: Run) -> Int8s:
    """The signs of the top eigenvector; 0 for a variable that is removed or in no equation."""
    degrees = np.diff(matrix.starts)
    kept = ((degrees > 0) & (degrees <= c_alg * degrees.mean())).astype(np.float32)
    start = kept * run.rng.standard_normal(len(kept), np.float32)
    vector = _power_method(matrix, kept, start, max_steps(len(kept)), run.deadline)
    return np.sign(vector).astype(np.int8)


@kernel
def _power_method(
    matrix: Adjacency, kept: Singles, x: Singles, steps: int, deadline: Deadline
) -> Singles:
    """x ← (A + I)x / ‖x‖ on the kept variables."""
    quiet = 0
    for _ in range(steps):
        product = multiply_sparse(matrix, x)
        scale = np.float32(1 / max(np.sqrt(dot(x, x)), TINY))
        changes = 0
        for i in range(len(x)):
            updated = kept[i] * (product[i] + x[i]) * scale
            changes += (updated > 0) != (x[i] > 0)
            x[i] = updated
        quiet = 0 if changes else quiet + 1
        if quiet == _QUIET_STEPS or has_expired(deadline):
            break
    return x
