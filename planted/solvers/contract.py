"""What every solver is given and must return.

A solver is `solve(data, options, run) -> Answer`. It sees the bare graph or system, never the
truth, a model's seed or a file's names. It takes all randomness from `run`, asks `run.expired()`
well within every second, and then returns its best so far. It never lets the clock steer it
otherwise, so one thread and one seed give one answer.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.arrays import Int8s, Int64s, Singles
from planted.kernels.alarm import rings


@dataclass(frozen=True, kw_only=True)
class Run:
    seed: int
    alarm: Int64s
    target: float | None = None  # the least size of a clique, or the most weight unsatisfied
    threads: int = 1
    time_limit: float = 10.0  # for planning; only the alarm says when it is up

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def expired(self) -> bool:
        return rings(self.alarm)


@dataclass(frozen=True)
class Answer:
    values: NDArray[Any]  # a clique's vertices, or ±1 for each variable with 0 for undecided
    optimal: bool = False  # only with a proof
    metrics: Mapping[str, float | bool] = field(default_factory=dict)
    confidence: Singles | None = None


def signs(scores: NDArray[Any]) -> Int8s:
    """±1, with +1 for zero."""
    return np.where(scores < 0, np.int8(-1), np.int8(1))


def kernel_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**63))
