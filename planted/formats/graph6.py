"""graph6 (McKay): n, then the triangle's bits, six to a printable byte."""

import numpy as np

from planted.core import limits
from planted.core.errors import InvalidInput
from planted.data.graph import DenseGraph, SparseGraph, packs_well
from planted.formats.contract import Content, Reading
from planted.kernels import bits

_HEADER = b">>graph6<<"


def recognises(data: bytes) -> bool:
    return data.startswith(_HEADER)


def read(reading: Reading) -> Content:
    graphs = reading.data.removeprefix(_HEADER).split(maxsplit=1)
    if len(graphs) != 1:
        raise InvalidInput("line 2: a graph6 file must hold exactly one graph")
    if graphs[0][:1] in b":&;":
        raise InvalidInput("line 1: sparse6 and digraph6 are not supported")
    digits = np.frombuffer(graphs[0], np.uint8) - np.uint8(63)
    if digits.max() > 63:
        raise InvalidInput(f"line 1: character {(digits > 63).argmax() + 1} is not graph6")
    marks = 0 if digits[0] < 63 else 1 if len(digits) < 2 or digits[1] < 63 else 2
    body = (1, 4, 8)[marks]
    n = sum(int(digit) << 6 * place for place, digit in enumerate(digits[marks:body][::-1]))
    limits.require_at_most(n, limits.PACKED_VERTICES, "vertices for a packed graph")
    if len(digits) != (size := body + (n * (n - 1) // 2 + 5) // 6):
        cause = "is cut short" if len(digits) < size else "runs on"
        raise InvalidInput(f"line 1: the graph {cause}: n = {n} takes {size:,} characters")
    matrix = bits.empty_matrix(n)
    for row in range(1, n):
        first, skip = divmod(row * (row - 1) // 2, 6)
        sixes = np.unpackbits(digits[body + first : body + first + row // 6 + 2]).reshape(-1, 8)
        packed = np.packbits(sixes[:, 2:].ravel()[skip : skip + row], bitorder="little")
        matrix[row].view(np.uint8)[: len(packed)] = packed
    bits.mirror(matrix)
    graph = DenseGraph(matrix)
    return graph if packs_well(n, graph.density) else SparseGraph(n, graph.edges)
