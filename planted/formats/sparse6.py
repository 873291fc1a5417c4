"""sparse6 (McKay): a colon, n as in graph6, and then a stream of bits that walks the edges."""

import re

import numpy as np

from planted.core.errors import InvalidInput
from planted.formats import graph6
from planted.formats.contract import Edges, Reading, require_size
from planted.kernels.arrays import Bytes, IndexRows
from planted.kernels.compiler import kernel

_HEADER = b">>sparse6<<"
_ONLY_DIGITS = re.compile(rb"(?:\s*+:[?-~]++(?![^\r\n]))++\s*+")


def recognises(data: bytes) -> bool:
    return data.startswith(_HEADER) or _ONLY_DIGITS.fullmatch(data) is not None


def read(reading: Reading) -> Edges:
    line = graph6.only_line(reading.data.removeprefix(_HEADER), "sparse6")
    if not line.startswith(b":"):
        raise InvalidInput("line 1: sparse6 starts with a colon")
    digits = graph6.as_digits(line[1:])
    n, skip = graph6.read_size(digits)
    if len(digits) < skip:
        raise InvalidInput("line 1: the graph is cut short")
    width = max(n - 1, 1).bit_length()
    most = 6 * (len(digits) - skip) // (width + 1)
    require_size(n, most // 2)  # an edge takes two steps at most
    edges = Edges(n, _decode(digits[skip:], n, width, most))
    require_size(n, len(edges.pairs))
    return edges


@kernel
def _decode(digits: Bytes, n: int, width: int, most: int) -> IndexRows:
    """Each step is one bit b and a number x of `width` bits. The current vertex v first grows by
    b. Then it jumps to x if that is larger, and otherwise {x, v} is an edge."""
    pairs = np.empty((most, 2), np.int32)
    count = v = 0
    unread = unread_bits = 0
    for digit in digits:
        unread = unread << 6 | int(np.int64(digit))
        unread_bits += 6
        while unread_bits > width:
            unread_bits -= width + 1
            step = unread >> unread_bits
            unread &= (1 << unread_bits) - 1
            v += step >> width
            x = step & ((1 << width) - 1)
            if x >= n or v >= n:  # the padding
                return pairs[:count]
            if x > v:
                v = x
            else:
                pairs[count, 0], pairs[count, 1] = x, v
                count += 1
    return pairs[:count]
