"""The layout of an edge list: its separator, its title and header rows, and its columns."""

import re
from dataclasses import dataclass

from planted.formats import scanner
from planted.formats.contract import Reading, counted
from planted.formats.table import Table, is_number

_ENDS = (
    ("source", "target"), ("source", "destination"), ("source", "dest"), ("src", "dst"),
    ("src", "dest"), ("src", "tgt"), ("src", "trg"), ("from", "to"), ("tail", "head"),
    ("origin", "destination"), ("start", "end"), ("ego", "alter"), ("sender", "receiver"),
)  # fmt: skip
_FILLER = re.compile(r"[\W_]|node|vertex|name|id$")
_WEIGHT_WORDS = ("weight", "weights", "w", "sign", "value", "rating", "score", "strength", "cost")
_NOT_WEIGHT = re.compile(r"time|date|year|^$|^key$|type|label|index")
_LEADING_ROWS = 12


@dataclass(frozen=True)
class Layout:
    first_row: int = 0
    source: int = 0
    target: int = 1
    weight: int | None = 2
    header: list[str] | None = None


def find_separator(data: bytes) -> int:
    """The first of tab, semicolon, comma and bar that nearly every row has, or else whitespace."""
    sample = re.sub(rb'"[^"]*"|\{[^\r\n]*\}', b"0", data[: 1 << 18])
    rows = [row.strip(b" ") for row in sample.splitlines()[: -1 if len(data) > 1 << 18 else None]]
    rows = [row for row in rows if row.strip() and not row.startswith((b"#", b"%"))]
    # Leading rows may be titles, unless they start as an edge does.
    leading = min(len(rows) // 2, _LEADING_ROWS) if len(rows) > 2 else 0
    rows = [row for i, row in enumerate(rows[:500]) if i >= leading or re.match(rb"\d+\s+\d", row)]
    # Plain numbers need no separator, and their commas are decimal.
    if all(re.fullmatch(rb"[-+.\deE]+[ \t]+[-+.\deE]+([ \t]+[^\s;|]+)*\s*", row) for row in rows):
        if not any(b"\t\t" in row.strip() for row in rows):
            return scanner.WHITESPACE
    for mark in b"\t;,|":
        if sum(mark in row.strip() for row in rows) > 0.8 * len(rows):
            is_decimal = all(
                re.fullmatch(rb"[^\s,]+\s+[^\s,]+\s+[-+]?\d+(,\d+)?\s*", r) for r in rows
            )
            is_padding = all(re.fullmatch(rb"\S+\t{2,}\S+(\t+\S+)?\s*", row) for row in rows)
            is_trailing = mark != ord("\t") and all(mark not in row.strip()[:-1] for row in rows)
            if not ((mark == ord(",") and is_decimal) or is_padding or is_trailing):
                return mark
    return scanner.WHITESPACE


def _plain(word: str) -> str:
    return _FILLER.sub("", word.lower())


def _named_ends(row: list[str]) -> tuple[int, int] | None:
    words = [_plain(word) for word in row]
    for source, target in _ENDS:
        if source in words and target in words:
            return words.index(source), words.index(target)
    return None


def _is_surely_header(row: list[str], below: list[list[str]]) -> bool:
    if len(row) < 2:
        return False
    if _named_ends(row) or (row[0] in ("", "Unnamed: 0") and len(row) > 2 and all(row[1:3])):
        return True
    # node1 and node2, or protein_a and protein_b, above names of another shape.
    if (stem := row[0][:-1]) == row[1][:-1] and (row[0][-1:] + row[1][-1:]).lower() in ("12", "ab"):
        if (
            len(stem) > 1
            and (below or not _plain(stem))
            and not any(name.startswith(stem) for other in below for name in other[:2])
        ):
            return not is_number(row[0])
    has_numbers_below = bool(below) and all(
        len(other) > 2 and is_number(other[2]) for other in below
    )
    is_titled = len(row) > 2 and any(map(str.isalpha, row[2])) and not is_number(row[2])
    is_value = len(row) > 2 and row[2].lower().lstrip("+-") in ("nan", "inf", "na", "null")
    return has_numbers_below and is_titled and not is_value and not is_number(row[0])


def _is_numeric(row: list[str]) -> bool:
    return len(row) >= 2 and is_number(row[0]) and is_number(row[1])


def _leading_rows(rows: list[list[str]], header: bool | None) -> tuple[int, bool]:
    """How many rows come before the edges, and whether the last of them is a header."""
    widths = [len(row) for row in rows]
    titles = 0
    while titles < len(rows) - 1 and widths[titles] < 2:
        # Unless it could be an edge that has another separator.
        words = re.split(r"[\s,;|]+", rows[titles][0])
        if is_number(words[0]) or len(words) == widths[-1] > 1:
            break
        titles += 1
    if header is False:
        return titles, False
    for place in range(titles, min(len(rows), _LEADING_ROWS)):
        # Rows above a header are titles only if they could not be edges.
        if any(_is_numeric(row) or len(row) == widths[place] for row in rows[titles:place]):
            break
        if _is_surely_header(rows[place], rows[place + 1 :]):
            return place + 1, True
    numeric = next((place for place, row in enumerate(rows) if _is_numeric(row)), 0)
    if titles < numeric <= _LEADING_ROWS and all(map(_is_numeric, rows[numeric:])):
        above = rows[titles:numeric]
        # A row of the edges' own width that holds a number, or several such rows, are edges.
        alike = [row for row in above if len(row) == widths[numeric]]
        if len(alike) <= 1 + bool(alike and _named_ends(alike[-1])):
            if not any(is_number(name) for row in alike for name in row[:2]):
                return numeric, widths[numeric - 1] == widths[numeric]
    return titles + bool(header), bool(header)


def find_layout(table: Table, reading: Reading) -> Layout:
    rows = [table.row(row) for row in range(min(len(table), 60))]
    for row in rows:
        if len(row) > 1 and " " in row[0] and not any(row[1:]):
            row[:] = ["title"]  # a spreadsheet has padded it, so it cannot be an edge
        while len(row) > 1 and not row[-1]:
            row.pop()
    first_row, has_header = _leading_rows(rows, reading.settings.header)
    if titles := first_row - has_header:
        reading.notes.append(f"{counted(titles, 'title row')} skipped")
    if not has_header:
        return Layout(first_row)
    header = rows[first_row - 1]
    # R leaves out the cell above its row names.
    if first_row < len(rows) and all(len(row) == len(header) + 1 for row in rows[first_row:]):
        if all(row[0] == str(place) for place, row in enumerate(rows[first_row:], 1)):
            header = ["", *header]
    reading.notes.append(f"header row skipped: {', '.join(header):.200}")
    skip = int(header[0] in ("", "Unnamed: 0"))  # pandas' index
    source, target = _named_ends(header) or (skip, skip + 1)
    others = {
        _plain(word): place for place, word in enumerate(header) if place not in (source, target)
    }
    weight = next((others[word] for word in _WEIGHT_WORDS if word in others), None)
    if weight is None:
        weight = next((place for word, place in others.items() if "weight" in word), None)
    following = max(source, target) + 1
    if weight is None and following < len(header):
        cells = [row[following] for row in rows[first_row:] if len(row) > following]
        is_numeric = any(is_number(cell) or cell in ("+", "-") for cell in cells)
        weight = (
            following if is_numeric and not _NOT_WEIGHT.search(_plain(header[following])) else None
        )
    return Layout(first_row, source, target, weight, header)
