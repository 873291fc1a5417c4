"""Tabu search for a dense set of fixed size, by swapping one vertex at a time.

Each step admits the outsider with the fewest non-neighbours in the set and evicts the member with
the most. Every vertex's count is kept in binary, one row of bits for each digit, so a step costs a
few vector operations for 512 vertices.
"""

from typing import NamedTuple

import numpy as np

from planted.kernels import bits
from planted.kernels.arrays import BitMatrix, Int32s, Words, unsigned64
from planted.kernels.compiler import helper, kernel
from planted.kernels.congruential import below, next_state
from planted.kernels.vector import (
    WORDS,
    greater,
    lane_max,
    load,
    lowest_bit,
    nonzero_lanes,
    popcount,
    splat,
    store,
)

_GROUP = 16  # 32-bit lanes in a vector
_LANES = np.arange(_GROUP, dtype=np.int32)
_NEVER = 1 << 30  # more than any step or count
_BIAS_BITS = 20  # after the point, in the bias for one place in the ranking

# Costs, measured on one AVX-512 core.
_SECONDS_PER_OPERATION = 5e-10
_OPERATIONS_PER_STEP = 60
_OPERATIONS_PER_DIGIT = 3.0  # of the counts, for each vector


class TabuSettings(NamedTuple):
    """How a walk chooses. All are in steps; a member's age is the steps since it entered."""

    out_tenure: int  # for which an evicted vertex may not return
    in_tenure: int  # for which a new member may not be evicted
    age_per_conflict: int  # the age that counts as much as one non-neighbour, at eviction
    rank_bias: int  # the age that the last vertex starts with; at 0, ties are broken at random


def walk_seconds(matrix: BitMatrix, size: int, steps: int) -> float:
    counting = _OPERATIONS_PER_DIGIT * size.bit_length() * int(matrix.shape[1]) / WORDS
    return steps * (_OPERATIONS_PER_STEP + size + counting) * _SECONDS_PER_OPERATION


@helper
def _swap_counts(
    matrix: BitMatrix, counts: Words, digits: int, entering: int, leaving: int
) -> None:
    """Add 1 where `entering` is no neighbour and subtract 1 where `leaving` is none (or −1)."""
    words = matrix.shape[1]
    for word in range(0, words, WORDS):
        falls = load(matrix, entering * words + word)
        carry = ~falls if leaving < 0 else falls ^ load(matrix, leaving * words + word)
        for at in range(word * digits, (word + WORDS) * digits, WORDS):
            digit = load(counts, at)
            store(counts, at, digit ^ carry)
            carry &= digit ^ falls


@helper
def _fewest(counts: Words, digits: int, free: Words, start: int, scratch: Words) -> int:
    """A free vertex of least count: the first such from `start` on, going round.

    In each vector, from the top digit down, keep those with a zero there if there are any.
    """
    words = len(free)
    least = 1 << 62
    word = (start >> 6) & -WORDS
    for turn in range(0, words, WORDS):
        kept = load(free, word)
        count = int(nonzero_lanes(kept) == 0)
        for digit in range(digits - 1, -1, -1):
            has_none = int(nonzero_lanes(kept & ~load(counts, word * digits + digit * WORDS)) == 0)
            kept &= ~load(counts, word * digits + digit * WORDS) | -has_none
            count = 2 * count + has_none
        store(scratch, word, kept)
        # Packed into one number, so that the least is kept without a branch to mispredict.
        least = min(least, count << 32 | turn << 16 | word)
        word = word + WORDS if word + WORDS < words else 0
    word = least & 0xFFFF
    word += _first_from(nonzero_lanes(load(scratch, word)), (start >> 6) % WORDS)
    return 64 * word + _first_from(scratch[unsigned64(word)], start & 63)


@helper
def _first_from(word: np.uint64, start: int) -> int:
    later = word & ~(bits.bit(start) - bits.ONE)
    return int(lowest_bit(later if later else word))


class _Members(NamedTuple):
    """The set, in slots that fill whole vectors. There is one slot more than its size."""

    vertices: Int32s
    occupied: Int32s  # for each group of slots, a mask
    apart: Int32s  # [group, slot]: a mask of the group's members that are no neighbours of slot's
    missing: Int32s  # non-neighbours in the set
    entered: Int32s  # the step
    age_offsets: Int32s  # each one's age, less the present step
    keys: Int32s  # scratch space for eviction


@helper
def _admit(matrix: BitMatrix, members: _Members, vertex: int, hole: int) -> int:
    """Put the vertex in the empty slot; return its number of non-neighbours in the set."""
    vertices, occupied, apart, missing, _, _, _ = members
    slots = len(vertices)
    own = 0
    lane_of_hole = hole % _GROUP
    for first in range(0, slots, _GROUP):
        mask = 0
        for lane in range(_GROUP):
            mask |= bits.entry(matrix, vertex, vertices[unsigned64(first + lane)]) << lane
        mask = ~mask & occupied[first // _GROUP]
        own += popcount(mask)
        is_apart = splat(missing, mask) >> load(_LANES, 0) & 1
        store(missing, first, load(missing, first) + is_apart)
        at = hole // _GROUP * slots + first
        store(apart, at, load(apart, at) & ~(1 << lane_of_hole) | is_apart << lane_of_hole)
        apart[first // _GROUP * slots + hole] = mask
    vertices[hole] = vertex
    missing[hole] = own
    occupied[hole // _GROUP] |= 1 << lane_of_hole
    return own


@helper
def _evict(members: _Members, age_per_conflict: int, step: int, newest: int) -> int:
    """Empty the slot with the highest key, among those entered by step `newest`; return it."""
    _, occupied, apart, missing, entered, age_offsets, keys = members
    slots = len(missing)
    highest = -1
    hole = 0
    for first in range(0, slots, _GROUP):
        key = load(missing, first) * age_per_conflict + load(age_offsets, first) + step
        key |= greater(load(entered, first), splat(keys, newest))
        store(keys, first, key)
        highest = max(highest, lane_max(key))
    for first in range(0, slots, _GROUP):
        lanes = nonzero_lanes(greater(load(keys, first), splat(keys, highest - 1)))
        hole = first + lowest_bit(lanes) if lanes else hole
    for first in range(0, slots, _GROUP):
        is_apart = load(apart, hole // _GROUP * slots + first) >> hole % _GROUP & 1
        store(missing, first, load(missing, first) - is_apart)
    occupied[hole // _GROUP] ^= 1 << hole % _GROUP
    return hole


@kernel
def walk(matrix: BitMatrix, size: int, steps: int, settings: TabuSettings, seed: int) -> Int32s:
    """The densest set of `size` vertices met from a random start; it ends early at a clique.

    The graph must have more than size + 1 vertices.
    """
    n, words = matrix.shape
    digits = 1
    while size >> digits:
        digits += 1
    free = bits.aligned_words(words)
    scratch = bits.aligned_words(words)
    counts = bits.aligned_words(digits * words)
    for vertex in range(n):
        free[vertex >> 6] |= bits.bit(vertex)
    groups = size // _GROUP + 1
    blank = np.zeros(groups * _GROUP, np.int32)
    apart = np.zeros(groups * len(blank), np.int32)
    never = np.full_like(blank, _NEVER)
    members = _Members(blank.copy(), blank.copy(), apart, blank.copy(), never, blank.copy(), blank)
    out_tenure = min(settings.out_tenure, n - size - 1)
    in_tenure = min(settings.in_tenure, size)
    tabu_list = np.full(out_tenure, -1, np.int32)
    densest = np.zeros(size, np.int32)
    state = np.uint64(seed)
    bias = (settings.rank_bias << _BIAS_BITS) // n
    hole = 0
    turn = 0
    conflicts = 0
    fewest_conflicts = _NEVER
    for step in range(steps + size):
        state = next_state(state)
        is_filling = step < size
        start = below(state, n) if is_filling or not bias else 0
        vertex = _fewest(counts, 0 if is_filling and bias else digits, free, start, scratch)
        free[vertex >> 6] ^= bits.bit(vertex)
        members.entered[hole] = step
        members.age_offsets[hole] = (vertex * bias >> _BIAS_BITS) - step
        conflicts += _admit(matrix, members, vertex, hole)
        if is_filling:
            hole += 1
            _swap_counts(matrix, counts, digits, vertex, -1)
            continue
        hole = _evict(members, settings.age_per_conflict, step, step - in_tenure)
        conflicts -= members.missing[hole]
        if conflicts <= fewest_conflicts:
            fewest_conflicts = conflicts
            for slot in range(size):
                densest[slot] = members.vertices[size if slot == hole else slot]
            if not conflicts:
                break
        turn = turn + 1 if turn + 1 < out_tenure else 0
        released = tabu_list[turn]
        tabu_list[turn] = members.vertices[hole]
        if released >= 0:
            free[released >> 6] |= bits.bit(released)
        _swap_counts(matrix, counts, digits, vertex, members.vertices[hole])
    return densest
