"""Sets and symmetric matrices as packed bits. Rows are padded with zeros to whole vectors."""

import numpy as np

from planted.kernels.arrays import (
    TINY,
    BitMatrix,
    IndexRows,
    Int32s,
    Int64s,
    Singles,
    Words,
    unsigned,
    unsigned64,
)
from planted.kernels.compiler import fast_kernel, helper, kernel
from planted.kernels.vector import (
    BITS,
    WORDS,
    aligned_zeros,
    lane_sum,
    load,
    lowest_bit,
    popcount,
    splat,
    store,
)

ONE = np.uint64(1)


def row_words(n: int) -> int:
    return max(1, -(-n // BITS)) * WORDS


def empty_matrix(n: int) -> BitMatrix:
    return aligned_zeros((n, row_words(n)), np.uint64)


@helper
def bit(index: int) -> np.uint64:
    return ONE << np.uint64(index & 63)


@helper
def entry(matrix: BitMatrix, row: int, column: int) -> int:
    word = matrix[unsigned64(row), unsigned64(column >> 6)]
    return int(np.int64((word >> np.uint64(column & 63)) & ONE))


@kernel
def aligned_words(count: int) -> Words:
    """As `aligned_zeros`, for use inside kernels."""
    room = np.zeros(count + WORDS, np.uint64)
    skip = (-room.ctypes.data % 64) // 8
    return room[skip : skip + count]


@kernel
def pack(indices: Int32s, words: int) -> Words:
    row = np.zeros(words, np.uint64)
    for index in indices:
        row[index >> 6] |= bit(index)
    return row


@kernel
def members(row: Words) -> Int32s:
    count = 0
    for word in row:
        count += popcount(word)
    found = np.empty(count, np.int32)
    count = 0
    for position, word in enumerate(row):
        while word:
            found[count] = 64 * position + lowest_bit(word)
            count += 1
            word &= word - ONE
    return found


@kernel
def count_within(matrix: BitMatrix, rows: Int32s, subset: Words) -> Int32s:
    """How many of each of these rows' bits lie in the subset."""
    words = matrix.shape[1]
    counts = np.empty(len(rows), np.int32)
    for position, row in enumerate(rows):
        total = splat(subset, 0)
        for word in range(0, words, WORDS):
            total += popcount(load(matrix, row * words + word) & load(subset, word))
        counts[position] = lane_sum(total)
    return counts


@kernel
def add_edges(matrix: BitMatrix, edges: IndexRows) -> None:
    for edge in range(len(edges)):
        u, v = edges[edge, 0], edges[edge, 1]
        matrix[u, v >> 6] |= bit(v)
        matrix[v, u >> 6] |= bit(u)


@kernel
def list_edges(matrix: BitMatrix, first: int, last: int) -> IndexRows:
    """The pairs u < v with u in range(first, last), in order."""
    room = 0
    for word in matrix[first:last].ravel():
        room += popcount(word)
    edges = np.empty((room, 2), np.int32)
    count = 0
    for u in range(first, last):
        for v in members(matrix[u]):
            if v > u:
                edges[count, 0], edges[count, 1] = u, v
                count += 1
    return edges[:count]


@helper
def _transpose_blocks(blocks: Words) -> None:
    """Transpose eight 64 × 64 blocks at once: lane j of vector i is row i of block j.

    Each of six rounds swaps the off-diagonal quarters of squares half as wide as the last.
    """
    width = 32
    mask = np.uint64(0xFFFFFFFF)
    while width:
        for pair in range(32):
            upper = WORDS * (pair + (pair & -width))
            lower = upper + WORDS * width
            top, bottom = load(blocks, upper), load(blocks, lower)
            swapped = ((top >> width) ^ bottom) & mask
            store(blocks, upper, top ^ (swapped << width))
            store(blocks, lower, bottom ^ swapped)
        width >>= 1
        mask ^= mask << np.uint64(width)


@kernel
def mirror(matrix: BitMatrix) -> None:
    """Make a symmetric matrix with an empty diagonal from the strictly lower triangle alone.

    Words to the right of the diagonal's own must be zero.
    """
    n, words = matrix.shape
    blocks = np.empty(64 * WORDS, np.uint64)
    for row in range(n):
        matrix[row, row >> 6] &= bit(row) - ONE
    for band in range((n + 63) >> 6):
        for word in range(0, band + 1, WORDS):
            for i in range(64):
                row = 64 * band + i
                bits = load(matrix, row * words + word) if row < n else splat(blocks, 0)
                store(blocks, WORDS * i, bits)
            _transpose_blocks(blocks)
            for lane in range(min(WORDS, band + 1 - word)):
                top = 64 * (word + lane)
                for i in range(min(64, n - top)):
                    matrix[unsigned64(top + i), band] |= blocks[unsigned64(WORDS * i + lane)]


@kernel
def _induce(matrix: BitMatrix, vertices: Int32s, induced: BitMatrix) -> None:
    size = len(vertices)
    words = matrix.shape[1]
    place = np.full(64 * words, -1, np.int32)
    for position, vertex in enumerate(vertices):
        place[vertex] = position
    blocks = np.empty(64 * WORDS, np.uint64)
    for word in range(0, words, WORDS):
        for band in range((size + 63) >> 6):
            for i in range(64):
                if 64 * band + i < size:
                    store(blocks, WORDS * i, load(matrix, vertices[64 * band + i] * words + word))
                else:
                    store(blocks, WORDS * i, splat(blocks, 0))
            _transpose_blocks(blocks)
            for lane in range(WORDS):
                for i in range(64):
                    row = place[unsigned64(64 * (word + lane) + i)]
                    if row >= 0:
                        induced[row, band] = blocks[unsigned64(WORDS * i + lane)]


def induce(matrix: BitMatrix, vertices: Int32s) -> BitMatrix:
    """The submatrix on distinct vertices, in their order: pick rows, transpose, pick again."""
    induced = empty_matrix(len(vertices))
    _induce(matrix, vertices, induced)
    return induced


@kernel
def _level_sums(matrix: BitMatrix, rows: Int32s, planes: BitMatrix) -> Int64s:
    """Σⱼ Aᵢⱼ·levelⱼ for each i in `rows`, where planes[b] holds bit b of every level.

    Each plane costs one AND and one population count for 512 entries. Planes come in fours.
    """
    words = matrix.shape[1]
    sums = np.empty(len(rows), np.int64)
    for position, row in enumerate(rows):
        total = splat(planes, 0)
        for plane in range(0, len(planes), 4):
            ones = twos = fours = eights = splat(planes, 0)
            for word in range(0, words, WORDS):
                bits = load(matrix, row * words + word)
                at = plane * words + word
                ones += popcount(bits & load(planes, at))
                twos += popcount(bits & load(planes, at + words))
                fours += popcount(bits & load(planes, at + 2 * words))
                eights += popcount(bits & load(planes, at + 3 * words))
            total += (ones + (twos << 1) + (fours << 2) + (eights << 3)) << plane
        sums[position] = lane_sum(total)
    return sums


@kernel
def _slice_levels(levels: Int32s, planes: BitMatrix) -> None:
    """Write bit b of each level to planes[b]. There is a level for every bit of a plane."""
    for plane in range(len(planes)):
        for word in range(planes.shape[1]):
            bits = np.uint64(0)
            for i in range(64):
                bits |= np.uint64((levels[unsigned64(64 * word + i)] >> plane) & 1) << np.uint64(i)
            planes[plane, word] = bits


@fast_kernel
def multiply_packed(
    matrix: BitMatrix, rows: Int32s, degrees: Int32s, density: float, x: Singles, precision: int
) -> Singles:
    """A·x on the submatrix of `rows`, with x rounded to `precision` bits.

    A = (A − density) + density, and only the first part meets the rounded x. Its norm is about
    √n and not n, so the rounding is not magnified.
    """
    n = len(x)
    planes = aligned_words(precision * matrix.shape[1]).reshape(precision, -1)
    low = x[0]
    high = x[0]
    total = 0.0
    for i in range(n):
        low, high = min(low, x[i]), max(high, x[i])
        total += x[i]
    step = max(high - low, TINY) / ((1 << len(planes)) - 1)
    scale = np.float32(1 / step)
    levels = np.zeros(64 * matrix.shape[1], np.int32)
    for i in range(n):
        levels[unsigned(rows[i])] = np.int32((x[i] - low) * scale + np.float32(0.5))
    _slice_levels(levels, planes)
    sums = _level_sums(matrix, rows, planes)
    lost = density * (total - (step * levels.sum() + low * n))
    product = np.empty(n, np.float32)
    for i in range(n):
        product[i] = step * sums[i] + np.float64(low) * degrees[i] + lost
    return product
