"""Signs that an edge list means something else than it seems to. Each would otherwise become a
phantom vertex or a lost edge, so what is likely is refused, and what is possible is noted."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from planted.core.cells import SPREADSHEET_ERROR, is_missing, is_number
from planted.core.errors import InvalidInput
from planted.formats import scanner
from planted.formats.contract import counted
from planted.formats.table import Table
from planted.kernels.arrays import IndexRows, Int32s

_ASK = "give `header=true` or `header=false`"
_MOST_STRAYS = 2  # names that are no numbers, among at least this many that are:
_LEAST_NUMBERS = 4
_RARE = (
    1 / 20
)  # of the edges; if more are components by themselves, a first such row is no surprise
_LEAST_ROWS = 20  # in fewer, numbers coincide too easily


class Listing(NamedTuple):
    """A table's edges, and where each came from."""

    table: Table
    header: list[str] | None  # of the two columns of vertices
    pairs: IndexRows
    names: list[str]
    fields: Int32s  # where each end of each pair stands

    def error(self, vertex: int, message: str) -> InvalidInput:
        return self.table.error(self.fields[(self.pairs.ravel() == vertex).argmax()], message)


def _is_digits(text: str) -> bool:
    return text.isascii() and text.isdecimal()


def check(listing: Listing, *, is_first_row_settled: bool) -> None:
    names = listing.names
    if _is_digits("".join(names)):
        if not is_first_row_settled:
            _check_size_line(listing)
        return
    words = [vertex for vertex, name in enumerate(names) if not _is_digits(name)]
    for word in words:
        if SPREADSHEET_ERROR.fullmatch(names[word]):
            raise listing.error(word, f"{names[word]} is a spreadsheet's error")
    _check_comments(listing, has_tags=any(names[word].startswith(("#", "%")) for word in words))
    if len(words) <= _MOST_STRAYS and len(names) - len(words) >= _LEAST_NUMBERS:
        _check_strays(listing, words)
    if len({unicodedata.normalize("NFKC", name).casefold() for name in names}) < len(names):
        note = "names that differ only in case or Unicode form are kept apart"
        listing.table.reading.notes.append(note)
    if listing.header and listing.table.reading.settings.header is None:
        if all(title in names for title in listing.header) and not is_number(listing.header[0]):
            message = f"the header's words are also names here; {_ASK}"
            raise listing.error(names.index(listing.header[0]), message)
    elif not is_first_row_settled:
        _check_first_row(listing)


def _check_size_line(listing: Listing) -> None:
    """A first row of two numbers above all the others is `N M`, in a file that lacks some rows."""
    n, m = listing.pairs[0]
    if len(listing.pairs) < _LEAST_ROWS or listing.table.widths[0] != 2:
        return
    highest = listing.pairs[1:].max()  # vertices are numbered in the order of their ids
    if n >= highest and m > highest and int(listing.names[n]) <= 2 * len(listing.names):
        rows = counted(len(listing.pairs) - 1, "row")
        raise listing.error(m, f"this may be a size line, but {rows} follow; {_ASK}")


def _check_strays(listing: Listing, words: list[int]) -> None:
    """One or two names that are no numbers, where all the rest are."""
    for word in words:
        name = listing.names[word]
        if is_number(name):
            continue
        if listing.pairs[-1, 0] == word and not (listing.pairs[:-1] == word).any():
            raise listing.error(word, f"{name!r:.40} below numbers looks like a footer")
        if is_missing(name) or not name.isidentifier():
            message = f"{name!r:.40} among numbers looks like a faulty or missing name"
            raise listing.error(word, message)
        listing.table.reading.notes.append(
            f"{name!r:.40} is a vertex, though the others are numbers"
        )


def _check_comments(listing: Listing, *, has_tags: bool) -> None:
    """A row that starts with a hashtag reads as a comment."""
    table = listing.table
    data = table.reading.data
    start = 0 if has_tags else int(table.starts[listing.fields[0]])
    if all(data.find(mark, start) < 0 for mark in b"#%"):
        return
    gap = b" \t" if table.separator == scanner.WHITESPACE else re.escape(bytes([table.separator]))
    edge = rb"(?<![^\r\n])[#%%][^\s#%%%s]++[%s]++[^\s%s]++(?:[%s]++[-+.\d]++)?(?![^\r\n])" % (
        (gap,) * 4
    )
    for found in re.compile(edge).finditer(data, start):
        before = np.searchsorted(table.starts, found.start(), side="right") - 1
        if before < 0 or table.ends[before] <= found.start():  # and not inside a quoted name
            message = (
                "this may be a comment or an edge; quote the name, or put a space after the mark"
            )
            raise table.reading.error_at(found.start(), message)


def _check_first_row(listing: Listing) -> None:
    """Two words that occur nowhere else may be a header that we do not know."""
    pairs = listing.pairs
    is_alone = (np.bincount(pairs.ravel())[pairs] == 1).all(axis=1)
    first, second = (listing.names[vertex] for vertex in pairs[0])
    if not is_alone[0] or is_number(first) or is_number(second) or len(pairs) <= 2:
        return
    row = f"{first!r:.40} and {second!r:.40}"
    if is_alone.sum() <= 1 + _RARE * len(pairs):
        raise listing.error(pairs[0, 0], f"{row} occur nowhere else, so may be a header; {_ASK}")
    note = f"the first row, {row}, is read as an edge; if it is none, give `header=true`"
    listing.table.reading.notes.append(note)
