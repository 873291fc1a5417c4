"""512 Metropolis chains at one temperature, one to each bit of a vector.

Row i of the state holds variable i in every chain; row n is all zeros and row n + 1 all ones. A
check's vote on one of its variables is the XOR of two rows. Votes are added up in binary, one
vector for each digit, with carry-save adders.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from planted.kernels.arrays import BitMatrix, IndexRows, Int32s, Int64s, UInt32s, Words, unsigned64
from planted.kernels.compiler import helper, kernel
from planted.kernels.congruential import next_state, uniform
from planted.kernels.vector import BITS, WORDS, Vector, aligned_zeros, load, registers, splat, store
from planted.problems.xor.search.checks import Checks

_DIGITS = 12  # of a variable's count of votes, which all stay in registers
_TOTAL_DIGITS = 31  # of a count of checks
_BLOCK = 8  # votes added together


class Votes(NamedTuple):
    """Each variable's votes, grouped by the bit of the weight (highest first), then by parity."""

    starts: Int64s  # into `rows`, for each group
    rows: UInt32s  # two offsets for each vote; groups are padded to whole blocks
    totals: Int32s
    planes: int


def random_state(n: int, rng: np.random.Generator) -> BitMatrix:
    state = aligned_zeros((n + 2, WORDS), np.uint64)
    state[:n] = rng.integers(2**64, size=(n, WORDS), dtype=np.uint64)
    state[n + 1] = 2**64 - 1
    return state


def lay_out(n: int, levels: Sequence[Checks], weights: Sequence[int]) -> Votes:
    variables = np.concatenate([level.variables for level in levels])
    odd = np.concatenate([level.odd for level in levels])
    each = np.repeat(np.array(weights, np.int32), [len(level.odd) for level in levels])
    return _lay_out(n, variables, odd, each, int(max(weights)).bit_length())


@kernel
def _lay_out(n: int, variables: IndexRows, odd: Int32s, weights: Int32s, planes: int) -> Votes:
    """A variable whose total would overflow the counter hears only its earlier checks. Thousands
    of those decide it as surely as all would."""
    groups = 2 * planes
    starts = np.zeros(n * groups + 1, np.int64)
    free = np.zeros(n * groups, np.int64)
    rows = np.empty(0, np.uint32)
    totals = np.zeros(n, np.int32)
    for filling in (False, True):
        totals[:] = 0
        for check, weight in enumerate(weights):
            for place in range(3):
                variable = variables[check, place]
                if variable == n or totals[variable] + weight >= (1 << _DIGITS) - 1:
                    continue
                totals[variable] += weight
                for plane in range(planes):
                    if weight >> (planes - 1 - plane) & 1:
                        group = variable * groups + 2 * plane + odd[check]
                        if filling:
                            rows[free[group]] = variables[check, (place + 1) % 3] * WORDS
                            rows[free[group] + 1] = variables[check, (place + 2) % 3] * WORDS
                        free[group] += 2
        if filling:
            break
        for group in range(n * groups):
            starts[group + 1] = starts[group] + (free[group] + 2 * _BLOCK - 1 & -2 * _BLOCK)
            free[group] = starts[group]
        rows = np.full(starts[-1], n * WORDS, np.uint32)
        for group in range(1, n * groups, 2):  # padding must vote 0 once its parity is applied
            rows[starts[group] : starts[group + 1] : 2] = (n + 1) * WORDS
    return Votes(starts, rows, totals, planes)


@helper
def _add_three(a: Vector, b: Vector, c: Vector) -> tuple[Vector, Vector]:
    """The sum digit and the carry."""
    either = a ^ b
    return either ^ c, (a & b) | (either & c)


@helper
def _vote(state: Words, rows: UInt32s, at: int, parity: Vector) -> Vector:
    return load(state, rows[unsigned64(at)]) ^ load(state, rows[unsigned64(at + 1)]) ^ parity


@helper
def _add_four(counter: Vector, state: Words, rows: UInt32s, at: int, parity: Vector) -> Vector:
    """Add four votes to the counter's two lowest digits; return the carry out of them."""
    a, b = _vote(state, rows, at, parity), _vote(state, rows, at + 2, parity)
    c, d = _vote(state, rows, at + 4, parity), _vote(state, rows, at + 6, parity)
    ones, first = _add_three(load(counter, 0), a, b)
    ones, second = _add_three(ones, c, d)
    twos, carry = _add_three(load(counter, WORDS), first, second)
    store(counter, 0, ones)
    store(counter, WORDS, twos)
    return carry


@kernel
def sweep(votes: Votes, state: Words, beta: float, sweeps: int, seed: int) -> None:
    """Metropolis on the energy 2β·(weight violated). All chains share each random threshold."""
    starts, rows, totals, planes = votes
    counter = registers(_DIGITS)
    generator = np.uint64(seed)
    zero = splat(state, 0)
    for _ in range(sweeps):
        for i, total in enumerate(totals):
            for digit in range(_DIGITS):
                store(counter, digit * WORDS, zero)
            for group in range(2 * planes * i, 2 * planes * (i + 1)):
                parity = splat(state, -(group & 1))
                if not group & 1:  # Horner's rule: double the count before each lower plane
                    for digit in range(_DIGITS - 1, 0, -1):
                        store(counter, digit * WORDS, load(counter, (digit - 1) * WORDS))
                    store(counter, 0, zero)
                for at in range(starts[group], starts[group + 1], 2 * _BLOCK):
                    first = _add_four(counter, state, rows, at, parity)
                    second = _add_four(counter, state, rows, at + _BLOCK, parity)
                    fours, carry = _add_three(load(counter, 2 * WORDS), first, second)
                    store(counter, 2 * WORDS, fours)
                    for digit in range(3, _DIGITS):
                        old = load(counter, digit * WORDS)
                        store(counter, digit * WORDS, old ^ carry)
                        carry &= old
            generator = next_state(generator)
            slack = -np.log(uniform(generator)) / (2 * beta)
            # The votes for 1 that a chain needs to end at 1, if it is now at 0 and if at 1.
            to_rise = max(int(np.floor((total - slack) / 2)) + 1, 0)
            to_stay = min(int(np.ceil((total + slack) / 2)), (1 << _DIGITS) - 1)
            own = load(state, i * WORDS)
            enough = ~zero
            for digit in range(_DIGITS):
                differs = own & -((to_rise ^ to_stay) >> digit & 1)
                spare = ~differs ^ -(to_rise >> digit & 1)
                _, enough = _add_three(load(counter, digit * WORDS), spare, enough)
            store(state, i * WORDS, enough)


@kernel
def violations(state: Words, variables: IndexRows, odd: Int32s) -> Int32s:
    """How many of these checks each chain breaks."""
    digits = np.zeros((_TOTAL_DIGITS + 1) * WORDS, np.uint64)
    for check in range(len(odd)):
        carry = splat(state, -np.int64(odd[check]))
        for place in range(3):
            carry ^= load(state, variables[check, place] * WORDS)
        digit = 0
        while (check + 1) >> digit:
            old = load(digits, digit * WORDS)
            store(digits, digit * WORDS, old ^ carry)
            carry &= old
            digit += 1
    counts = np.zeros(BITS, np.int32)
    for digit in range(_TOTAL_DIGITS):
        for chain in range(BITS):
            word = digits[digit * WORDS + (chain >> 6)]
            counts[chain] += np.int64(word >> np.uint64(chain & 63) & np.uint64(1)) << digit
    return counts
