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
from planted.kernels.vector import WORDS, load, lowest_bit, nonzero_lanes, splat, store


class Temper(NamedTuple):
    """How a walk chooses, in steps."""

    ban: int  # for which an evicted vertex may not return
    stay: int  # for which a new member may not be evicted
    patience: int  # of age that count as much as one non-neighbour, at eviction
    favour: int  # of age by which the last vertex trails the first; 0 also breaks ties at random


def walk_seconds(matrix: BitMatrix, size: int, steps: int) -> float:
    return steps * (25 + size + 2.0 * size.bit_length() * matrix.shape[1] / WORDS) * 5e-10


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


@kernel
def walk(matrix: BitMatrix, size: int, steps: int, temper: Temper, seed: int) -> Int32s:
    """The densest set of `size` vertices met from a random start; it ends early at a clique.

    The graph must have more than size + 1 vertices.
    """
    n, words = matrix.shape
    digits = 1
    while size >> digits:
        digits += 1
    room = np.zeros((digits + 3) * words, np.uint64)
    room = room[(-room.ctypes.data % 64) // 8 :]  # start on a cache line
    free, scratch, counts = room[:words], room[words : 2 * words], room[2 * words :]
    for vertex in range(n):
        free[vertex >> 6] |= bits.bit(vertex)
    ban, stay = min(temper.ban, n - size - 1), min(temper.stay, size)
    banned, turn = np.full(ban, -1, np.int32), 0
    # One slot more than the size; `hole` is the empty one.
    members, missing = np.zeros(size + 1, np.int32), np.zeros(size + 1, np.int32)
    entered, seniority = np.zeros(size + 1, np.int32), np.zeros(size + 1, np.int32)
    densest, state = np.zeros(size, np.int32), np.uint64(seed)
    hole, evicted, gaps, fewest_gaps = 0, -1, 0, 1 << 30
    for step in range(steps + size):
        state = roll(state)
        is_filling = step < size
        start = below(state, n) if is_filling or not temper.favour else 0
        vertex = _fewest(counts, 0 if is_filling and temper.favour else digits, free, start, scratch)
        free[vertex >> 6] ^= bits.bit(vertex)
        members[hole], entered[hole] = vertex, step
        seniority[hole] = vertex * temper.favour // n - step
        own, worst = 0, -1
        for slot in range(min(step, size) + 1):
            joins = bits.entry(matrix, vertex, members[slot])
            left = bits.entry(matrix, evicted, members[slot]) if evicted >= 0 else 1
            own += 1 - joins
            missing[slot] += left - joins
            key = (missing[slot] * temper.patience + seniority[slot] + step) << 20 | slot
            worst = max(worst, key | -int(entered[slot] > step - stay))
        missing[hole] = own - 1
        gaps += own - 1
        if is_filling:
            hole += 1
            _swap_counts(matrix, counts, digits, vertex, -1)
            continue
        hole = worst & ((1 << 20) - 1)
        evicted = members[hole]
        gaps -= missing[hole]
        if gaps <= fewest_gaps:
            fewest_gaps = gaps
            for slot in range(size):
                densest[slot] = members[size if slot == hole else slot]
            if not gaps:
                break
        turn = turn + 1 if turn + 1 < ban else 0
        pardoned = banned[turn]
        if pardoned >= 0:
            free[pardoned >> 6] |= bits.bit(pardoned)
        banned[turn] = evicted
        _swap_counts(matrix, counts, digits, vertex, evicted)
    return densest
