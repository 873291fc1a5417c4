"""Which rows of a table are its data. Above them there may be titles, then a header or a size line.

A row is the header if the user says so, or else if any of these holds:

- it has the titles that `columns=` or `weight=` asks for, or such as `source` and `target`;
- it has no title for the first column, as pandas and R leave the index;
- it has only words, and one of them stands above a column of numbers or dates.

A comment is the header if it has the right width, and titles of the first kind.
"""

import csv
import math
import re
from typing import NamedTuple

from planted.core import limits
from planted.core.attributes import words_of
from planted.core.cells import DATE, as_number, is_missing, is_number
from planted.formats import scanner
from planted.formats.table import Table
from planted.formats.tables.titles import named_ends, twin_titles
from planted.specs.reading import ReadSettings

_LEADING_ROWS = 12  # that may be titles
_SAMPLE_ROWS = 60
WIDEST_HEADER = 200  # cells of it that are looked at
_COMMENT_BYTES = 1 << 14  # before the data, that are searched for a header
_INDEX_TITLES = ("", "Unnamed: 0")


class Layout(NamedTuple):
    first_row: int
    header: list[str] | None = None
    is_in_comment: bool = False
    size: int | None = None  # the N of a first row `N M` that has just M rows below it


def find_layout(table: Table) -> Layout:
    said = table.reading.settings.header
    rows = [_cells(table, row) for row in range(min(len(table), _SAMPLE_ROWS))]
    titles = _count_titles(rows)
    if said is False or not rows:
        return Layout(titles)
    if said is None and (size := _size_line(rows[titles], len(table) - titles - 1)):
        return Layout(titles + 1, size=size)
    for place in range(titles, min(len(rows), _LEADING_ROWS)):
        # Rows above a header are titles only if they could not be edges.
        if any(
            _starts_with_numbers(row) or len(row) == len(rows[place]) for row in rows[titles:place]
        ):
            break
        if header := _as_header(table, place, rows):
            return Layout(place + 1, header)
    if said:
        return Layout(titles + 1, rows[titles])
    first_row = _first_row_of_numbers(rows, titles)
    return Layout(
        first_row, _header_in_comment(table, first_row, len(rows[first_row])), is_in_comment=True
    )


def _cells(table: Table, row: int) -> list[str]:
    cells = table.row(row, WIDEST_HEADER)
    if len(cells) > 1 and " " in cells[0] and not any(cells[1:]):
        return ["title"]  # a spreadsheet has padded it, so it cannot be an edge
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells


def _count_titles(rows: list[list[str]]) -> int:
    """The leading rows of one cell, unless one could be an edge that has another separator."""
    for place, row in enumerate(rows[:-1]):
        words = re.split(r"[\s,;|]+", row[0])
        if len(row) > 1 or is_number(words[0]) or len(words) == len(rows[-1]) > 1:
            return place
    return max(len(rows) - 1, 0)


def _size_line(row: list[str], rows_below: int) -> int | None:
    """`N M`, or `N N M` as in a Matrix Market file without its banner."""
    if len(row) not in (2, 3) or row[0] != row[-2] or row[-1] != str(rows_below) or not rows_below:
        return None
    is_count = re.fullmatch(r"[1-9]\d{0,8}", row[0], re.ASCII) and int(row[0]) <= limits.VERTICES
    return int(row[0]) if is_count else None


def _starts_with_numbers(row: list[str]) -> bool:
    return len(row) >= 2 and is_number(row[0]) and is_number(row[1])


def _is_value(cell: str) -> bool:
    return not math.isnan(as_number(cell)) or DATE.fullmatch(cell) is not None


def _has_known_titles(row: list[str], below: list[list[str]], settings: ReadSettings) -> bool:
    asked = {title.casefold() for title in [*split_titles(settings.columns), settings.weight or ""]}
    if any(cell and cell.casefold() in asked and not is_number(cell) for cell in row):
        return settings.weight != "none" or settings.columns is not None
    if named_ends(row):
        return True
    # Names may be twins too, such as n1 and n2; then there are more of their kind below.
    kinds = {_kind(cell) for other in below for cell in other}
    return any(
        _kind(row[place]) not in kinds and (below or "node" in row[place].lower())
        for place, _ in twin_titles(row)
    )


def _kind(name: str) -> str:
    """Its first word, except that codes such as a1 and b2 are all of one kind."""
    first, *rest = words_of(name) or [""]
    return "a code" if rest and len(first) == 1 and first.isalpha() else first


def split_titles(columns: str | None) -> list[str]:
    """`columns=` is one line of CSV."""
    lines = " ".join((columns or "").splitlines())
    return [title.strip() for title in next(csv.reader([lines], skipinitialspace=True), [])]


def _as_header(table: Table, place: int, rows: list[list[str]]) -> list[str] | None:
    """The titles of the columns, if this row has them."""
    row = rows[place]
    below = rows[place + 1 :]
    if len(row) < 2:
        return None
    # R leaves out the cell above its row names, which are distinct.
    names = [other[0] for other in below]
    if (
        below
        and all(len(other) == len(row) + 1 for other in below)
        and len(set(names)) == len(below)
    ):
        is_numbered = all(map(is_number, names)) and not any(map(_is_value, row))
        if row[: len(names)] == names[: len(row)] or (
            is_numbered and _has_row_names(table, place, rows)
        ):
            return ["", *row]
    if _has_known_titles(row, below, table.reading.settings):
        return row
    if row[0] in _INDEX_TITLES and len(row) > 2 and all(row[1:3]) and all(names):
        return row
    widest = max(map(len, below), default=0)
    if len(row) + 1 == table.widths[place] == widest:
        row = [*row, ""]  # the last column has no title
    if any(map(_is_value, row)) or widest != len(row):
        return None
    for column, title in enumerate(row):
        cells = [other[column] for other in below if len(other) > column]
        values = [cell for cell in cells if not is_missing(cell)]
        is_word = any(map(str.isalpha, title)) and not is_missing(title)
        if is_word and values and all(map(_is_value, values)):
            return row
    return None


def _has_row_names(table: Table, place: int, rows: list[list[str]]) -> bool:
    """Whether the numbers that lead the rows below are R's: quoted, or beside words, or under
    known titles. Otherwise this row may be a title above edges between numbers."""
    is_quoted = table.reading.data[table.starts[table.firsts[place + 1]] - 1] == ord('"')
    has_words = not is_number(rows[place + 1][1])
    return is_quoted or has_words or _has_known_titles(rows[place], [[""]], table.reading.settings)


def _first_row_of_numbers(rows: list[list[str]], titles: int) -> int:
    """Above edges between numbers, rows of another width are titles too."""
    first = next((place for place, row in enumerate(rows) if _starts_with_numbers(row)), 0)
    if titles < first <= _LEADING_ROWS and all(map(_starts_with_numbers, rows[first:])):
        if all(len(row) != len(rows[first]) for row in rows[titles:first]):
            return first
    return titles


def _header_in_comment(table: Table, first_row: int, width: int) -> list[str] | None:
    end = int(table.starts[table.firsts[first_row]])
    above = table.reading.data[max(end - _COMMENT_BYTES, 0) : end].decode(errors="ignore")
    separator = None if table.separator == scanner.WHITESPACE else chr(table.separator)
    for line in reversed(above.splitlines()):
        cells = [cell.strip(' "') for cell in line.lstrip("#% ").split(separator)]
        if line.startswith(("#", "%")) and len(cells) == width:
            is_known = _has_known_titles(cells, [[""]], table.reading.settings)
            if is_known or named_ends(cells, is_certain=True):
                return cells
    return None
