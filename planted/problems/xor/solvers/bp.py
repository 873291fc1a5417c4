"""Belief propagation on an XOR system: the most variables right, rather than the most weight.

It starts from faint random beliefs, passes messages until they settle, and returns their signs. It
learns the noise on the way, unless it is told q and all equations are short.
"""

import numpy as np

from planted.core.run import Answer, Run
from planted.data.system import XorSystem
from planted.methods import beliefs
from planted.methods.beliefs import Propagation
from planted.methods.couplings import Couplings, couplings_of_system
from planted.problems.xor.options import XorBeliefOptions

_STRONG_START = 8  # times a faint one, so beliefs of up to 0.8; chosen on planted triples


def propagate(
    couplings: Couplings, q: float | None, run: Run, rng: np.random.Generator
) -> Propagation:
    start = beliefs.faint_start(couplings.n, rng)
    if len(couplings.longs.weights):
        # A long equation passes on the product of its messages, so faint ones die; and at the true
        # θ strong ones freeze. So start strong, and let θ rise as the beliefs bear it out.
        start *= _STRONG_START
        q = None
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
