"""Signs that an edge list means something else than it seems to: each would otherwise become a
phantom vertex or a lost edge. What is likely is refused, and what is possible is noted."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from planted.core.errors import InvalidInput
from planted.formats import scanner
from planted.formats.columns import Layout
from planted.formats.table import Table, is_number
from planted.kernels.arrays import IndexRows, Int32s

_MISSING = frozenset({"na", "nan", "null", "none", "inf", "infinity"})
_SPREADSHEET_ERROR = re.compile(rb"#(?:N/A|[A-Z/0]{3,6}[!?])(?=[,;\t])")
_ASK = "give `header=true` or `header=false`"


@dataclass(frozen=True)
class _Listing:
    table: Table
    pairs: IndexRows
    names: list[str]
    fields: Int32s  # where each end of each pair stands
    words: list[int]  # the vertices whose names are not plain integers

    def refuse(self, vertex: int, message: str) -> InvalidInput:
        return self.table.error(self.fields[(self.pairs.ravel() == vertex).argmax()], message)


def _is_digits(text: str) -> bool:
    return text.isascii() and text.isdecimal()


def check_names(
    table: Table, layout: Layout, separator: int, pairs: IndexRows, names: list[str], fields: Int32s
) -> None:
    places = () if _is_digits("".join(names)) else range(len(names))
    words = [place for place in places if not _is_digits(names[place])]
    listing = _Listing(table, pairs, names, fields, words)
    _check_comments(listing, separator)
    if not words:
        return
    if len(words) <= 2 and len(names) - len(words) >= 4:
        _check_strays(listing)
    folded = {unicodedata.normalize("NFKC", name).casefold() for name in names}
    if len(folded) < len(names):
        table.reading.notes.append("names that differ only in case or Unicode form are kept apart")
    if table.reading.settings.header is None:
        _check_header(listing, layout, is_delimited=separator != scanner.WHITESPACE)


def _check_strays(listing: _Listing) -> None:
    """One or two names that are no numbers, where all the rest are."""
    names = listing.names
    pairs = listing.pairs
    for word in (word for word in listing.words if not is_number(names[word])):
        name = f"{names[word]!r:.40}"
        rows = np.flatnonzero((pairs == word).any(axis=1))
        if rows[0] == len(pairs) - 1 and pairs[-1, 0] == word:
            raise listing.refuse(word, f"{name} below numbers looks like a footer")
        if names[word].lower() in _MISSING or not names[word].isidentifier():
            raise listing.refuse(word, f"{name} among numbers looks like a faulty or missing name")
        listing.table.reading.notes.append(f"{name} is a vertex, though the others are numbers")


def _check_comments(listing: _Listing, separator: int) -> None:
    """A row that starts with a hashtag, or with a spreadsheet's error, reads as a comment."""
    table = listing.table
    reading = listing.table.reading
    has_tags = any(listing.names[word].startswith(("#", "%")) for word in listing.words)
    start = 0 if has_tags else int(table.starts[listing.fields[0]])
    if error := b"#" in reading.data and _SPREADSHEET_ERROR.search(reading.data):
        raise reading.error_at(error.start(), f"{error[0].decode()} is a spreadsheet's error")
    if not listing.words or all(reading.data.find(mark, start) < 0 for mark in b"#%"):
        return
    gap = rb"[ \t]+" if separator == scanner.WHITESPACE else re.escape(bytes([separator]))
    edge = rb"(?<![^\r\n])[#%][^\s#%]+?" + gap + rb"\S+(?:" + gap + rb"[-+.\d]+)?(?![^\r\n])"
    if found := re.compile(edge).search(reading.data, start):
        message = "this may be a comment or an edge; quote the name, or put a space after the mark"
        raise reading.error_at(found.start(), message)


def _check_header(listing: _Listing, layout: Layout, *, is_delimited: bool) -> None:
    names = listing.names
    pairs = listing.pairs
    if layout.header:
        ends = [layout.header[layout.source], layout.header[layout.target]]
        if all(end in names for end in ends) and not is_number(ends[0]):
            message = f"the header's words are also names here; {_ASK}"
            raise listing.refuse(names.index(ends[0]), message)
        return
    is_alone = (np.bincount(pairs.ravel())[pairs] == 1).all(axis=1)
    is_wordy = not any(is_number(names[vertex]) for vertex in pairs[0])
    if is_alone[0] and is_wordy and len(pairs) > 2 and is_alone.sum() <= 1 + len(pairs) // 20:
        first = f"{names[pairs[0, 0]]!r:.40} and {names[pairs[0, 1]]!r:.40}"
        if is_delimited:
            message = f"{first} occur nowhere else, so may be a header; {_ASK}"
            raise listing.refuse(pairs[0, 0], message)
        note = f"the first row, {first}, is read as an edge; if it is none, give `header=true`"
        listing.table.reading.notes.append(note)
