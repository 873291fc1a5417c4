"""graph6 (McKay): n, then the triangle's bits, six to a printable byte."""

import math
import re

import numpy as np

from planted.core import limits
from planted.core.errors import InvalidInput
from planted.data.graph import from_bits
from planted.formats.contract import Content, Reading
from planted.kernels import bits
from planted.kernels.arrays import Bytes

_HEADER = b">>graph6<<"
_ONLY_DIGITS = re.compile(rb"\s*+[?-~]++(?:[\r\n]++[?-~]++)*+\s*+")
_LONGEST_SIZE = 8  # digits
_ESCAPE = 63  # the highest digit, which announces a longer size


def recognises(data: bytes) -> bool:
    """Without its header, by a first line whose length is just what its n calls for."""
    if data.startswith(_HEADER):
        return True
    if not _ONLY_DIGITS.fullmatch(data):
        return False
    line = data.split(maxsplit=1)[0]
    n, skip = read_size(as_digits(line[:_LONGEST_SIZE]))
    return len(line) == skip + _digits_for(n)


def only_line(data: bytes, format: str) -> bytes:
    graphs = data.split(maxsplit=1)
    if len(graphs) != 1:
        raise InvalidInput(f"line 2: a {format} file must hold exactly one graph")
    return graphs[0]


def as_digits(line: bytes) -> Bytes:
    """Each character is 63 more than its six bits."""
    digits = np.frombuffer(line, np.uint8) - np.uint8(63)
    if not len(digits) or digits.max() > _ESCAPE:
        place = (digits > _ESCAPE).argmax() + 1 if len(digits) else 1
        raise InvalidInput(f"line 1: character {place} is not graph6 or sparse6")
    return digits


def read_size(digits: Bytes) -> tuple[int, int]:
    """n, and the digits that it takes: one; or three after one escape; or six after two."""
    escapes = 0 if digits[0] < _ESCAPE else 1 if len(digits) < 2 or digits[1] < _ESCAPE else 2
    end = (1, 4, _LONGEST_SIZE)[escapes]
    return sum(
        int(digit) << 6 * place for place, digit in enumerate(digits[escapes:end][::-1])
    ), end


def _digits_for(n: int) -> int:
    return -(-math.comb(n, 2) // 6)


def read(reading: Reading) -> Content:
    digits = as_digits(only_line(reading.data.removeprefix(_HEADER), "graph6"))
    n, body = read_size(digits)
    limits.require_at_most(n, limits.PACKED_VERTICES, "vertices for a packed graph")
    if len(digits) != (size := body + _digits_for(n)):
        cause = "is cut short" if len(digits) < size else "runs on"
        raise InvalidInput(f"line 1: the graph {cause}: n = {n} takes {size:,} characters")
    matrix = bits.empty_matrix(n)
    for row in range(1, n):
        first, skip = divmod(row * (row - 1) // 2, 6)
        sixes = np.unpackbits(digits[body + first : body + first + row // 6 + 2]).reshape(-1, 8)
        packed = np.packbits(sixes[:, 2:].ravel()[skip : skip + row], bitorder="little")
        matrix[row].view(np.uint8)[: len(packed)] = packed
    bits.mirror(matrix)
    return from_bits(matrix)
