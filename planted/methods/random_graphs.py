"""G(n, p), as packed bits or as a list of edges."""

import math

import numpy as np

from planted.kernels import bits
from planted.kernels.arrays import BitMatrix, Doubles, IndexRows, Int64s, Words, unsigned64
from planted.kernels.compiler import kernel
from planted.methods.source import Source

_BAND_ROWS = 1024  # drawn together, so that their words stay in the cache
_LONGEST_GAP = 1e18  # beyond every pair, and within a 64-bit integer


def dense_gnp(n: int, p: float, source: Source) -> BitMatrix:
    matrix = bits.empty_matrix(n)
    for first in range(0, n, _BAND_ROWS):
        last = min(first + _BAND_ROWS, n)
        words = source.biased_words(_words_above(last) - _words_above(first), p)
        _fill_rows(matrix, first, last, words)
    bits.mirror(matrix)
    return matrix


def _words_above(row: int) -> int:
    """The words of the lower triangle in the rows before this one."""
    bands, rest = divmod(row, 64)
    return (32 * bands + rest) * (bands + 1)


@kernel
def _fill_rows(matrix: BitMatrix, first: int, last: int, words: Words) -> None:
    used = unsigned64(0)
    for row in range(first, last):
        for word in range((row >> 6) + 1):
            matrix[row, word] = words[used]
            used += unsigned64(1)


def sparse_gnp(n: int, p: float, source: Source) -> IndexRows:
    """The edges of G(n, p) in order, by skipping from each to the next: O(n + m)."""
    batches = [np.empty((0, 2), np.int32)]
    place = np.zeros(2, np.int64)
    for gaps in source.gaps(p, math.comb(n, 2)) if p else ():
        batches.append(_walk_pairs(n, gaps, place))
        if len(batches[-1]) < len(gaps):
            break
    return np.concatenate(batches)


@kernel
def _walk_pairs(n: int, gaps: Doubles, place: Int64s) -> IndexRows:
    """Advance `place`, a pair (u, v), by each gap in turn, until the pairs u < v run out."""
    edges = np.empty((len(gaps), 2), np.int32)
    u, v = place[0], place[1]
    for count, gap in enumerate(gaps):
        v += np.int64(min(gap, _LONGEST_GAP))
        while v >= n:
            u += 1
            v += u + 1 - n
            if u >= n - 1:
                return edges[:count]
        edges[count, 0], edges[count, 1] = u, v
    place[0], place[1] = u, v
    return edges
