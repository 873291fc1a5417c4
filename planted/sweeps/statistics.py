"""Intervals and tests for success counts."""

import math

from scipy import special

Z_95 = 1.959963984540054
_RISK = 0.01  # of no success at all, in the customary time to solution


def wilson(successes: int, trials: int, z: float = Z_95) -> tuple[float, float]:
    """Wilson's (1927) interval for a rate.

    >>> [round(end, 4) for end in wilson(5, 10)]
    [0.2366, 0.7634]
    """
    middle = (successes + z * z / 2) / (trials + z * z)
    spread = successes * (trials - successes) / max(trials, 1) + z * z / 4
    half = z * math.sqrt(spread) / (trials + z * z)
    return middle - half if successes else 0.0, middle + half if successes < trials else 1.0


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p-value that two solvers succeed equally often on shared instances."""
    differing = only_first + only_second
    tail = special.bdtr(min(only_first, only_second), differing, 0.5) if differing else 1.0
    return min(1.0, 2 * float(tail))


def time_to_solution(seconds: float, rate: float) -> float | None:
    """The time of enough trials to succeed once with probability 0.99, and at least of one."""
    if not rate:
        return None
    return seconds * (math.log(_RISK) / math.log1p(-rate) if rate < 1 - _RISK else 1.0)
