"""Metropolis sweeps for annealing: many replicas in vector lanes, or one with cached costs.

The energy is minus the weight of `Couplings`. Flipping xᵢ costs twice cᵢ, the signed weight of the
terms that hold i, and is accepted if cᵢ ≤ T·E/2 for an exponential E.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planted.core.run import kernel_seed
from planted.kernels.arrays import Doubles, Int8s, Int64s, Lanes, Singles, unsigned, unsigned64
from planted.kernels.compiler import fast_kernel, helper
from planted.kernels.congruential import below, next_state
from planted.kernels.sparse import Adjacency, add_row, multiply_sparse
from planted.kernels.vector import BYTES, aligned_zeros, greater, load, splat, store
from planted.methods.couplings import Couplings
from planted.problems.xor.search.dense import Matrix, matrix_of
from planted.problems.xor.search.lanes import lane_format

# Thresholds are read from a table of exponentials, at a random place. Each fits the fastest cache.
_TABLE = 2048
_SINGLE_TABLE = 8192
_SWEEPS_PER_RESCALING = 4  # of the table to the temperature, which costs as much as a small sweep
_LARGEST_SINGLE = 2.0**31 - 128  # the last float32 that fits a 32-bit lane
# A light weight is this quantile of a sample of the weights.
_LIGHT_QUANTILE = 0.1
_WEIGHT_SAMPLE = 4000

# The seconds of a sweep for each entry of the couplings, measured.
_LANE_SECONDS = 8e-10
_SINGLE_SECONDS = 5e-10
_SECONDS_PER_DENSE_ENTRY = 1.5e-11  # since only the rows of the variables that flip are read
_ENTRIES_PER_FLIP = 4  # deciding a variable costs as much as reading this many entries


@fast_kernel
def row_sums(couplings: Couplings, power: int) -> Doubles:
    """Σ |w|^power over each variable's terms, for a power of 1 or 2."""
    sums = np.zeros(len(couplings.bias))
    for i in range(len(sums)):
        total = abs(np.float64(couplings.bias[i])) ** power
        for starts, _, weights in (couplings.pairs, couplings.longs):
            for slot in range(unsigned(starts[i]), unsigned(starts[i + 1])):
                size = abs(np.float64(weights[slot]))
                total += size if power == 1 else size * size
        sums[i] = total
    return sums


def field_scales(couplings: Couplings) -> tuple[float, float]:
    """The scales of temperature: the size of a random assignment's cᵢ, and what it would be if
    all weights were as light as the lighter ones."""
    fields = np.sqrt(row_sums(couplings, 2))
    if not (used := np.count_nonzero(fields)):
        return 1.0, 1.0
    sample = np.abs(
        np.concatenate([part[:: len(part) // _WEIGHT_SAMPLE + 1] for part in couplings.weights])
    )
    light = np.quantile(sample[sample > 0], _LIGHT_QUANTILE) if sample.any() else np.inf
    degree = sum(np.count_nonzero(part) for part in couplings.weights) / used
    typical = float(fields.sum() / used)
    return typical, min(typical, float(2 * light * np.sqrt(degree)))


class LaneReplicas:
    """64, 32 or 16 replicas. A lane holds 0 for +1 and all ones for −1. Rows past the variables'
    hold each long equation's product."""

    def __init__(self, couplings: Couplings, rng: np.random.Generator) -> None:
        self._couplings = couplings
        self._rng = rng
        self.sweep_seconds = (couplings.entries + _ENTRIES_PER_FLIP * couplings.n) * _LANE_SECONDS
        kind, self._scale = lane_format(list(couplings.weights), row_sums(couplings, 1))
        bias, pairs, longs = (np.rint(w * self._scale).astype(kind) for w in couplings.weights)
        self._weights: tuple[Any, Any, Any] = bias, pairs, longs
        self._common_weight = int(pairs[0]) if len(pairs) and (pairs == pairs[0]).all() else 0
        self.count = BYTES // np.dtype(kind).itemsize
        rows = couplings.n + len(couplings.long_starts) - 1
        self._rows = aligned_zeros((rows, self.count), kind)
        self._noise = rng.standard_exponential(_TABLE + BYTES, np.float32)

    def restart(self, start: Int8s | None) -> None:
        spins = self._rows[: self._couplings.n]
        if start is None:
            spins[:] = np.frombuffer(self._rng.bytes(spins.size), np.int8).reshape(spins.shape) >> 7
        else:
            spins[:] = (start >> 1)[:, None]
        _fill_products(self._couplings, self._rows.ravel())

    def sweep(self, temperatures: Doubles) -> None:
        _sweep_lanes(
            self._couplings,
            *self._weights,
            self._rows.ravel(),
            temperatures * self._scale,
            self._noise,
            kernel_seed(self._rng),
            self._common_weight,
        )

    def leaders(self, most: int) -> tuple[list[Int8s], int]:
        """The best few replicas, best first, and how many in all are as good as the first."""
        scores = _lane_scores(self._couplings, *self._weights, self._rows.ravel())
        lanes = np.argsort(-scores, kind="stable")[:most]
        spins = self._rows[: self._couplings.n]
        assignments = [spins[:, lane].astype(np.int8) | 1 for lane in lanes]
        return assignments, int((scores == scores.max()).sum())


@helper
def _masked_sum(matrix: Adjacency, weights: NDArray[Any], rows: NDArray[Any], i: int) -> Any:
    """The weight of row i's entries whose own rows are −1, lane by lane."""
    lanes = BYTES // rows.itemsize
    total = splat(rows, 0)
    for slot in range(unsigned(matrix.starts[i]), unsigned(matrix.starts[i + 1])):
        total += load(rows, matrix.neighbours[slot] * lanes) & weights[slot]
    return total


@helper
def _count_negative(matrix: Adjacency, rows: NDArray[Any], i: int) -> Any:
    """The same where all weights are 1, at half the cost."""
    lanes = BYTES // rows.itemsize
    total = splat(rows, 0)
    for slot in range(unsigned(matrix.starts[i]), unsigned(matrix.starts[i + 1])):
        total -= load(rows, matrix.neighbours[slot] * lanes)
    return total


@fast_kernel
def _fill_products(couplings: Couplings, rows: Lanes) -> None:
    lanes = BYTES // rows.itemsize
    starts = couplings.long_starts
    for equation in range(len(starts) - 1):
        product = splat(rows, 0)
        for slot in range(starts[equation], starts[equation + 1]):
            product ^= load(rows, couplings.long_variables[slot] * lanes)
        store(rows, (len(couplings.bias) + equation) * lanes, product)


@helper
def _add_rows(matrix: Adjacency, weights: NDArray[Any], totals: NDArray[Any]) -> None:
    for i in range(len(totals)):
        for slot in range(matrix.starts[i], matrix.starts[i + 1]):
            totals[i] += weights[slot]


@fast_kernel
def _sweep_lanes(
    couplings: Couplings,
    bias: Lanes,
    pair_weights: Lanes,
    long_weights: Lanes,
    rows: Lanes,
    temperatures: Doubles,
    noise: Singles,
    seed: int,
    common_weight: int,
) -> None:
    """Σ w·x = Σ w − 2·Σ (w AND mask). Lanes may wrap on the way, since the result fits."""
    pairs = couplings.pairs
    longs = couplings.longs
    lanes = BYTES // rows.itemsize
    products = rows[len(bias) * lanes :]
    pair_totals = bias.copy()
    long_totals = np.zeros_like(bias)
    _add_rows(pairs, pair_weights, pair_totals)
    _add_rows(longs, long_weights, long_totals)
    limits = np.empty(len(noise), rows.dtype)
    ceiling = np.float32(min(2.0 ** (8 * rows.itemsize - 1) - 1, _LARGEST_SINGLE))
    state = np.uint64(seed)
    for step, temperature in enumerate(temperatures):
        if step % _SWEEPS_PER_RESCALING == 0 or temperature == 0:
            for place in range(len(noise)):
                limits[place] = np.int32(min(noise[place] * np.float32(temperature / 2), ceiling))
        for i in range(len(bias)):
            own = load(rows, i * lanes)
            if common_weight:
                against = _count_negative(pairs, rows, i) * common_weight
            else:
                against = _masked_sum(pairs, pair_weights, rows, i)
            cost = ((splat(rows, pair_totals[i]) - against - against) ^ own) - own
            if len(products):
                against = _masked_sum(longs, long_weights, products, i)
                cost += splat(rows, long_totals[i]) - against - against
            state = next_state(state)
            flips = ~greater(cost, load(limits, below(state, _TABLE)))
            store(rows, i * lanes, own ^ flips)
            if len(products):
                for slot in range(unsigned(longs.starts[i]), unsigned(longs.starts[i + 1])):
                    row = longs.neighbours[slot] * lanes
                    store(products, row, load(products, row) ^ flips)


@fast_kernel
def _lane_scores(
    couplings: Couplings, bias: Lanes, pair_weights: Lanes, long_weights: Lanes, rows: Lanes
) -> Int64s:
    """Twice each lane's weight, less a constant."""
    pairs = couplings.pairs
    longs = couplings.longs
    lanes = BYTES // rows.itemsize
    pair_totals = np.zeros_like(bias)
    _add_rows(pairs, pair_weights, pair_totals)
    scores = np.zeros(lanes, np.int64)
    paired = np.empty_like(rows[:lanes])
    for i in range(len(bias)):
        against = _masked_sum(pairs, pair_weights, rows, i)
        store(paired, 0, splat(rows, pair_totals[i]) - against - against)
        for lane in range(lanes):
            scores[lane] += (paired[lane] + 2 * bias[i]) * (rows[unsigned64(i * lanes + lane)] | 1)
        for slot in range(longs.starts[i], longs.starts[i + 1]):
            equation = longs.neighbours[slot]
            if couplings.long_variables[couplings.long_starts[equation]] == i:
                row = (len(bias) + equation) * lanes
                for lane in range(lanes):
                    scores[lane] -= 4 * np.int64(long_weights[slot] & rows[row + lane])
    return scores


class _Single(NamedTuple):
    spins: Singles
    fields: Singles  # bias and pairs only
    products: Singles


class SingleReplica:
    """One replica. On a large system a long run beats the best of many short ones, and a cold
    sweep that reads only its cached fields is cheap."""

    count = 1

    def __init__(
        self, couplings: Couplings, rng: np.random.Generator, matrix: NDArray[Any] | None = None
    ) -> None:
        self._couplings = couplings
        self._matrix = matrix_of(couplings) if matrix is None else matrix
        flips = len(self._matrix) * _SECONDS_PER_DENSE_ENTRY
        listed = 0 if len(self._matrix) else couplings.entries
        self.sweep_seconds = flips + (listed + _ENTRIES_PER_FLIP * couplings.n) * _SINGLE_SECONDS
        self._rng = rng
        self._noise = rng.standard_exponential(_SINGLE_TABLE, np.float32)

    def restart(self, start: Int8s | None) -> None:
        couplings = self._couplings
        drawn = self._rng.choice([-1, 1], couplings.n) if start is None else start
        spins = drawn.astype(np.float32)
        products = np.multiply.reduceat(spins[couplings.long_variables], couplings.long_starts[:-1])
        fields = couplings.bias + multiply_sparse(couplings.pairs, spins)
        self._state = _Single(spins, fields, products)

    def sweep(self, temperatures: Doubles) -> None:
        seed = kernel_seed(self._rng)
        _sweep_single(self._couplings, self._matrix, self._state, temperatures, self._noise, seed)

    def leaders(self, most: int) -> tuple[list[Int8s], int]:
        return [self._state.spins.astype(np.int8)], 1


@fast_kernel
def _sweep_single(
    couplings: Couplings,
    matrix: Matrix,
    replica: _Single,
    temperatures: Doubles,
    noise: Singles,
    seed: int,
) -> None:
    starts, equations, long_weights = couplings.longs
    spins, fields, products = replica
    state = np.uint64(seed)
    for temperature in temperatures:
        for i in range(len(spins)):
            cost = spins[i] * fields[i]
            for slot in range(unsigned(starts[i]), unsigned(starts[i + 1])):
                cost += long_weights[slot] * products[unsigned(equations[slot])]
            state = next_state(state)
            if cost > temperature / 2 * noise[unsigned64(below(state, len(noise)))]:
                continue
            spins[i] = -spins[i]
            add_row(couplings.pairs, matrix, i, 2 * spins[i], fields)
            for slot in range(unsigned(starts[i]), unsigned(starts[i + 1])):
                products[unsigned(equations[slot])] *= -1
