"""Cheap random numbers for the inner loops of searches. Models have a source of their own."""

import numpy as np

from planted.kernels.compiler import helper


@helper
def next_state(state: np.uint64) -> np.uint64:
    """One step of Knuth's MMIX congruential generator. Only the high bits are good."""
    return state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@helper
def below(state: np.uint64, bound: int) -> int:
    """A number in range(bound), for a bound of at most 2³², from the state's high bits."""
    return int(np.int64(((state >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)))


@helper
def uniform(state: np.uint64) -> float:
    """A number in (0, 1], from the state's 53 high bits."""
    return float((np.int64(state >> np.uint64(11)) + 1) * 2.0**-53)
