"""Adjacency matrices as spreadsheets, numpy and R write them, with names or without.

A zero or an empty cell is no edge. A diagonal that holds no numbers is ignored, in a graph.
"""

import itertools
import math
import re
from typing import NamedTuple

import numpy as np

from planted.core.cells import as_number, could_be_terms, is_number
from planted.core.errors import InvalidInput
from planted.formats import scanner
from planted.formats.contract import Edges, Reading, pair_up, require_size
from planted.formats.table import Table
from planted.formats.tables.separator import find_separator
from planted.formats.tables.titles import named_ends
from planted.kernels.arrays import Doubles

_NARROWEST_SURE = 7  # columns; edge lists of numbers alone are narrower
_WIDEST_EDGE_LIST = 3  # that a matrix cannot be told from
_CORNER = 30  # rows and columns that are looked at to recognise one
_EITHER = (
    "this may be an adjacency matrix or an edge list; give `format=matrix` or `format=edgelist`"
)


def read(reading: Reading) -> Edges:
    table = Table(reading, comments=b"#%", separator=find_separator(reading.data), has_quotes=True)
    if (square := find_square(table)) is None:
        raise InvalidInput("this is no square table, with or without names above and before it")
    return read_square(table, square)


class Square(NamedTuple):
    """Where the n × n numbers lie in a table."""

    n: int
    first_row: int
    first_column: int
    has_header: bool


def find_square(table: Table) -> Square | None:
    """By the table's shape alone. It may start with titles."""
    if not len(table):
        return None
    filled = table.filled_widths()
    has_title = table.widths[0] == 1 or re.search(" |^sep=", table.row(0, 1)[0])
    titles = int((filled > 1).argmax()) if has_title else 0
    rows = len(table) - titles
    width = int(max(filled.max(), np.median(table.widths[titles:])))
    top = table.row(titles)
    if rows > 1:
        leads = [
            table.row(row, 1)[0] for row in range(titles + 1, min(len(table), titles + 1 + _CORNER))
        ]
        has_words = any(math.isnan(as_number(cell)) for cell in top if cell)
        is_headed = has_words or not top[0] or table.widths[titles] == table.widths[-1] - 1
        if is_headed and rows == filled[titles] + (table.widths[titles] < width) and width >= rows:
            return Square(rows - 1, titles + 1, 1, has_header=True)
        is_headed = is_headed or (_is_numbering(top) and table.separator != scanner.WHITESPACE)
        if is_headed and rows - 1 == width and not any(map(math.isnan, map(as_number, leads))):
            return Square(width, titles + 1, 0, has_header=True)
    if rows == width:
        return Square(rows, titles, 0, has_header=False)
    if (
        rows == width - 1
        and len({table.row(row, 1)[0] for row in range(titles, len(table))}) == rows
    ):
        return Square(rows, titles, 1, has_header=False)
    return None


def is_matrix(table: Table, square: Square) -> bool:
    """Whether a table of this shape is a matrix, and not an edge list that has it by chance."""
    n = square.n
    size = min(n, _CORNER)
    rows = [table.row(square.first_row + row)[square.first_column :] for row in range(size)]
    cells = np.array(
        [[as_number(cell or "0") for cell in [*row, *[""] * size][:size]] for row in rows]
    )
    np.fill_diagonal(cells, np.nan_to_num(cells.diagonal()))
    if n < 2 or np.isnan(cells).any():
        return False
    above, before = _names(table, square)
    is_named_twice = set(map(_as_r_spells, above)) == set(map(_as_r_spells, before))
    if above and is_named_twice and not all(map(is_number, above)):
        return True
    if square.has_header and named_ends(above):
        return False
    is_symmetric = np.allclose(cells, cells.T)
    is_even = is_symmetric and (n > _WIDEST_EDGE_LIST or np.ptp(cells.diagonal()) == 0)
    looks_so = is_even or not cells.diagonal().any() or np.isin(cells, (0, 1)).all()
    if table.reading.problem.data == "terms":
        return _holds_coefficients(cells, square, looks_so=bool(looks_so or is_symmetric))
    if n == _WIDEST_EDGE_LIST and looks_so and not before:
        raise InvalidInput(_EITHER)
    if above and before and set(above) != set(before):
        return bool(is_symmetric and n >= _WIDEST_EDGE_LIST)
    return n >= _NARROWEST_SURE or (bool(looks_so) and n >= _WIDEST_EDGE_LIST)


def _holds_coefficients(cells: Doubles, square: Square, *, looks_so: bool) -> bool:
    """An energy's matrix may hold anything. So a square of numbers is one, unless its rows could be
    terms `i j w`; and then it is refused if it also has a matrix's shape."""
    if square.n == 2:
        return square.has_header or not square.first_column
    if not could_be_terms(cells) or (square.has_header and square.first_column):
        return True
    is_triangle = not (np.tril(cells, -1).any() and np.triu(cells, 1).any())
    if looks_so or is_triangle or square.has_header or square.first_column:
        raise InvalidInput(_EITHER)
    return False


def _is_numbering(cells: list[str]) -> bool:
    """As pandas titles the columns of a bare array."""
    return cells == [str(number) for number in range(len(cells))]


def _as_r_spells(name: str) -> str:
    """In a header R puts a dot for each mark, and a letter before a leading digit."""
    return re.sub(r"\W", ".", re.sub(r"^[VX](?=\d)", "", name))


def refuse_misshapen(table: Table, header: list[str]) -> None:
    """Titles that are also the names in one column belong to a matrix, whatever its shape."""
    rows = [table.row(row) for row in range(min(len(table), _CORNER))]
    titles = {title for title in header[:_CORNER] if title and not is_number(title)}
    for column in itertools.zip_longest(*rows):
        if len(titles.intersection(column)) > max(2, len(titles) / 2):
            raise InvalidInput(
                "this looks like a matrix that is not square, or whose names are not in its first"
                " column; if it is an edge list, give `columns=`"
            )


def _names(table: Table, square: Square) -> tuple[list[str], list[str]]:
    """Those above the columns, and those before the rows."""
    before = table.texts(table.firsts[square.first_row :]) if square.first_column else []
    if not square.has_header:
        return [], before
    header = square.first_row - 1
    skip = min(int(table.widths[header]) - square.n, square.first_column)
    return table.texts(table.firsts[header] + skip + np.arange(square.n, dtype=np.int32)), before


def read_square(table: Table, square: Square) -> Edges:
    n = square.n
    require_size(n, 0)
    above, before = _names(table, square)
    names = before or above
    if len(set(names)) < len(names):
        raise InvalidInput("two rows or columns of the matrix have the same name")
    firsts = table.firsts[square.first_row :] + square.first_column
    widths = np.minimum(table.widths[square.first_row :] - square.first_column, n)
    is_triangle = (np.diff(widths) == 1).all() and widths[0] <= 1
    table.require((widths == n) | is_triangle, firsts - square.first_column, f"expected {n} cells")
    is_present = np.arange(n, dtype=np.int32) < widths[:, None]
    fields = (firsts[:, None] + np.arange(n, dtype=np.int32))[is_present]
    lengths = table.ends[fields] - table.starts[fields]
    is_zero = (lengths == 0) | (table.whole_or_not(fields) == 0)
    is_present[is_present] = ~is_zero
    fields = fields[~is_zero]
    require_size(n, len(fields))
    rows, columns = np.nonzero(is_present)
    if above and before and set(above) == set(before):
        row_of = {name: row for row, name in enumerate(before)}
        columns = np.array([row_of[name] for name in above])[columns]
    is_kept = rows != columns
    is_linear = table.reading.problem.data == "terms"  # then the diagonal counts like any cell
    diagonal = fields[~is_kept].tolist()
    is_kept[~is_kept] = [is_linear or is_number(table.text(field)) for field in diagonal]
    weights = table.weights(fields[is_kept], are_all_numbers=True)
    table.reading.notes.append(f"read as an adjacency matrix of {n:,} vertices")
    edges = Edges(
        n, pair_up(rows[is_kept], columns[is_kept]), weights, names or None, layout="matrix"
    )
    return edges.select(weights != 0)
