"""One-flip tabu search on pairs and fields (Glover, Kochenberger and Alidaee, 1998).

1. Each step flips the variable that costs least, even if that is a loss.
2. That variable may not flip again for some steps, so the search must go on out of a valley.
3. Once it has long been without a gain, it starts again: from its own record with some variables
   flipped, and now and then from a random assignment. On a large dense system, each start is
   instead a short anneal, which finds a deep valley sooner.

It needs no temperature, so weights of very different sizes, such as penalties, do not trouble it.
"""

import math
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
from planted.kernels.vector import BYTES, aligned_zeros, greater, lane_max, load, splat
from planted.methods.couplings import Couplings
from planted.problems.xor.moves import descend
from planted.problems.xor.search.annealer import Note
from planted.problems.xor.search.dense import Matrix, matrix_of
from planted.problems.xor.search.replicas import SingleReplica, field_scales, row_sums

# Chosen on the QUBOs and the Wishart models of benchmarks/energies.py.
_LEAST_TENURE = 4  # steps; and one more for so many variables:
_VARIABLES_PER_TENURE = 100
_TENURE_SPREAD = 10  # a random part, which keeps the search out of cycles
_MOST_TENURE_SHARE = 1 / 4  # of the variables, for either part, so that some are always free
_PATIENCE_PER_VARIABLE = 20  # steps without a gain, after which it starts again
_DENSE_PATIENCE_PER_VARIABLE = 6  # after an anneal
_MOST_DENSE_TENURE = 12
_LEAST_ANNEALED = 400  # variables
_ANNEAL = np.linspace(0.33, 0.08, 100)  # the temperatures, as shares of a typical field
_KICK = 0.15  # the share of the record that such a start flips
_FRESH_SHARE = 0.3  # of the starts, which are random instead

# Costs, measured on one AVX2 core.
_SLICE_SECONDS = 0.002
_LONGEST_SLICE_SECONDS = 0.1
_SECONDS_PER_STEP = 1.5e-8
_SECONDS_PER_VARIABLE = 2e-10
_CALL_SECONDS = 3e-5
_OFFER_SECONDS_PER_ENTRY = 5e-9

_SINGLE_BITS = 23  # of a float32's 24, which leaves room for the rounding itself
_LANES = BYTES // 4
_SIGN = -(2**31)
_NEVER = 2**31 - 1
_NONE = -1e300  # the weight of no assignment; a fast kernel may not meet an infinity

_PRESENT, _BEST, _RECORD = range(3)  # places in `values`
_STEP, _GAINED_AT, _IS_FRESH = range(3)  # and in `counts`


class _Settings(NamedTuple):
    least_tenure: int
    tenure_spread: int
    patience: int
    is_annealed: bool  # then the caller puts each start in `record`


class _State(NamedTuple):
    spins: Singles
    fields: Singles
    free_at: Int32s  # the step from which each variable may flip
    best: Singles  # since the last start
    record: Singles  # of all starts
    values: Doubles  # the weights of those three assignments
    counts: Int64s  # the steps since the start (0 before one); its last gain; whether it was random


class _Lanes(NamedTuple):
    """The memory of the state's arrays as integers, filled up to whole vectors."""

    spins: Int32s
    fields: Int32s
    free_at: Int32s  # never, past the last variable
    numbers: Int32s  # of the lanes


def _new_state(n: int) -> tuple[_State, _Lanes]:
    spins, fields, free_at = aligned_zeros((3, -(-n // _LANES) * _LANES), np.int32)
    free_at[n:] = _NEVER
    state = _State(
        spins[:n].view(np.float32),
        fields[:n].view(np.float32),
        free_at[:n],
        best=np.ones(n, np.float32),
        record=np.ones(n, np.float32),
        values=np.full(3, _NONE),
        counts=np.zeros(3, np.int64),
    )
    return state, _Lanes(spins, fields, free_at, np.arange(_LANES, dtype=np.int32))


def tabu_search(
    system: XorSystem,
    couplings: Couplings,
    run: Run,
    rng: np.random.Generator,
    note: Note = lambda _: None,
) -> Search:
    """Without end."""
    couplings = _exactly_summable(couplings)
    matrix = matrix_of(couplings)
    n = couplings.n
    settings = _settings(n, is_annealed=len(matrix) > _LEAST_ANNEALED**2)
    step_seconds = _SECONDS_PER_STEP + _SECONDS_PER_VARIABLE * n
    # So long that an offer, which reads every coupling several times, is a small part of it.
    offer_seconds = couplings.entries * _OFFER_SECONDS_PER_ENTRY
    slice_steps = max(
        1, int(min(max(_SLICE_SECONDS, 4 * offer_seconds), _LONGEST_SLICE_SECONDS) / step_seconds)
    )
    state, lanes = _new_state(n)
    offered = _NONE
    if settings.is_annealed:
        replica = SingleReplica(couplings, rng, matrix)
        temperatures = _ANNEAL * field_scales(couplings)[0]
    while True:
        if settings.is_annealed and not state.counts[_STEP]:
            replica.restart(None)
            replica.sweep(temperatures)
            state.record[:] = replica.leaders(1)[0][0]
            yield len(temperatures) * replica.sweep_seconds
        seed = kernel_seed(rng)
        steps, has_matched = _walk(couplings, matrix, settings, state, lanes, slice_steps, seed)
        cost = steps * step_seconds + _CALL_SECONDS
        if has_matched or state.values[_BEST] > offered:
            offered = max(offered, state.values[_BEST])
            is_fresh = has_matched and state.counts[_IS_FRESH]
            answer = descend(system, state.best.astype(np.int8))
            note(answer)
            run.offer(answer, fresh_starts=int(is_fresh))
            cost += offer_seconds
        yield cost


def _settings(n: int, *, is_annealed: bool) -> _Settings:
    most_tenure = int(_MOST_TENURE_SHARE * n)
    tenure = _LEAST_TENURE + n // _VARIABLES_PER_TENURE
    return _Settings(
        least_tenure=min(tenure, _MOST_DENSE_TENURE if is_annealed else most_tenure),
        tenure_spread=max(1, min(_TENURE_SPREAD, most_tenure)),
        patience=n * (_DENSE_PATIENCE_PER_VARIABLE if is_annealed else _PATIENCE_PER_VARIABLE),
        is_annealed=is_annealed,
    )


def _exactly_summable(couplings: Couplings) -> Couplings:
    """Rounded so that every field is exact in single precision. Otherwise the errors of a cycle of
    flips would add up, and pass for gains. Whole weights of any usual size are left as they are."""
    _, exponent = math.frexp(row_sums(couplings, 1).max())
    grid = np.float32(math.ldexp(1, exponent - _SINGLE_BITS))
    return couplings.with_weights(*(np.rint(each / grid) * grid for each in couplings.weights))


@helper
def _cheapest(lanes: _Lanes, step: int, places: int, salt: int) -> int:
    """The free variable whose flip gains most. `places` is a mask that holds any variable.

    The bits of each gain −xᵢ·fieldᵢ become an integer of the same order, whose last bits are
    replaced by its variable. So one maximum finds both, and the salt settles ties at random.
    """
    zero = splat(lanes.fields, 0)
    now = splat(lanes.fields, step)
    most = splat(lanes.fields, _SIGN)
    numbers = load(lanes.numbers, 0)
    for first in range(0, len(lanes.fields), _LANES):
        gain = load(lanes.fields, first) ^ (~load(lanes.spins, first) & _SIGN)
        ordered = gain ^ (greater(zero, gain) & ~_SIGN)
        key = (ordered & ~places) | ((numbers + first) ^ salt)
        is_better = greater(key, most) & ~greater(load(lanes.free_at, first), now)
        most ^= (most ^ key) & is_better
    return int((lane_max(most) & places) ^ salt)


@helper
def _start(
    couplings: Couplings, matrix: NDArray[Any], state: _State, is_given: bool, seed: np.uint64
) -> None:
    spins, fields, free_at, best, record, values, counts = state
    random = next_state(seed)
    counts[_IS_FRESH] = is_given or values[_RECORD] == _NONE or uniform(random) <= _FRESH_SHARE
    flipped = 0.0 if is_given else 0.5 if counts[_IS_FRESH] else _KICK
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
    couplings: Couplings,
    matrix: Matrix,
    settings: _Settings,
    state: _State,
    lanes: _Lanes,
    steps: int,
    seed: int,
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
            _start(couplings, matrix, state, settings.is_annealed, ~random)
        step = counts[_STEP]
        i = _cheapest(lanes, step, places, below(random, places + 1))
        values[_PRESENT] -= 2 * spins[i] * fields[i]
        spins[i] = -spins[i]
        add_row(couplings.pairs, matrix, i, 2 * spins[i], fields)
        random = next_state(random)
        free_at[i] = step + 1 + settings.least_tenure + below(random, settings.tenure_spread)
        counts[_STEP] = step + 1
        if values[_PRESENT] > values[_BEST]:
            values[_BEST] = values[_PRESENT]
            counts[_GAINED_AT] = step
            for j in range(unsigned64(n)):
                best[j] = spins[j]
        elif step - counts[_GAINED_AT] >= settings.patience:
            counts[_STEP] = 0
            if values[_BEST] >= values[_RECORD]:
                values[_RECORD] = values[_BEST]
                for j in range(unsigned64(n)):
                    record[j] = best[j]
                return taken + 1, True
            if settings.is_annealed:
                return taken + 1, False
    return steps, False
