"""The fits that chance alone gives. See `planted.methods.chance`."""

import numpy as np

from planted.data.system import XorSystem
from planted.kernels.arrays import Doubles, Int8s, Int64s
from planted.kernels.compiler import kernel
from planted.methods.beliefs import Propagation
from planted.methods.chance import divergence, outweighs_all_assignments
from planted.methods.couplings import couplings_of_system
from planted.methods.evidence import settled_evidence, start_at

# The range of the tilt t, by t·w: from where it tilts no sign to where it settles every one.
_LEAST_TILT = 1e-6
_MOST_TILT = 40.0
_MOST_LOG = 700.0  # of a double
_HALVINGS = 24  # of that range; the bound is flat at its best, and holds for any t


def surprise_of_fit(system: XorSystem, unsatisfied: float) -> float:
    """Chernoff's bound on leaving so little of a reduced system unsatisfied."""
    if 2 * unsatisfied >= system.total_weight:
        return 0.0
    if system.is_evenly_weighted:
        return system.m * divergence(unsatisfied / system.total_weight, 0.5)
    return _weighted_surprise(*system.weight_counts, unsatisfied)


def fit_is_significant(system: XorSystem, unsatisfied: float) -> bool:
    variables = int(np.count_nonzero(system.degrees))
    return outweighs_all_assignments(surprise_of_fit(system, unsatisfied), variables)


def evidence_of_beliefs(system: XorSystem, assignment: Int8s) -> float:
    """The evidence where belief propagation settles, if it starts from this assignment."""
    propagation = Propagation(couplings_of_system(system), start_at(assignment))
    return settled_evidence(propagation, assignment)


@kernel
def _weighted_surprise(weights: Doubles, counts: Int64s, unsatisfied: float) -> float:
    """The most over t of Σ log(2/(1 + e^(−t·w))) − t·unsatisfied, for ascending weights.

    It is concave, so the best t is found by bisection, between where no weight tilts its sign
    and where every weight settles it.
    """
    low = np.log(_LEAST_TILT) - np.log(weights[-1])
    high = min(np.log(_MOST_TILT) - np.log(weights[0]), _MOST_LOG)
    t = 0.0
    for _ in range(_HALVINGS):
        t = np.exp((low + high) / 2)
        if (counts * weights / (1 + np.exp(t * weights))).sum() > unsatisfied:
            low = np.log(t)
        else:
            high = np.log(t)
    return float((counts * np.log(2 / (1 + np.exp(-t * weights)))).sum() - t * unsatisfied)
