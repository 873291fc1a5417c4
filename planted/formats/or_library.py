"""OR-Library's QUBOs: their count, and then for each `N M` and a triangle of a symmetric Q.

They are to be maximised.
"""

import re

from planted.core.errors import InvalidInput
from planted.formats.contract import Edges, Reading, pair_up, require_size
from planted.formats.table import Table

_OPENING = re.compile(
    rb"\s*+\d++[ \t]*+[\r\n]\s*+\d++[ \t]++\d++[ \t]*+[\r\n]"
    rb"\s*+\d++[ \t]++\d++[ \t]++[-+.\d]++[ \t]*+[\r\n]"
)
_ROW_BYTES = 200


def recognises(data: bytes) -> bool:
    """A lower triangle of a matrix starts in the same way, but its fourth row is longer."""
    if not (opening := _OPENING.match(data)):
        return False
    following = data[opening.end() : opening.end() + _ROW_BYTES].strip().splitlines()
    return bool(following) and len(following[0].split()) in (2, 3)


def read(reading: Reading) -> Edges:
    table = Table(reading, comments=b"")
    if not len(table) or table.widths[0] != 1:
        raise table.error(0, "an OR-Library file starts with the number of its problems")
    (count,) = table.counts(0)
    member = reading.settings.member or ("1" if count == 1 else "")
    if not (member.isdecimal() and 1 <= int(member[:20]) <= count):
        raise InvalidInput(
            f"this OR-Library file has {count} problems; give `member=` from 1 to {count}"
        )
    row = 1
    for _ in range(int(member)):
        if row >= len(table) or table.widths[row] != 2:
            raise table.error(table.firsts[min(row, len(table) - 1)], "expected a problem's `N M`")
        n, m = table.counts(row)
        require_size(n, m)
        terms = table.rows(row + 1, row + 1 + m)
        if len(terms) < m:
            raise table.error(table.firsts[row], f"the file is cut short: this declares {m:,} rows")
        table.require(terms.widths == 3, terms.firsts, "expected `I J WEIGHT`")
        row += 1 + m
    if row < len(table) and table.widths[row] != 2:
        raise table.error(table.firsts[row], "the problem has more rows than it declares")
    firsts = terms.firsts
    pairs = pair_up(table.vertices(firsts, n), table.vertices(firsts + 1, n))
    return Edges(
        n, pairs, table.weights(firsts + 2), layout="triangle", is_binary=True, sense="max"
    )
