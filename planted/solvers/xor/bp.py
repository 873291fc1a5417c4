"""Belief propagation on an XOR system: the most variables right, rather than the most weight."""

import numpy as np

from planted.solvers import beliefs
from planted.solvers.beliefs import Propagation
from planted.solvers.contract import Answer, Run
from planted.solvers.couplings import Couplings, couplings_of_system
from planted.specs.options import XorBeliefOptions
from planted.system import XorSystem


def propagate(
    couplings: Couplings, q: float | None, run: Run, rng: np.random.Generator
) -> Propagation:
    start = beliefs.faint_start(couplings.n, rng)
    if len(couplings.longs.weights):
        # A long equation passes on the product of its messages, so faint ones die; and at the true
        # θ strong ones freeze. So start strong, and let θ rise as the beliefs bear it out.
        start, q = 8 * start, None
    theta = None if q is None else 1 - 2 * q
    return Propagation(couplings, start, theta=theta, learns=q is None).finish(run)


def solve(system: XorSystem, options: XorBeliefOptions, run: Run) -> Answer:
    fit = propagate(couplings_of_system(system), options.q, run, run.rng)
    values = np.sign(fit.means).astype(np.int8)
    metrics = {
        "fitted_q": (1 - fit.theta) / 2,
        "expected_overlap": beliefs.expected_overlap(fit.means),
        "evidence": fit.evidence(),
    }
    confidence = beliefs.confidence(fit.means, values) if options.confidence else None
    return Answer(values, metrics=metrics, confidence=confidence)
