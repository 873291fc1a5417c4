"""From the names in an edge list to vertex numbers, keeping each name as it was written."""

import re
from dataclasses import replace
from decimal import Decimal

import numpy as np

from planted.core import limits
from planted.data.graph import sorted_distinct
from planted.formats import scanner
from planted.formats.contract import Edges, require_size
from planted.formats.fields import Fields
from planted.kernels.arrays import Int32s, Int64s

_WHOLE_AS_FLOAT = re.compile(r"-?(0|[1-9]\d{0,17})(\.0+)?|-?\d(\.\d+)?[eE]\+[01]\d", re.ASCII)
_FIRST_LOOK = 64  # fields, which spare a column of words a whole pass
_SPARSEST_IDS = 4  # for each field, up to which a table of all ids is quicker than hashing


def number_names(table: Fields, fields: Int32s, *, literal: bool) -> tuple[Int32s, list[str]]:
    """Each field's vertex, and the vertices' names. Plain integers are put in numerical order, and
    other names in order of appearance."""
    if table.whole_or_not(fields[:_FIRST_LOOK], strict=True).min(initial=0) != scanner.NOT_WHOLE:
        ids = table.whole_or_not(fields, strict=True)
        if ids.min(initial=0) != scanner.NOT_WHOLE:
            return _number_ids(ids)
    numbers, names = table.distinct(fields)
    if not literal and all(map(_WHOLE_AS_FLOAT.fullmatch, names)):
        values = [Decimal(name) for name in names]
        if all(value % 1 == 0 and abs(value) < 10**18 for value in values):
            renumbered, whole_names = _number_ids(np.array(list(map(int, values)), np.int64))
            if set(whole_names) != set(names):
                table.reading.notes.append("ids written as floats, like 1.0, are read as integers")
            return renumbered[numbers], whole_names
    return numbers, names


def _number_ids(ids: Int64s) -> tuple[Int32s, list[str]]:
    if ids.min(initial=0) >= 0 and (top := int(ids.max(initial=0))) <= _SPARSEST_IDS * len(ids):
        is_used = np.zeros(top + 1, bool)
        is_used[ids] = True
        distinct = np.flatnonzero(is_used)
        numbers = (np.cumsum(is_used, dtype=np.int32) - 1)[ids]
    else:
        distinct = sorted_distinct(ids.copy())
        numbers = scanner.ranks(ids, distinct)
    limits.require_at_most(len(distinct), limits.VERTICES, "vertices")
    return numbers, [str(name) for name in distinct.tolist()]


def with_all_ids(edges: Edges, n: int, *, first: int | None = None) -> Edges | None:
    """With the isolated vertices too, if the names are n numbers from 0 or from 1 on."""
    names = edges.labels or []
    if not all(
        name.isascii() and name.isdecimal() and name == str(int(name[:18])) for name in names
    ):
        return None
    ids = np.array(names, np.int64)
    first = int(0 not in ids) if first is None else first
    if ids.min(initial=first) < first or ids.max(initial=0) >= first + n:
        return None
    require_size(n, 0)
    labels = None if first == 1 else [str(vertex) for vertex in range(n)]
    return replace(edges, n=n, pairs=(ids - first).astype(np.int32)[edges.pairs], labels=labels)
