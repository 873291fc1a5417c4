"""Matrix Market: a square matrix, in which a zero is no edge."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from planted.core.errors import InvalidInput
from planted.data.system import XorSystem
from planted.formats.contract import Edges, Reading, counted, pair_up, require_size
from planted.formats.table import Table
from planted.formats.writing import edge_batches, numbered_lines
from planted.instance import Instance

_BANNER = re.compile(rb"\s*%%?[ \t]*MatrixMarket([^\r\n]*)", re.IGNORECASE)
_SUPPORTED = re.compile(
    r"matrix (coordinate|array) (real|double|integer|unsigned-integer|pattern) (general|symmetric)"
)


def recognises(data: bytes) -> bool:
    return _BANNER.match(data) is not None


def read(reading: Reading) -> Edges:
    if not (banner := _BANNER.match(reading.data)):
        raise InvalidInput("line 1: expected `%%MatrixMarket matrix coordinate ...`")
    words = " ".join(banner[1].decode(errors="replace").lower().split())
    if not (kind := _SUPPORTED.fullmatch(words)):
        raise InvalidInput(
            f"line 1: {words!r:.80} is not supported; a graph is a real, integer or pattern matrix,"
            " general or symmetric"
        )
    table = Table(reading, comments=b"%")
    is_array = kind[1] == "array"
    if not len(table) or table.widths[0] != 3 - is_array:
        raise table.error(0, f"expected `ROWS COLUMNS{'' if is_array else ' ENTRIES'}`")
    n, columns, *declared = table.counts(0)
    if n != columns:
        raise table.error(0, f"the matrix is {n} × {columns}, and a graph's is square")
    count = declared[0] if declared else n * n if kind[3] == "general" else n * (n + 1) // 2
    require_size(n, count)
    firsts = table.firsts[1:]
    width = 1 if is_array else 2 if kind[2] == "pattern" else 3
    table.require(table.widths[1:] == width, firsts, f"expected {counted(width, 'number')}")
    if len(firsts) != count:
        cause = "is cut short" if len(firsts) < count else "runs on"
        raise table.error(0, f"the file {cause}: it has {len(firsts):,} entries, not {count:,}")
    if not is_array:
        pairs = pair_up(table.vertices(firsts, n), table.vertices(firsts + 1, n))
    elif kind[3] == "general":
        pairs = pair_up(*np.divmod(np.arange(count), n))
    else:
        pairs = pair_up(*np.triu_indices(n))
    edges = Edges(n, pairs, layout="matrix" if kind[3] == "general" else "triangle")
    if width == 2:
        return edges
    weights = table.weights(firsts + (width - 1))
    if not is_array and (zeros := count - int(np.count_nonzero(weights))):
        reading.notes.append(f"{counted(zeros, 'zero')} read as no edge")
    return replace(edges, weights=weights, is_pattern=True).select(weights != 0)


def write(instance: Instance) -> Iterator[bytes]:
    batches = edge_batches(instance, "mtx")
    data = instance.data
    if isinstance(data, XorSystem) and not data.weights.all():
        raise InvalidInput("format: mtx cannot hold an edge of weight zero; use gset or json")
    field = "real" if isinstance(data, XorSystem) else "pattern"
    yield f"%%MatrixMarket matrix coordinate {field} symmetric\n".encode()
    yield f"{data.n} {data.n} {data.m}\n".encode()
    for pairs, weights in batches:
        yield numbered_lines("", np.sort(pairs)[:, ::-1], weights)
