"""What chance alone can give: the union bounds behind `significant`.

An answer's *surprise* is −log of the chance that it, fixed beforehand, would do so well on a
random instance. It is significant if that outweighs the number of answers that there are, so the
test holds however the answer was found.

For equations, chance draws a new sign for each left-hand side. For graphs it is `degree_model`.
"""

import math
from collections.abc import Callable

RANDOM_SIGNS = "random signs on the same left-hand sides, each counted once"
SAME_DEGREES = "a random graph with the same degrees"

# A log-likelihood ratio passes this with probability e⁻¹⁰ under noise. That leaves room for the
# error of its estimate, beside the union bound's own level, within the stated 1%.
EVIDENCE = 10.0
LOG_LEVEL = math.log(0.009)  # of the union bounds
# For each variable. A planted answer has this much at the Kesten–Stigum threshold, so evidence is
# not sought for one that has less.
_FAINTEST_SURPRISE = 1 / 4


def log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def divergence(rate: float, expected: float) -> float:
    """KL(Bernoulli(rate) ‖ Bernoulli(expected))."""
    terms = ((rate, expected), (1 - rate, 1 - expected))
    return sum(a * math.log(a / b) for a, b in terms if a > 0)


def outweighs_all_assignments(surprise: float, variables: int) -> bool:
    return variables * math.log(2) - surprise < LOG_LEVEL


def spins_are_significant(
    surprise: float, variables: int, find_evidence: Callable[[], float]
) -> bool:
    """By the union bound, or for a fainter answer by the evidence of `planted.methods.evidence`."""
    if outweighs_all_assignments(surprise, variables):
        return True
    return surprise > _FAINTEST_SURPRISE * variables and find_evidence() > EVIDENCE
