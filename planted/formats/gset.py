"""Gset and Biq Mac: `N M`, then M rows of `U V WEIGHT`."""

import re
from collections.abc import Iterator

import numpy as np

from planted.formats import edgelist
from planted.formats.contract import Edges, Reading, pair_up, require_size
from planted.formats.table import Table
from planted.formats.writing import edge_batches, numbered_lines
from planted.instance import Instance
from planted.kernels.arrays import Int32s

_COMMENTS = rb"(?:\s*+[#%][^\r\n]*+)*+\s*+"
_OPENING = re.compile(
    _COMMENTS
    + rb"\d+[ \t]+\d+[ \t]*[\r\n]"
    + _COMMENTS
    + rb"\S+[ \t]+\S+[ \t]+[^\s#{]\S*[ \t]*(?![^\r\n])"
)


def recognises(data: bytes) -> bool:
    return _OPENING.match(data) is not None


def read(reading: Reading) -> Edges:
    table = Table(reading, comments=b"#%")
    if not len(table) or table.widths[0] != 2:
        raise table.error(0, "a Gset file starts with `N M`")
    n, m = table.counts(0)
    require_size(n, m)
    firsts = table.firsts[1:]
    table.require(table.widths[1:] == 3, firsts, "a Gset row is `U V WEIGHT`")
    if len(firsts) != m:
        cause = "the file is cut short" if len(firsts) < m else "the file runs on"
        raise table.error(
            0, f"read as Gset, this declares {m:,} edges; {cause}, with {len(firsts):,}"
        )
    if reading.settings.format is None and not _counts_from_one(table, firsts):
        return edgelist.read(reading)  # to which the first row is a size line
    pairs = pair_up(table.vertices(firsts, n), table.vertices(firsts + 1, n))
    return Edges(n, pairs, table.weights(firsts + 2), layout="biq mac")


def _counts_from_one(table: Table, firsts: Int32s) -> bool:
    return all(table.whole_or_not(firsts + column).min(initial=1) >= 1 for column in (0, 1))


def write(instance: Instance) -> Iterator[bytes]:
    batches = edge_batches(instance, "gset")
    yield f"{instance.n} {instance.m}\n".encode()
    for pairs, weights in batches:
        yield numbered_lines("", pairs, np.ones(len(pairs)) if weights is None else weights)
