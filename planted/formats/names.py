"""From the names in an edge list to vertex numbers, keeping each name as it was written."""

import re
from decimal import Decimal

import numpy as np

from planted.core import limits
from planted.data.graph import sorted_distinct
from planted.formats import scanner
from planted.formats.table import Table
from planted.kernels.arrays import Int32s, Int64s

_WHOLE_AS_FLOAT = re.compile(r"-?(0|[1-9]\d{0,17})(\.0+)?|-?\d(\.\d+)?[eE]\+[01]\d", re.ASCII)


def number_names(table: Table, fields: Int32s, *, literal: bool) -> tuple[Int32s, list[str]]:
    """Each field's vertex, and the vertices' names. Plain integers are put in numerical order, and
    other names in order of appearance."""
    if table.whole_or_not(fields[:64], strict=True).min(initial=0) != scanner.NOT_WHOLE:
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
    # A name that holds a quote may have come both in quotes and bare.
    if b'""' in table.reading.data and len(set(names)) < len(names):
        merged = {name: place for place, name in enumerate(dict.fromkeys(names))}
        return np.array([merged[name] for name in names], np.int32)[numbers], list(merged)
    return numbers, names


def _number_ids(ids: Int64s) -> tuple[Int32s, list[str]]:
    if ids.min(initial=0) >= 0 and (top := int(ids.max(initial=0))) <= 4 * len(ids):
        is_used = np.zeros(top + 1, bool)
        is_used[ids] = True
        distinct = np.flatnonzero(is_used)
        numbers = (np.cumsum(is_used, dtype=np.int32) - 1)[ids]
    else:
        distinct = sorted_distinct(ids.copy())
        numbers = scanner.ranks(ids, distinct)
    limits.require_at_most(len(distinct), limits.VERTICES, "vertices")
    return numbers, [str(name) for name in distinct.tolist()]
