"""The theory of a planted ±1 vector that is seen through noisy products on a random graph.

A bisection and a system of pairs are the same problem here. Each variable has `degree` neighbours
on average, and each edge or equation has the correlation θ with the truth.
"""

import functools
import math
from typing import ClassVar

import numpy as np

from planted.core.success import Success
from planted.core.theory import BaseTheory

# For density evolution. With these it matches population dynamics to 0.004, as the tests check.
_GAUSSIAN_DEGREE = 60  # from here on only the product degree·θ² matters
_HIGHEST_THETA = 0.9999  # at 1 a message is infinite
_STEPS_PER_MESSAGE = 48  # of the grid, in the strongest message
_GRID_DEVIATIONS = 6  # the grid covers the field's mean and this many standard deviations,
_GRID_SPARE_MESSAGES = 4  # and a few more messages, for the long tail at a low degree
_MOST_ROUNDS = 400
_TOLERANCE = 2e-5


class PairTheory(BaseTheory):
    legends: ClassVar = {"overlap": "best possible, large n"}

    def bears_on(self, rule: Success, landmark: str) -> bool:
        if landmark == "Kesten–Stigum":
            return rule.metric == "significant"
        if landmark == "exact recovery":
            return rule.least_overlap == 1
        return super().bears_on(rule, landmark)


def exact_recovery_margin(n: float, degree: float, theta: float) -> float:
    """Positive where no variable's own neighbours outvote the truth (Abbe, Bandeira and Hall)."""
    return degree * (1 - math.sqrt(1 - theta**2)) - math.log(n)


def pair_margins(n: float, degree: float, theta: float, overlap: float | None) -> dict[str, float]:
    margins = {
        "exact recovery": exact_recovery_margin(n, degree, theta),
        "Kesten–Stigum": degree * theta**2 - 1,
    }
    if overlap is not None and 0 < overlap < 1:
        margins[f"overlap {overlap:g} possible"] = optimal_overlap(degree, theta) - overlap
    return margins


@functools.lru_cache(maxsize=4096)
def optimal_overlap(degree: float, theta: float) -> float:
    """The overlap of belief propagation on a Poisson tree, by density evolution.

    A variable's field is a Poisson sum of messages artanh(θ·tanh h), each with the wrong sign at
    rate (1 − θ)/2. On a grid, the Fourier transform of such a sum is exp(degree·(φ − 1)).
    """
    if degree * theta**2 <= 1:
        return 0.0
    if degree > _GAUSSIAN_DEGREE:
        theta *= math.sqrt(degree / _GAUSSIAN_DEGREE)
        degree = _GAUSSIAN_DEGREE
    theta = min(theta, _HIGHEST_THETA)
    reach = degree * theta + _GRID_DEVIATIONS * math.sqrt(degree) + _GRID_SPARE_MESSAGES
    size = 1 << math.ceil(math.log2(2 * _STEPS_PER_MESSAGE * reach))
    places = np.fft.fftfreq(size, 1 / size)
    step = math.atanh(theta) / _STEPS_PER_MESSAGE
    sent = np.arctanh(theta * np.tanh(places * step)) / step
    lower = np.floor(sent).astype(int)
    density = (places == _STEPS_PER_MESSAGE).astype(float)
    overlap = 1.0
    for _ in range(_MOST_ROUNDS):
        density = (1 + theta) / 2 * density + (1 - theta) / 2 * np.roll(density[::-1], 1)
        messages = np.bincount(lower % size, density * (1 - (sent - lower)), size)
        messages += np.bincount((lower + 1) % size, density * (sent - lower), size)
        density = np.fft.irfft(np.exp(degree * (np.fft.rfft(messages / messages.sum()) - 1)))
        previous = overlap
        overlap = float((density * np.sign(places)).sum())
        if abs(previous - overlap) < _TOLERANCE:
            break
    return round(overlap, 3)
