"""Random draws that are the same on every machine and with every version of numpy.

numpy promises a fixed stream only for its bit generators' raw words, and `log` differs in its last
bit between C libraries. So everything here is built from raw words and IEEE arithmetic alone.
Changing any of it changes the instances that users' seeds stand for.
"""

import os
from collections.abc import Iterator

import numpy as np

from planted.data.graph import sorted_distinct
from planted.kernels.arrays import Bools, Doubles, Int8s, Int32s, Int64s, Words
from planted.kernels.compiler import helper, kernel

# How many words are drawn at a time decides which draw gets which word, so these are fixed too.
_BATCH = 1 << 16
_SPARE_INTEGERS = 8
_SPARE_GAPS = 32
_GAP_MARGIN = 1.05

_LOG_2 = 0.6931471805599453
_ROOT_HALF_PATTERN = 0x3FE6A09E667F3BCD  # the bits of the double √½
_LAST_SERIES_POWER = 21
_SERIES_BELOW = 0.25  # for a smaller p, 1 − p would lose its digits


class Source:
    """With no seed the words come from the operating system, so that no amount of study of an
    instance can tell what else was drawn."""

    def __init__(self, seed: int | None) -> None:
        self._generator = None if seed is None else np.random.PCG64DXSM(seed)

    def words(self, count: int) -> Words:
        if self._generator is None:
            return np.frombuffer(bytearray(os.urandom(8 * count)), np.uint64)
        return self._generator.random_raw(count)

    def coins(self, count: int, p: float) -> Bools:
        return (self.words(count) >> np.uint64(11)) < np.uint64(p * 2**53)

    def uniforms(self, count: int) -> Doubles:
        """In [0, 1)."""
        return (self.words(count) >> np.uint64(11)) * 2.0**-53

    def normals(self, count: int) -> Doubles:
        batches = [np.empty(0)]
        while (lacking := count - sum(map(len, batches))) > 0:
            points = 2 * self.uniforms(2 * min(lacking, _BATCH)) - 1
            batches.append(_polar_normals(points)[:lacking])
        return np.concatenate(batches)

    def signs(self, count: int) -> Int8s:
        return np.where(self.coins(count, 0.5), np.int8(-1), np.int8(1))

    def biased_words(self, count: int, p: float) -> Words:
        """Words whose bits are set with probability p, rounded to 32 binary digits.

        From the last digit to the first: OR with a fair word for a 1, and AND for a 0.
        """
        digits = round(p * 2**32)
        if digits in (0, 2**32):
            return np.full(count, 2**64 - 1 if digits else 0, np.uint64)
        words = self.words(count)
        for place in range((digits & -digits).bit_length(), 32):
            combine = np.bitwise_or if digits >> place & 1 else np.bitwise_and
            combine(words, self.words(count), out=words)
        return words

    def integers(self, count: int, bound: int) -> Int64s:
        """At most `count` uniform numbers below the bound; the draws past it are rejected."""
        draws = self.words(count) >> np.uint64(64 - max((bound - 1).bit_length(), 1))
        return draws[draws < bound].view(np.int64)

    def subset(self, count: int, bound: int) -> Int64s:
        """`count` distinct numbers below the bound, in order."""
        if 2 * count > bound:
            return np.delete(np.arange(bound), self.subset(bound - count, bound))
        chosen = np.empty(0, np.int64)
        while missing := count - len(chosen):
            batches: list[Int64s] = []
            while (lacking := missing - sum(len(batch) for batch in batches)) > 0:
                batches.append(self.integers(2 * lacking + _SPARE_INTEGERS, bound)[:lacking])
            chosen = sorted_distinct(np.concatenate([chosen, *batches]))
        return chosen

    def vertices(self, count: int, n: int) -> Int32s:
        return self.subset(count, n).astype(np.int32)

    def gaps(self, p: float, total: int) -> Iterator[Doubles]:
        """Batches, without end, of the distances between the successes of a p-coin."""
        size = int(min(p * total * _GAP_MARGIN + _SPARE_GAPS, _BATCH))
        while True:
            yield _geometric(self.words(size), p)

    def binomial(self, total: int, p: float) -> int:
        """In time that grows with the outcome, not with the total."""
        count = 0
        reached = 0.0
        for gaps in self.gaps(p, total) if p else ():
            places = reached + np.cumsum(np.minimum(gaps, 2.0 * total + 1))
            count += int(np.searchsorted(places, float(total), side="right"))
            if (reached := places[-1]) > total:
                break
        return count


@helper
def _twice_artanh(s: float) -> float:
    """log((1 + s)/(1 − s)) by its series, to double precision for |s| ≤ 0.18."""
    total = 0.0
    for odd in range(_LAST_SERIES_POWER, 0, -2):
        total = total * (s * s) + 1.0 / odd
    return 2 * s * total


@helper
def _log(x: float) -> float:
    """log x = e·log 2 + log f, for x = f·2ᵉ with f within √2 of 1."""
    pattern = np.float64(x).view(np.int64)
    exponent = (pattern - _ROOT_HALF_PATTERN) >> 52
    fraction = float(np.int64(pattern - (exponent << 52)).view(np.float64))
    return float(exponent * _LOG_2 + _twice_artanh((fraction - 1) / (fraction + 1)))


@kernel
def _geometric(words: Words, p: float) -> Doubles:
    """1 + ⌊log u / log(1 − p)⌋ for uniform u (Batagelj and Brandes, 2005)."""
    gaps = np.ones(len(words))
    if p < 1:
        rate = _twice_artanh(-p / (2 - p)) if p < _SERIES_BELOW else _log(1 - p)
        for i in range(len(words)):
            uniform = (np.int64(words[i] >> np.uint64(12)) + 0.5) * 2.0**-52
            gaps[i] += np.floor(_log(uniform) / rate)
    return gaps


@kernel
def _polar_normals(points: Doubles) -> Doubles:
    """Two for each pair of coordinates that lies within the unit circle (Marsaglia's method)."""
    normals = np.empty(len(points))
    count = 0
    for first in range(0, len(points), 2):
        x = points[first]
        y = points[first + 1]
        square = x * x + y * y
        if 0 < square < 1:
            factor = np.sqrt(-2 * _log(square) / square)
            normals[count] = x * factor
            normals[count + 1] = y * factor
            count += 2
    return normals[:count]
