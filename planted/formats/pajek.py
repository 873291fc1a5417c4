"""Pajek's `.net`: `*Vertices N` with any names, then sections of edges, of lists or of a matrix."""

import itertools
import re

import numpy as np

from planted.core import limits
from planted.core.attributes import choose_names
from planted.core.errors import InvalidInput
from planted.formats.contract import Edges, Reading, pair_up, require_size
from planted.formats.table import Table

_OPENING = re.compile(rb"(?:\s*+[%#][^\r\n]*+)*+\s*+\*(?i:vertices|network)\b")
_NOT_NETWORKS = ("*partition", "*vector", "*cluster", "*permutation", "*hierarchy")  # in a project
_MOST_SECTIONS = 1000


def recognises(data: bytes) -> bool:
    return _OPENING.match(data) is not None


def read(reading: Reading) -> Edges:
    table = Table(reading, comments=b"%#", has_quotes=True)
    starts = table.starts[table.firsts]
    heads = np.flatnonzero(
        table.bytes[np.minimum(starts, len(table.bytes) - 1)] == ord("*")
    ).tolist()
    limits.require_at_most(len(heads), _MOST_SECTIONS, "sections")
    n = None
    labels = None
    parts = []
    is_skipping = False
    for head, end in itertools.pairwise([*heads, len(table)]):
        kind = table.row(head, 1)[0].lower()
        body = table.rows(head + 1, end)
        if kind in _NOT_NETWORKS:
            is_skipping = True  # and so is the `*Vertices` that follows it
            reading.notes.append(f"`{kind}` ignored")
        elif kind == "*network":
            is_skipping = False
        elif is_skipping:
            continue
        elif kind == "*vertices" and n is None and table.widths[head] > 1:
            n, *modes = table.counts(head, skip=1)
            require_size(n, 0)
            labels = _labels(body, n)
        elif kind == "*vertices":
            raise table.error(table.firsts[head], "expected one network, with one `*Vertices N`")
        elif n is None:
            raise table.error(table.firsts[head], "expected `*Vertices N` before the edges")
        elif kind == "*matrix":
            parts.append(_matrix(body, n, modes[0] if modes else None))
        elif kind in ("*edges", "*arcs"):
            parts.append(_edges(body, n))
        elif kind in ("*edgeslist", "*arcslist"):
            rows, fields = body.cells_after(1, body.widths - 1)
            parts.append(
                Edges(n, pair_up(body.vertices(body.firsts, n)[rows], body.vertices(fields, n)))
            )
        else:
            raise table.error(table.firsts[head], f"the section {kind!r:.40} is not supported")
    if n is None:
        raise InvalidInput("expected `*Vertices N`")
    pairs = np.concatenate([np.empty((0, 2), np.int32), *(part.pairs for part in parts)])
    require_size(n, len(pairs))
    has_weights = any(part.weights is not None for part in parts)
    weights = np.concatenate([part.all_weights for part in parts]) if has_weights else None
    return Edges(n, pairs, weights, labels)


def _labels(body: Table, n: int) -> list[str] | None:
    """A vertex that has no name is called by its number."""
    is_named = body.widths > 1
    numbers = body.vertices(body.firsts, n)[is_named].tolist()
    if not numbers:
        return None
    ids = [str(vertex + 1) for vertex in range(n)]
    names = ids.copy()
    for vertex, name in zip(numbers, body.texts(body.firsts[is_named] + 1), strict=True):
        names[vertex] = name
    return choose_names(ids, {"label": names}, body.reading.notes, is_asked=False)


def _edges(body: Table, n: int) -> Edges:
    """`U V`, then perhaps a weight, and then how to draw it, as in `c Blue`."""
    body.require(body.widths >= 2, body.firsts, "expected `U V`")
    pairs = pair_up(body.vertices(body.firsts, n), body.vertices(body.firsts + 1, n))
    rows = np.flatnonzero(body.widths > 2)
    leads = body.bytes[body.starts[body.firsts[rows] + 2]]
    is_drawing = np.strings.isalpha(leads.view("S1")) & (body.widths[rows] > 3)
    if not len(rows := rows[~is_drawing]):
        return Edges(n, pairs)
    weights = np.ones(len(body))
    weights[rows] = body.weights(body.firsts[rows] + 2)
    return Edges(n, pairs, weights)


def _matrix(body: Table, n: int, first_mode: int | None) -> Edges:
    """With two modes, its rows are the first mode's vertices and its columns the others."""
    height = first_mode or n
    width = n - height if first_mode else n
    _, fields = body.cells_after(0, body.widths)
    if len(fields) != height * width or width < 0:
        raise InvalidInput(f"the matrix has {len(fields):,} entries, not {height} × {width}")
    weights = body.weights(fields, are_all_numbers=True)
    rows, columns = np.divmod(np.flatnonzero(weights), max(width, 1))
    return Edges(n, pair_up(rows, columns + (n - width)), weights[weights != 0])
