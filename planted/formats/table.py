"""A text file as rows of fields, read by whole columns, with errors that name the line."""

import re
import secrets
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.core import limits
from planted.core.errors import InvalidInput, TooLarge
from planted.formats import scanner
from planted.formats.contract import Reading
from planted.kernels.arrays import Doubles, Int32s, Int64s

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_LONGEST_NUMBER = 32
_BATCH = 1 << 16


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


class Table:
    """Fields are numbered through the whole file; row r has `widths[r]` from `firsts[r]` on."""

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
        self.reading = reading
        self.bytes = np.frombuffer(reading.data, np.uint8)
        # Room that is never written to costs no memory.
        room = len(reading.data) + 2
        starts, ends = np.empty((2, min(room, limits.FIELDS)), np.int32)
        row_starts = np.empty(min(room, limits.EDGES + 1000), np.int32)
        marks = np.zeros(256, np.uint8)
        marks[list(comments)] = 1
        rows, fields = scanner.scan(
            self.bytes, offset, separator, marks, has_quotes, keeps_blank_rows,
            starts, ends, row_starts,
        )  # fmt: skip
        if rows == scanner.FULL:
            raise TooLarge(f"a file may have {limits.EDGES:,} rows and {limits.FIELDS:,} fields")
        if rows == scanner.OPEN_QUOTE:
            raise reading.error_at(fields, "a quote is never closed")
        if rows == scanner.AFTER_QUOTE:
            raise reading.error_at(fields, "text follows a closing quote")
        self.starts = starts[:fields]
        self.ends = ends[:fields]
        self.firsts = row_starts[:rows]
        self.widths = np.diff(row_starts[: rows + 1])

    def __len__(self) -> int:
        return len(self.firsts)

    def text(self, field: int) -> str:
        start = int(self.starts[field])
        text = self.reading.text(start, int(self.ends[field]))
        is_quoted = '"' in text and start > 0 and self.reading.data[start - 1] == ord('"')
        return text.replace('""', '"') if is_quoted else text

    def row(self, row: int, most: int = 64) -> list[str]:
        first = int(self.firsts[row])
        return [self.text(first + i) for i in range(min(int(self.widths[row]), most))]

    def error(self, field: int, message: str) -> InvalidInput:
        offset = self.starts[field] if field < len(self.starts) else len(self.bytes)
        return self.reading.error_at(int(offset), message)

    def require(self, holds: NDArray[np.bool_], fields: NDArray[Any], message: str) -> None:
        """Refuse at the first field where it fails. `{}` in the message stands for its text."""
        if not holds.all():
            field = int(fields[holds.argmin()])
            found = self.reading.data[self.starts[field] : self.ends[field]][:40]
            raise self.error(field, message.replace("{}", repr(found.decode(errors="replace"))))

    def whole_or_not(self, fields: Int32s, *, strict: bool = False) -> Int64s:
        values = np.empty(len(fields), np.int64)
        scanner.read_whole(self.bytes, self.starts, self.ends, fields, strict, values)
        return values

    def whole(self, fields: Int32s) -> Int64s:
        values = self.whole_or_not(fields)
        self.require(values != scanner.NOT_WHOLE, fields, "{} is not a whole number")
        return values

    def counts(self, row: int, skip: int = 0) -> list[int]:
        """The sizes that a header row gives after its first `skip` words."""
        fields = self.firsts[row] + np.arange(skip, min(self.widths[row], 8), dtype=np.int32)
        values = self.whole(fields)
        self.require(values >= 0, fields, "{} is not a count")
        return list(values.tolist())

    def vertices(self, fields: Int32s, n: int) -> Int32s:
        """Numbers from 1 to n, as numbers from 0."""
        values = self.whole(fields)
        self.require((values >= 1) & (values <= n), fields, f"vertex {{}} is not within 1 to {n}")
        return (values - 1).astype(np.int32)

    def weights(self, fields: Int32s) -> Doubles:
        values = np.empty(len(fields))
        scanner.read_decimal(self.bytes, self.starts, self.ends, fields, values)
        unusual = np.flatnonzero(np.isnan(values))
        for first in range(0, len(unusual), _BATCH):
            batch = unusual[first : first + _BATCH]
            values[batch] = self._unusual_numbers(fields[batch])
        if not self.reading.needs_exact_weights:
            return np.nan_to_num(values, nan=1.0)
        self._require_one_decimal_mark(fields, fields[unusual])
        message = f"the weight {{}} is not a number within ±{limits.WEIGHT:g}"
        self.require(np.abs(values) <= limits.WEIGHT, fields, message)
        return values

    def _padded(self, fields: Int32s) -> NDArray[np.uint8]:
        return scanner.pad(self.bytes, self.starts, self.ends, fields, _LONGEST_NUMBER)

    def _unusual_numbers(self, fields: Int32s) -> Doubles:
        """Exponents, many digits, decimal commas, and bare or typographic signs. NaN for others."""
        padded = self._padded(fields)
        padded[padded == ord(",")] = ord(".")
        if not (padded[:, -1].any() or (padded == ord("_")).any()):
            try:
                with np.errstate(over="ignore"):
                    return padded.view(f"S{_LONGEST_NUMBER}").ravel().astype(float)
            except ValueError:
                pass
        texts = (self.text(field).replace("−", "-") for field in fields.tolist())
        texts = (text + "1" if text in ("+", "-") else text for text in texts)
        return np.array([float(t.replace(",", ".")) if is_number(t) else np.nan for t in texts])

    def _holding(self, fields: Int32s, mark: str) -> Int32s:
        batches = np.array_split(fields, len(fields) // _BATCH + 1)
        return np.concatenate([b[(self._padded(b) == ord(mark)).any(axis=1)] for b in batches])

    def _require_one_decimal_mark(self, fields: Int32s, unusual: Int32s) -> None:
        if b"," not in self.reading.data or not len(commas := self._holding(unusual, ",")):
            return
        if len(self._holding(fields, ".")) or all(
            _MAYBE_THOUSANDS.fullmatch(self.text(field)) for field in commas[:1000].tolist()
        ):
            raise self.error(
                commas[0],
                f"the comma in {self.text(commas[0])!r:.40} may mark decimals or thousands;"
                " write weights with a decimal point and no thousands marks",
            )

    def distinct(self, fields: Int32s) -> tuple[Int32s, list[str]]:
        """Each field's number among the distinct texts, and those texts in order of appearance."""
        numbers, firsts, texts = scanner.intern(
            self.bytes, self.starts, self.ends, fields, limits.VERTICES, secrets.randbits(62)
        )
        limits.require_at_most(len(firsts), limits.VERTICES, "vertices")
        names = texts.tobytes().decode(errors="replace").split("\0")[:-1]
        # Only a quote to undo, or bytes that may be at fault, need the careful way.
        return numbers, [
            self.text(firsts[place]) if '"' in name or "\ufffd" in name else name
            for place, name in enumerate(names)
        ]
