"""Tabu search for a dense set of fixed size, by swapping one vertex at a time.

Each step admits the outsider with the fewest non-neighbours in the set and evicts the member with
the most. Every vertex's count is kept in binary, one row of bits for each digit, so a step costs a
few vector operations for 512 vertices.
"""

from typing import NamedTuple

import numpy as np

from planted.arrays import BitMatrix, Int32s, Words
from planted.kernels import bits
from planted.kernels.compiler import helper, kernel
from planted.kernels.dice import below, roll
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


class Temper(NamedTuple):
    """How a walk chooses, in steps."""

    ban: int  # for which an evicted vertex may not return
    stay: int  # for which a new member may not be evicted
    patience: int  # of age that count as much as one non-neighbour, at eviction
    favour: int  # of age by which the last vertex trails the first; 0 also breaks ties at random


def walk_seconds(matrix: BitMatrix, size: int, steps: int) -> float:
    return steps * (60 + size + 3.0 * size.bit_length() * int(matrix.shape[1]) / WORDS) * 5e-10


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
    words, least, word = len(free), 1 << 62, (start >> 6) & -WORDS
    for turn in range(0, words, WORDS):
        kept = load(free, word)
        count = int(nonzero_lanes(kept) == 0)
        for digit in range(digits - 1, -1, -1):
            has_none = int(nonzero_lanes(kept & ~load(counts, word * digits + digit * WORDS)) == 0)
            kept &= ~load(counts, word * digits + digit * WORDS) | -has_none
            count = 2 * count + has_none
        store(scratch, word, kept)
        least = min(least, count << 32 | turn << 16 | word)  # no branch, which would be a guess
        word = word + WORDS if word + WORDS < words else 0
    word = least & 0xFFFF
    word += _first_from(nonzero_lanes(load(scratch, word)), (start >> 6) % WORDS)
    return 64 * word + _first_from(scratch[np.uint64(word)], start & 63)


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
    seniority: Int32s
    keys: Int32s


@helper
def _admit(matrix: BitMatrix, members: _Members, vertex: int, hole: int) -> int:
    """Seat the vertex in the empty slot; return its number of non-neighbours in the set."""
    vertices, occupied, apart, missing, _, _, _ = members
    slots, own, lane_of_hole = len(vertices), 0, hole % _GROUP
    for first in range(0, slots, _GROUP):
        mask = 0
        for lane in range(_GROUP):
            mask |= bits.entry(matrix, vertex, vertices[np.uint64(first + lane)]) << lane
        mask = ~mask & occupied[first // _GROUP]
        own += popcount(mask)
        is_apart = splat(missing, mask) >> load(_LANES, 0) & 1
        store(missing, first, load(missing, first) + is_apart)
        at = hole // _GROUP * slots + first
        store(apart, at, load(apart, at) & ~(1 << lane_of_hole) | is_apart << lane_of_hole)
        apart[first // _GROUP * slots + hole] = mask
    vertices[hole], missing[hole] = vertex, own
    occupied[hole // _GROUP] |= 1 << lane_of_hole
    return own


@helper
def _evict(members: _Members, patience: int, step: int, newest: int) -> int:
    """Empty the slot with the highest key, among those entered by step `newest`; return it."""
    _, occupied, apart, missing, entered, seniority, keys = members
    slots, highest, hole = len(missing), -1, 0
    for first in range(0, slots, _GROUP):
        key = load(missing, first) * patience + load(seniority, first) + step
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
def walk(matrix: BitMatrix, size: int, steps: int, temper: Temper, seed: int) -> Int32s:
    """The densest set of `size` vertices met from a random start; it ends early at a clique.

    The graph must have more than size + 1 vertices.
    """
    n, words = matrix.shape
    digits = 1
    while size >> digits:
        digits += 1
    free, scratch = bits.aligned_words(words), bits.aligned_words(words)
    counts = bits.aligned_words(digits * words)
    for vertex in range(n):
        free[vertex >> 6] |= bits.bit(vertex)
    groups = size // _GROUP + 1
    blank = np.zeros(groups * _GROUP, np.int32)
    apart, never = np.zeros(groups * len(blank), np.int32), np.full_like(blank, 1 << 30)
    members = _Members(blank.copy(), blank.copy(), apart, blank.copy(), never, blank.copy(), blank)
    ban, stay = min(temper.ban, n - size - 1), min(temper.stay, size)
    banned, densest = np.full(ban, -1, np.int32), np.zeros(size, np.int32)
    state, favour = np.uint64(seed), (temper.favour << 20) // n
    hole, turn, gaps, fewest_gaps = 0, 0, 0, 1 << 30
    for step in range(steps + size):
        state = roll(state)
        is_filling = step < size
        start = below(state, n) if is_filling or not favour else 0
        vertex = _fewest(counts, 0 if is_filling and favour else digits, free, start, scratch)
        free[vertex >> 6] ^= bits.bit(vertex)
        members.entered[hole], members.seniority[hole] = step, (vertex * favour >> 20) - step
        gaps += _admit(matrix, members, vertex, hole)
        if is_filling:
            hole += 1
            _swap_counts(matrix, counts, digits, vertex, -1)
            continue
        hole = _evict(members, temper.patience, step, step - stay)
        gaps -= members.missing[hole]
        if gaps <= fewest_gaps:
            fewest_gaps = gaps
            for slot in range(size):
                densest[slot] = members.vertices[size if slot == hole else slot]
            if not gaps:
                break
        turn = turn + 1 if turn + 1 < ban else 0
        pardoned, banned[turn] = banned[turn], members.vertices[hole]
        if pardoned >= 0:
            free[pardoned >> 6] |= bits.bit(pardoned)
        _swap_counts(matrix, counts, digits, vertex, members.vertices[hole])
    return densest
