"""Binary DIMACS: the preamble's length, the preamble, then the lower triangle's rows as bits."""

import re
from dataclasses import replace

import numpy as np

from planted.core import limits
from planted.core.errors import InvalidInput
from planted.data.graph import from_bits
from planted.formats.contract import Content, Reading, counted
from planted.formats.dimacs import check_edge_count, problem_line
from planted.formats.table import Table
from planted.kernels import bits

_OPENING = re.compile(rb"[ \t]*(\d{1,9})[ \t]*\n(?=(?:\s*+c[^\n]*+)*+\s*+p[ \t]+[a-z]+[ \t]+\d)")
_REVERSED = np.packbits(np.unpackbits(np.arange(256, dtype=np.uint8)), bitorder="little")


def recognises(data: bytes) -> bool:
    return _OPENING.match(data) is not None


def read(reading: Reading) -> Content:
    if not (opening := _OPENING.match(reading.data)):
        raise InvalidInput("line 1: expected the preamble's length, then a preamble with a p line")
    body = opening.end() + int(opening[1])
    preamble = Table(
        replace(reading, data=reading.data[:body]), comments=b"c", offset=opening.end()
    )
    _, n, m = problem_line(preamble)
    limits.require_at_most(n, limits.PACKED_VERTICES, "vertices for a packed graph")
    ends = body + np.cumsum(np.arange(n) // 8 + 1)
    if len(reading.data) != (size := int(ends[-1]) if n else body):
        cause = "is cut short" if len(reading.data) < size else "runs on"
        raise InvalidInput(
            f"the file {cause}: n = {n} takes {size:,} bytes, not {len(reading.data):,}"
        )
    raw = np.frombuffer(reading.data, np.uint8)
    matrix = bits.empty_matrix(n)
    rows = matrix.view(np.uint8)
    vertices = np.arange(n)
    for row, end in enumerate(ends.tolist()):
        rows[row, : row // 8 + 1] = _REVERSED[raw[end - row // 8 - 1 : end]]
    if loops := int((rows[vertices, vertices // 8] >> vertices % 8 & 1).sum()):
        reading.notes.append(f"{counted(loops, 'loop')} dropped")
    bits.mirror(matrix)
    graph = from_bits(matrix)
    if m != 2 * graph.m + loops or not loops:
        check_edge_count(reading, m, graph.m + loops)
    return graph
