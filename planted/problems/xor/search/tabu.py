"""One-flip tabu search on pairs and fields (Glover, Kochenberger and Alidaee, 1998).

1. Each step flips the variable that costs least, even if that is a loss.
2. That variable may not flip again for some steps, so the search must go on out of a valley.
3. Once it has long been without a gain, it starts again: from its own record with some variables
   flipped, and now and then from a random assignment.

It needs no temperature, so weights of very different sizes, such as penalties, do not trouble it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planted.core.run import Run, kernel_seed
from planted.core.stopping import Search
from planted.data.system import XorSystem
from planted.kernels.arrays import Doubles, Int32s, Int64s, Singles, unsigned64
from planted.kernels.compiler import fast_kernel, helper
from planted.kernels.congruential import below, next_state, uniform
from planted.kernels.sparse import add_row
from planted.methods.couplings import Couplings
from planted.problems.xor.moves import descend
from planted.problems.xor.search.dense import Matrix

TUNE = dict(tb=3, tn=0.01, ts=10, tp=20, kick=0.15, fresh=0.5)

# Costs, measured on one AVX2 core.
_SLICE_SECONDS = 0.002
_SECONDS_PER_STEP = 1.5e-8
_SECONDS_PER_VARIABLE = 2e-10
_OFFER_SECONDS = 3e-5

_EXACT_SINGLES = 2**24
_ROUNDING = 1e-6  # of the largest field: ten roundings in single precision
_TABU = 2**31 - 1
_NONE = -1e300  # the weight of no assignment; a fast kernel may not meet an infinity

_PRESENT, _BEST, _RECORD = range(3)  # places in `values`
_STEP, _GAINED_AT, _IS_FRESH = range(3)  # and in `counts`


class _Settings(NamedTuple):
    least_tenure: int
    tenure_spread: int
    patience: int
    kick: float
    fresh_share: float
    tolerance: float  # a smaller gain may be only rounding


class _State(NamedTuple):
    spins: Singles
    fields: Singles
    free_at: Int32s  # the step from which each variable may flip
    best: Singles  # since the last start
    record: Singles  # of all starts
    values: Doubles  # the weights of those three assignments
    counts: Int64s  # the steps since the start (0 before one); its last gain; whether it was random


def tabu_search(
    system: XorSystem,
    couplings: Couplings,
    matrix: NDArray[Any],
    run: Run,
    rng: np.random.Generator,
) -> Search:
    """Without end. `matrix` is the couplings', or empty."""
    n = couplings.n
    settings = _settings(couplings)
    step_seconds = _SECONDS_PER_STEP + _SECONDS_PER_VARIABLE * n
    slice_steps = max(1, int(_SLICE_SECONDS / step_seconds))
    spins, fields, best, record = np.ones((4, n), np.float32)
    values = np.full(3, _NONE)
    state = _State(
        spins, fields, np.zeros(n, np.int32), best, record, values, np.zeros(3, np.int64)
    )
    offered = _NONE
    while True:
        steps, has_matched = _walk(
            couplings, matrix, settings, state, slice_steps, kernel_seed(rng)
        )
        if has_matched or values[_BEST] > offered:
            offered = max(offered, values[_BEST])
            is_fresh = has_matched and state.counts[_IS_FRESH]
            run.offer(descend(system, best.astype(np.int8)), fresh_starts=int(is_fresh))
        yield steps * step_seconds + _OFFER_SECONDS


def _settings(couplings: Couplings) -> _Settings:
    n = couplings.n
    degree = int(np.diff(couplings.pairs.starts).max())
    bias, pairs, _ = (np.abs(weights) for weights in couplings.weights)
    largest = float(bias.max() + np.sqrt(degree) * pairs.max(initial=0))
    is_whole = not (bias % 1).any() and not (pairs % 1).any()
    return _Settings(
        least_tenure=int(min(TUNE["tb"] + TUNE["tn"] * n, n / 4)),
        tenure_spread=int(max(1, min(TUNE["ts"], n / 4))),
        patience=int(TUNE["tp"] * n),
        kick=TUNE["kick"],
        fresh_share=float(TUNE["fresh"]),
        tolerance=0.0 if is_whole and largest < _EXACT_SINGLES else _ROUNDING * largest,
    )


@helper
def _cheapest(state: _State, step: int, places: int, salt: int) -> int:
    """The free variable whose flip costs least. `places` is a mask that holds any variable.

    Each cost becomes an integer of the same order, whose last bits are replaced by its variable,
    so one vectorised minimum finds both. The salt settles ties at random.
    """
    now = np.int32(step)
    high_bits = np.int32(~places)
    least = np.int32(_TABU)
    for i in range(unsigned64(len(state.spins))):
        cost = np.float32(state.spins[i] * state.fields[i]).view(np.int32)
        ordered = np.int32(-(cost & _TABU)) if cost < 0 else cost
        key = np.int32(np.int32(ordered & high_bits) | np.int32(np.int32(i) ^ np.int32(salt)))
        least = min(least, key if state.free_at[i] <= now else np.int32(_TABU))
    return int((least & places) ^ salt)


@helper
def _start(
    couplings: Couplings, matrix: NDArray[Any], settings: _Settings, state: _State, seed: np.uint64
) -> None:
    spins, fields, free_at, best, record, values, counts = state
    random = next_state(seed)
    counts[_IS_FRESH] = values[_RECORD] == _NONE or uniform(random) <= settings.fresh_share
    flipped = 0.5 if counts[_IS_FRESH] else settings.kick
    for i in range(len(spins)):
        random = next_state(random)
        best[i] = spins[i] = -record[i] if uniform(random) <= flipped else record[i]
        fields[i] = couplings.bias[i]
        free_at[i] = 0
    for i in range(len(spins)):
        add_row(couplings.pairs, matrix, i, spins[i], fields)
    weight = 0.0
    for i in range(len(spins)):
        weight += spins[i] * (np.float64(fields[i]) + couplings.bias[i]) / 2
    values[_PRESENT] = values[_BEST] = weight
    counts[_GAINED_AT] = 0


@fast_kernel
def _walk(
    couplings: Couplings, matrix: Matrix, settings: _Settings, state: _State, steps: int, seed: int
) -> tuple[int, bool]:
    """Take so many steps, or stop when a start ends as good as the record. Returns the steps taken,
    and whether it stopped.

    The weight is Σ biasᵢ·xᵢ + Σ pairᵢⱼ·xᵢ·xⱼ, and a flip costs 2·xᵢ·fieldᵢ.
    """
    spins, fields, free_at, best, record, values, counts = state
    n = len(spins)
    places = 1
    while places < n - 1:
        places = 2 * places + 1
    random = np.uint64(seed)
    for taken in range(steps):
        random = next_state(random)
        if not counts[_STEP]:
            _start(couplings, matrix, settings, state, ~random)
        step = counts[_STEP]
        i = _cheapest(state, step, places, below(random, places + 1))
        values[_PRESENT] -= 2 * spins[i] * fields[i]
        spins[i] = -spins[i]
        add_row(couplings.pairs, matrix, i, 2 * spins[i], fields)
        random = next_state(random)
        free_at[i] = step + 1 + settings.least_tenure + below(random, settings.tenure_spread)
        counts[_STEP] = step + 1
        if values[_PRESENT] > values[_BEST] + settings.tolerance:
            values[_BEST] = values[_PRESENT]
            counts[_GAINED_AT] = step
            for j in range(unsigned64(n)):
                best[j] = spins[j]
        elif step - counts[_GAINED_AT] >= settings.patience:
            counts[_STEP] = 0
            if values[_BEST] >= values[_RECORD] - settings.tolerance:
                values[_RECORD] = values[_BEST]
                for j in range(unsigned64(n)):
                    record[j] = best[j]
                return taken + 1, True
    return steps, False
