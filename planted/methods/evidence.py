"""Evidence for an answer that is too faint for a union bound, worked out from the answer alone.

Belief propagation starts from the answer. Where it settles, it estimates the log-likelihood ratio
of a planted model against chance. That counts for the answer only if the beliefs still agree with
it. Nothing here is random, so a solve and a later score give one verdict.
"""

import numpy as np

from planted.kernels.arrays import Int8s, Singles
from planted.kernels.sparse import dot
from planted.methods.beliefs import Propagation

# Chosen on planted pairs and bisections near their threshold, and on benchmarks/trust.py.
_START_BELIEF = 0.9  # a firm start settles soonest
_MOST_SWEEPS = 60  # an answer near a fixed point settles in about ten
_LEAST_POWER = 0.03  # the mean square of the beliefs at an SNR of 1.05; with less they are dying
_LEAST_AGREEMENT = 0.5  # the answer's expected overlap, as a share of the best possible


def start_at(answer: Int8s) -> Singles:
    return answer * np.float32(_START_BELIEF)


def settled_evidence(propagation: Propagation, answer: Int8s) -> float:
    """The evidence where a run from `start_at(answer)` settles, or 0 if it leaves the answer."""
    propagation.warmed()
    for _ in range(_MOST_SWEEPS):
        propagation.advance()
        if propagation.settled or propagation.power < _LEAST_POWER:
            break
    return propagation.evidence() if agrees(propagation.means, answer) else 0.0


def agrees(means: Singles, answer: Int8s) -> bool:
    overlap = abs(dot(means, answer.astype(np.float32)))
    return overlap >= _LEAST_AGREEMENT * float(np.abs(means).sum())
