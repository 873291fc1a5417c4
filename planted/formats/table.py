"""A text file as rows of fields."""

import copy

import numpy as np

from planted.core import limits
from planted.core.errors import TooLarge
from planted.formats import scanner
from planted.formats.contract import Reading
from planted.formats.fields import Fields
from planted.kernels.arrays import Int32s

_SPARE_ROWS = 1000  # for headers
_MOST_CELLS = 64  # of one row, that are looked at one by one
_MOST_COUNTS = 8  # on a header's line


class Table(Fields):
    """Fields are numbered through the whole file; row r has `widths[r]` from `firsts[r]` on."""

    escape_marks = '"'

    def __init__(
        self,
        reading: Reading,
        *,
        comments: bytes,
        offset: int = 0,
        separator: int = scanner.WHITESPACE,
        has_quotes: bool = False,
        keeps_blank_rows: bool = False,
    ) -> None:
        # Room that is never written to costs no memory.
        room = len(reading.data) + 2
        starts, ends = np.empty((2, min(room, limits.FIELDS)), np.int32)
        row_starts = np.empty(min(room, limits.EDGES + _SPARE_ROWS), np.int32)
        marks = np.isin(np.arange(256), list(comments)).astype(np.uint8)
        rows, fields = scanner.scan(
            np.frombuffer(reading.data, np.uint8), offset, separator, marks, has_quotes,
            keeps_blank_rows, starts, ends, row_starts,
        )  # fmt: skip
        if rows == scanner.FULL:
            raise TooLarge(f"a file may have {limits.EDGES:,} rows and {limits.FIELDS:,} fields")
        if rows == scanner.OPEN_QUOTE:
            raise reading.error_at(fields, "a quote is never closed")
        if rows == scanner.AFTER_QUOTE:
            raise reading.error_at(fields, "text follows a closing quote")
        super().__init__(reading, starts[:fields], ends[:fields])
        self.separator = separator
        self.firsts = row_starts[:rows]
        self.widths = np.diff(row_starts[: rows + 1])

    def __len__(self) -> int:
        return len(self.firsts)

    def text(self, field: int) -> str:
        text = self.raw_text(field)
        start = int(self.starts[field])
        is_quoted = '"' in text and start > 0 and self.reading.data[start - 1] == ord('"')
        return text.replace('""', '"') if is_quoted else text

    def row(self, row: int, most: int = _MOST_CELLS) -> list[str]:
        first = int(self.firsts[row])
        return [self.text(first + i) for i in range(min(int(self.widths[row]), most))]

    def cells_after(self, skip: int, counts: Int32s, step: int = 1) -> tuple[Int32s, Int32s]:
        """Of each row r, `counts[r]` fields after its first `skip`: their rows, and the fields."""
        rows = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        origins = self.firsts[: len(counts)] + skip - step * (np.cumsum(counts) - counts)
        return rows, (origins[rows] + step * np.arange(len(rows))).astype(np.int32)

    def rows(self, first: int, last: int | None = None) -> "Table":
        """Some of the rows, as a table of their own."""
        part = copy.copy(self)
        part.firsts = self.firsts[first:last]
        part.widths = self.widths[first:last]
        return part

    def filled_widths(self) -> Int32s:
        """Each row's width without the empty cells at its end."""
        lasts = self.firsts + self.widths - 1
        if (self.ends[lasts] > self.starts[lasts]).all():
            return self.widths
        places = np.arange(1, len(self.starts) + 1, dtype=np.int32) * (self.ends > self.starts)
        return np.asarray(np.maximum.reduceat(places[: lasts[-1] + 1], self.firsts) - self.firsts)

    def counts(self, row: int, skip: int = 0) -> list[int]:
        """The sizes that a header row gives after its first `skip` words."""
        fields = self.firsts[row] + np.arange(
            skip, min(self.widths[row], _MOST_COUNTS), dtype=np.int32
        )
        values = self.whole(fields)
        self.require(values >= 0, fields, "{} is not a count")
        return list(values.tolist())
