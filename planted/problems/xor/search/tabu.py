"""One-flip tabu search on pairs and fields (Glover, Kochenberger and Alidaee, 1998).

1. Each step flips the variable that costs least, even if that is a loss.
2. That variable may not flip again for some steps, so the search must go on out of a valley.
3. Once it has long been without a gain, it starts again: from its own record with some variables
   flipped, and now and then from a random assignment. On a large dense system, each start is
   instead a short anneal, which finds a deep valley sooner.

It needs no temperature, so it suits weights of very different sizes, such as penalties. Those hide
the small costs in the last digits of the fields, and so are searched in double precision.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planted.core.run import Run, kernel_seed
from planted.core.stopping import Search
from planted.data.system import XorSystem
from planted.kernels.arrays import (
    DoubleRows,
    Doubles,
    IndexRows,
    Int64Rows,
    Int64s,
    SingleRows,
    unsigned64,
)
from planted.kernels.compiler import fast_kernel, helper
from planted.kernels.congruential import below, next_state, uniform
from planted.kernels.sparse import Adjacency, add_row
from planted.kernels.vector import BYTES, aligned_zeros, greater, lane_max, load, splat
from planted.methods.couplings import Couplings
from planted.problems.xor.moves import descend
from planted.problems.xor.search.annealer import Note
from planted.problems.xor.search.dense import Matrix, matrix_of
from planted.problems.xor.search.replicas import SingleReplica, field_scales, row_sums

# Chosen on the QUBOs and the Wishart models of benchmarks/energies.py.
_LEAST_TENURE = 4  # steps for which a flipped variable may not flip again
_VARIABLES_PER_TENURE = 100  # that each add one step to it
_TENURE_SPREAD = 10  # a random part, which keeps the search out of cycles
_MOST_TENURE_SHARE = 1 / 4  # of the variables, for either part, so that some are always free
_PATIENCE_PER_VARIABLE = 20  # steps without a gain, after which it starts again
_DENSE_PATIENCE_PER_VARIABLE = 6  # after an anneal
_MOST_DENSE_TENURE = 12  # steps, after an anneal
_LEAST_ANNEALED = 400  # variables of a dense system, past which each start is an anneal
_STRONG_FIELDS = 2  # times the couplings, in norm
_ANNEAL = np.linspace(0.33, 0.08, 100)  # the temperatures, as shares of a typical field
_KICK = 0.15  # the share of the record that such a start flips
_FRESH_SHARE = 0.3  # of the starts, which are random instead

# Costs, measured on one AVX2 core.
_SLICE_SECONDS = 0.002
_LONGEST_SLICE_SECONDS = 0.1
_SECONDS_PER_STEP = 1.5e-8
_SECONDS_PER_VARIABLE = 2e-10
_DOUBLE_COST = 3  # of a variable, in double precision
_CALL_SECONDS = 3e-5
_OFFER_SECONDS_PER_ENTRY = 5e-9

_MOST_PRECISE_VARIABLES = 2048  # whose matrix of doubles takes 32 MB
_COST_BITS = 22  # of a float32's 24: a cost is a few weights, and must share them with its variable
_NEVER = 2**31 - 1
_NONE = -1e300  # the weight of no assignment; a fast kernel may not meet an infinity

# The state is a table, which is read both as reals and as integers of the same width. Its rows are
# filled up to whole vectors.
_SPINS, _FIELDS, _BIAS = range(3)
_BEST_SPINS = 3  # since the last start
_RECORD_SPINS = 4  # of all starts
_FREE_AT = 5  # the step from which each variable may flip
_NUMBERS = 6  # of the variables

_PRESENT, _BEST, _RECORD = range(3)  # places in `values`
_STEP, _GAINED_AT, _IS_FRESH = range(3)  # and in `counts`


class _Walk(NamedTuple):
    n: int
    least_tenure: int
    tenure_spread: int
    patience: int
    is_annealed: bool  # then the caller puts each start in the record's place
    values: Doubles  # the weights of the present, the best and the record assignment
    counts: Int64s  # the steps since the start (0 before one); its last gain; whether it was random


def tabu_search(
    system: XorSystem,
    couplings: Couplings,
    run: Run,
    rng: np.random.Generator,
    note: Note = lambda _: None,
) -> Search:
    """Without end."""
    n = couplings.n
    is_precise = _needs_doubles(system, couplings)
    if is_precise:
        bias, matrix = _in_doubles(system)
    else:
        weights = _exactly_summable(couplings.weights, row_sums(couplings, 1).max())
        couplings = couplings.with_weights(*weights)
        bias = couplings.bias.astype(float)
        matrix = matrix_of(couplings)
    reals, integers = _new_state(bias, np.float64 if is_precise else np.float32)
    is_large = not is_precise and len(matrix) > _LEAST_ANNEALED**2
    walk = _new_walk(n, is_annealed=is_large and not _has_strong_fields(couplings))
    take_steps = _steps_in_doubles if is_precise else _steps_in_singles
    if walk.is_annealed:
        replica = SingleReplica(couplings, rng, matrix)
        temperatures = _ANNEAL * field_scales(couplings)[0]

    step_seconds = _SECONDS_PER_STEP + _SECONDS_PER_VARIABLE * n * (
        _DOUBLE_COST if is_precise else 1
    )
    offer_seconds = couplings.entries * _OFFER_SECONDS_PER_ENTRY
    # So long that an offer, which reads every coupling several times, is a small part of it.
    slice_seconds = min(max(_SLICE_SECONDS, 4 * offer_seconds), _LONGEST_SLICE_SECONDS)
    slice_steps = max(1, int(slice_seconds / step_seconds))
    offered = _NONE
    while True:
        if walk.is_annealed and not walk.counts[_STEP]:
            replica.restart(None)
            replica.sweep(temperatures)
            (reals[_RECORD_SPINS, :n],), _ = replica.leaders(1)
            yield len(temperatures) * replica.sweep_seconds
        steps, has_matched = take_steps(
            couplings.pairs, matrix, walk, reals, integers, slice_steps, kernel_seed(rng)
        )
        cost = steps * step_seconds + _CALL_SECONDS
        if has_matched or walk.values[_BEST] > offered:
            offered = max(offered, walk.values[_BEST])
            answer = descend(system, reals[_BEST_SPINS, :n].astype(np.int8))
            note(answer)
            run.offer(answer, fresh_starts=int(has_matched and walk.counts[_IS_FRESH]))
            cost += offer_seconds
        yield cost


def _has_strong_fields(couplings: Couplings) -> bool:
    """A random QUBO's fields are about as strong as its couplings. Penalties make them stronger,
    and then an anneal freezes too soon to be a good start."""
    bias, pairs, _ = (float(np.linalg.norm(weights)) for weights in couplings.weights)
    return bias > _STRONG_FIELDS * pairs


def _needs_doubles(system: XorSystem, couplings: Couplings) -> bool:
    """A system with fields may hold penalties, unless its weights are small whole numbers."""
    if system.n > _MOST_PRECISE_VARIABLES or not couplings.bias.any():
        return False
    heaviest = np.abs(system.weights[system.arities == 2]).max(initial=0)
    return not (system.is_whole and heaviest < 2 ** (_COST_BITS - system.n.bit_length()))


def _in_doubles(system: XorSystem) -> tuple[Doubles, NDArray[Any]]:
    """The bias and the matrix."""
    singles = system.select(system.arities == 1)
    pairs = system.select(system.arities == 2)
    bias = np.bincount(singles.variables, singles.weights, system.n).astype(float)
    matrix = np.zeros((system.n, system.n))
    first, second = pairs.rows(2).T
    matrix[first, second] = matrix[second, first] = pairs.weights
    bias, matrix = _exactly_summable((bias, matrix.ravel()), 2 * system.total_weight)
    return bias, matrix


def _exactly_summable(weights: tuple[NDArray[Any], ...], largest: float) -> list[NDArray[Any]]:
    """Rounded so that every sum, up to the largest, is exact. Otherwise the errors of a cycle of
    flips would add up, and pass for gains. Whole weights of any usual size are left as they are."""
    kind = weights[0].dtype
    _, exponent = math.frexp(largest)
    grid = kind.type(math.ldexp(1, exponent - np.finfo(kind).nmant))
    return [np.rint(each / grid) * grid for each in weights]


def _new_state(bias: Doubles, kind: type[np.floating]) -> tuple[NDArray[Any], NDArray[Any]]:
    n = len(bias)
    lanes = BYTES // np.dtype(kind).itemsize
    reals = aligned_zeros((_NUMBERS + 1, math.ceil(n / lanes) * lanes), kind)
    integers = reals.view(f"i{reals.itemsize}")
    reals[_BIAS, :n] = bias
    reals[_RECORD_SPINS] = 1
    integers[_FREE_AT, n:] = _NEVER
    integers[_NUMBERS] = np.arange(integers.shape[1])
    return reals, integers


def _new_walk(n: int, *, is_annealed: bool) -> _Walk:
    most_tenure = int(_MOST_TENURE_SHARE * n)
    tenure = _LEAST_TENURE + n // _VARIABLES_PER_TENURE
    return _Walk(
        n,
        least_tenure=min(tenure, _MOST_DENSE_TENURE if is_annealed else most_tenure),
        tenure_spread=max(1, min(_TENURE_SPREAD, most_tenure)),
        patience=n * (_DENSE_PATIENCE_PER_VARIABLE if is_annealed else _PATIENCE_PER_VARIABLE),
        is_annealed=is_annealed,
        values=np.full(3, _NONE),
        counts=np.zeros(3, np.int64),
    )


@helper
def _cheapest(integers: NDArray[Any], step: int, places: int, salt: int) -> int:
    """The free variable whose flip gains most. `places` is a mask that holds any variable.

    The bits of each gain −xᵢ·fieldᵢ become an integer of the same order, whose last bits are
    replaced by its variable. So one maximum finds both, and the salt settles ties at random.
    """
    width = integers.shape[1]
    sign = -1 << (8 * integers.itemsize - 1)
    zero = splat(integers, 0)
    now = splat(integers, step)
    most = splat(integers, sign)
    for first in range(0, width, BYTES // integers.itemsize):
        spins = load(integers, _SPINS * width + first)
        gain = load(integers, _FIELDS * width + first) ^ (~spins & sign)
        ordered = gain ^ (greater(zero, gain) & ~sign)
        key = (ordered & ~places) | (load(integers, _NUMBERS * width + first) ^ salt)
        is_tabu = greater(load(integers, _FREE_AT * width + first), now)
        most ^= (most ^ key) & greater(key, most) & ~is_tabu
    return int((lane_max(most) & places) ^ salt)


@helper
def _start(
    pairs: Adjacency,
    matrix: NDArray[Any],
    walk: _Walk,
    reals: NDArray[Any],
    integers: NDArray[Any],
    seed: np.uint64,
) -> None:
    spins = reals[_SPINS, : walk.n]
    fields = reals[_FIELDS, : walk.n]
    random = next_state(seed)
    is_fresh = walk.is_annealed or walk.values[_RECORD] == _NONE or uniform(random) <= _FRESH_SHARE
    flipped = 0.0 if walk.is_annealed else 0.5 if is_fresh else _KICK
    for i in range(walk.n):
        random = next_state(random)
        spins[i] = reals[_RECORD_SPINS, i] * (-1 if uniform(random) <= flipped else 1)
        reals[_BEST_SPINS, i] = spins[i]
        fields[i] = reals[_BIAS, i]
        integers[_FREE_AT, i] = 0
    for i in range(walk.n):
        add_row(pairs, matrix, i, spins[i], fields)
    weight = 0.0
    for i in range(walk.n):
        weight += spins[i] * (np.float64(fields[i]) + reals[_BIAS, i]) / 2
    walk.values[_PRESENT] = walk.values[_BEST] = weight
    walk.counts[_GAINED_AT] = 0
    walk.counts[_IS_FRESH] = is_fresh


@helper
def _copy_row(reals: NDArray[Any], source: int, goal: int) -> None:
    for i in range(unsigned64(reals.shape[1])):
        reals[goal, i] = reals[source, i]


@helper
def _take_steps(
    pairs: Adjacency,
    matrix: NDArray[Any],
    walk: _Walk,
    reals: NDArray[Any],
    integers: NDArray[Any],
    steps: int,
    seed: int,
) -> tuple[int, bool]:
    """Take so many, or stop when a start ends as good as the record. Returns the steps taken, and
    whether it has.

    The weight is Σ biasᵢ·xᵢ + Σ pairᵢⱼ·xᵢ·xⱼ, and a flip costs 2·xᵢ·fieldᵢ.
    """
    spins = reals[_SPINS, : walk.n]
    fields = reals[_FIELDS, : walk.n]
    values = walk.values
    counts = walk.counts
    places = 1
    while places < walk.n - 1:
        places = 2 * places + 1
    random = np.uint64(seed)
    for taken in range(steps):
        random = next_state(random)
        if not counts[_STEP]:
            _start(pairs, matrix, walk, reals, integers, ~random)
        step = counts[_STEP]
        i = _cheapest(integers, step, places, below(random, places + 1))
        values[_PRESENT] -= 2 * spins[i] * fields[i]
        spins[i] = -spins[i]
        add_row(pairs, matrix, i, 2 * spins[i], fields)
        random = next_state(random)
        integers[_FREE_AT, i] = step + 1 + walk.least_tenure + below(random, walk.tenure_spread)
        counts[_STEP] = step + 1
        if values[_PRESENT] > values[_BEST]:
            values[_BEST] = values[_PRESENT]
            counts[_GAINED_AT] = step
            _copy_row(reals, _SPINS, _BEST_SPINS)
        elif step - counts[_GAINED_AT] >= walk.patience:
            counts[_STEP] = 0
            if values[_BEST] >= values[_RECORD]:
                values[_RECORD] = values[_BEST]
                _copy_row(reals, _BEST_SPINS, _RECORD_SPINS)
                return taken + 1, True
            if walk.is_annealed:
                return taken + 1, False
    return steps, False


# A kernel's types come from its annotations, so each precision has its own entry.
@fast_kernel
def _steps_in_singles(
    pairs: Adjacency,
    matrix: Matrix,
    walk: _Walk,
    reals: SingleRows,
    integers: IndexRows,
    steps: int,
    seed: int,
) -> tuple[int, bool]:
    return _take_steps(pairs, matrix, walk, reals, integers, steps, seed)


@fast_kernel
def _steps_in_doubles(
    pairs: Adjacency,
    matrix: Doubles,
    walk: _Walk,
    reals: DoubleRows,
    integers: Int64Rows,
    steps: int,
    seed: int,
) -> tuple[int, bool]:
    return _take_steps(pairs, matrix, walk, reals, integers, steps, seed)
