"""How a table's cells are split: by the first of tab, semicolon, comma and bar that nearly every
row has, or else by whitespace."""

import re

from planted.formats import scanner

_SAMPLE_BYTES = 1 << 16
_SAMPLE_ROWS = 500
_LONGEST_ROW = 2000  # bytes of it that are looked at
_MOST_TITLES = 12
_NEARLY_ALL = 0.8

# Quoted text, networkx's attributes and tuples may hold any mark.
_OPAQUE = re.compile(rb'"[^"]*+"|\{[^\r\n]*+|(?<![^\s,;|])\((?:[^()\t\r\n]|\([^()\t\r\n]*+\))*+\)')
_STARTS_AS_EDGE = re.compile(rb"\d++\s++\d")
# Rows in which a mark is no separator.
_PLAIN_NUMBERS = re.compile(rb"[-+.\deE]++[ \t]++[-+.\deE]++([ \t]++[^\s;|]++)*+\s*+")
_DECIMAL_COMMA = re.compile(rb"[^\s,]++\s++[^\s,]++\s++[-+]?\d++(,\d++)?\s*+")
_ALIGNING_TABS = re.compile(rb"\S++\t{2,}+\S++(\t++\S++)?\s*+")
# An empty cell, or words with a space between them.
_NEEDS_TABS = re.compile(rb"\t\t|\t[^\t ]*[A-Za-z\x80-\xff] ")


def find_separator(data: bytes) -> int:
    rows = _sample_rows(data)
    if all(_PLAIN_NUMBERS.fullmatch(row) and not _NEEDS_TABS.search(row.strip()) for row in rows):
        return scanner.WHITESPACE
    for mark in b"\t;,|":
        if sum(mark in row.strip() for row in rows) <= _NEARLY_ALL * len(rows):
            continue
        is_decimal = mark == ord(",") and all(map(_DECIMAL_COMMA.fullmatch, rows))
        is_padding = all(map(_ALIGNING_TABS.fullmatch, rows))
        only_ends_rows = mark != ord("\t") and all(mark not in row.strip()[:-1] for row in rows)
        if not (is_decimal or is_padding or only_ends_rows):
            return mark
    return scanner.WHITESPACE


def _sample_rows(data: bytes) -> list[bytes]:
    """Rows of data, without comments, and without the leading ones that may be titles."""
    start = re.match(rb"(?:\s*+[#%][^\r\n]*+)*+", data).end()  # type: ignore[union-attr]
    lines = _OPAQUE.sub(b"0", data[start : start + _SAMPLE_BYTES]).splitlines()
    if len(data) > start + _SAMPLE_BYTES and len(lines) > 1:
        lines.pop()  # it is cut off
    rows = [line[:_LONGEST_ROW].strip(b" ") for line in lines if line.strip()]
    rows = [row for row in rows if not row.startswith((b"#", b"%"))][:_SAMPLE_ROWS]
    titles = min(len(rows) // 2, _MOST_TITLES) if len(rows) > 2 else 0
    return [row for place, row in enumerate(rows) if place >= titles or _STARTS_AS_EDGE.match(row)]
