"""Spans of a text, read many at a time as numbers or names, with errors that name the line."""

import re
import secrets
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from planted.core import limits
from planted.core.cells import SPREADSHEET_ERROR, as_number
from planted.core.errors import InvalidInput
from planted.formats import scanner
from planted.formats.contract import Reading
from planted.kernels.arrays import Bytes, Doubles, Int32s, Int64s

_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_THOUSANDS_SAMPLE = 1000  # of the numbers with a comma; decimals would show among so many
_LONGEST_NUMBER = 32  # bytes, that are read in bulk
_BATCH = 1 << 16
_SHOWN_BYTES = 40


class Fields:
    """Field f is the text from `starts[f]` to `ends[f]`."""

    escape_marks: ClassVar[str] = ""  # a field without any of these stands for itself

    def __init__(self, reading: Reading, starts: Int32s, ends: Int32s) -> None:
        reading.oversight.proceed()
        self.reading = reading
        self.bytes = np.frombuffer(reading.data, np.uint8)
        self.starts = starts
        self.ends = ends

    def raw_text(self, field: int) -> str:
        return self.reading.data[self.starts[field] : self.ends[field]].decode(errors="replace")

    def text(self, field: int) -> str:
        """With the format's escapes undone."""
        return self.raw_text(field)

    def error(self, field: int, message: str) -> InvalidInput:
        offset = self.starts[field] if field < len(self.starts) else len(self.bytes)
        return self.reading.error_at(int(offset), message)

    def require(self, holds: NDArray[np.bool_], fields: NDArray[Any], message: str) -> None:
        """Refuse at the first field where it fails. `{}` in the message stands for its text."""
        if not holds.all():
            field = int(fields[holds.argmin()])
            found = self.reading.data[self.starts[field] : self.ends[field]][:_SHOWN_BYTES]
            raise self.error(field, message.replace("{}", repr(found.decode(errors="replace"))))

    def whole_or_not(self, fields: Int32s, *, strict: bool = False) -> Int64s:
        values = np.empty(len(fields), np.int64)
        scanner.read_whole(self.bytes, self.starts, self.ends, fields, strict, values)
        return values

    def whole(self, fields: Int32s) -> Int64s:
        values = self.whole_or_not(fields)
        self.require(values != scanner.NOT_WHOLE, fields, "{} is not a whole number")
        return values

    def vertices(self, fields: Int32s, n: int) -> Int32s:
        """Numbers from 1 to n, as numbers from 0."""
        values = self.whole(fields)
        self.require((values >= 1) & (values <= n), fields, f"vertex {{}} is not within 1 to {n}")
        return (values - 1).astype(np.int32)

    def weights(self, fields: Int32s, *, are_all_numbers: bool = False) -> Doubles:
        """Where only their signs matter, one that is no number counts as 1, unless all must be."""
        values = np.empty(len(fields))
        scanner.read_decimal(self.bytes, self.starts, self.ends, fields, values)
        unusual = np.flatnonzero(np.isnan(values))
        for first in range(0, len(unusual), _BATCH):
            batch = unusual[first : first + _BATCH]
            self.reading.oversight.proceed()
            values[batch] = self._unusual_numbers(fields[batch])
        if b"#" in self.reading.data:
            self.refuse_spreadsheet_errors(fields[unusual])
        if not (self.reading.needs_exact_weights or are_all_numbers):
            return np.nan_to_num(values, nan=1.0)
        self._require_one_decimal_mark(fields, fields[unusual])
        message = f"the weight {{}} is not a number within ±{limits.WEIGHT:g}"
        self.require(np.abs(values) <= limits.WEIGHT, fields, message)
        return values

    def refuse_spreadsheet_errors(self, fields: Int32s) -> None:
        filled = fields[self.ends[fields] > self.starts[fields]]
        for field in filled[self.bytes[self.starts[filled]] == ord("#")].tolist():
            if error := SPREADSHEET_ERROR.fullmatch(self.text(field)):
                raise self.error(field, f"{error[0]} is a spreadsheet's error")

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
        _, firsts, kinds = np.unique(
            padded.view(f"S{_LONGEST_NUMBER}").ravel(), return_index=True, return_inverse=True
        )
        values = np.array([as_number(self.text(field)) for field in fields[firsts].tolist()])[kinds]
        for place in np.flatnonzero(padded[:, -1]).tolist():  # too long to be told apart so
            values[place] = as_number(self.text(fields[place]))
        return values

    def _holding(self, fields: Int32s, mark: str) -> Int32s:
        batches = np.array_split(fields, len(fields) // _BATCH + 1)
        return np.concatenate([b[(self._padded(b) == ord(mark)).any(axis=1)] for b in batches])

    def _require_one_decimal_mark(self, fields: Int32s, unusual: Int32s) -> None:
        if b"," not in self.reading.data or not len(commas := self._holding(unusual, ",")):
            return
        if len(self._holding(fields, ".")) or all(
            _MAYBE_THOUSANDS.fullmatch(self.text(field))
            for field in commas[:_THOUSANDS_SAMPLE].tolist()
        ):
            raise self.error(
                commas[0],
                f"the comma in {self.text(commas[0])!r:.40} may mark decimals or thousands;"
                " write weights with a decimal point and no thousands marks",
            )

    def _intern(self, fields: Int32s) -> tuple[Int32s, Int32s, Bytes]:
        salt = secrets.randbits(62)  # so that no file can be made to collide in the hash table
        return scanner.intern(self.bytes, self.starts, self.ends, fields, limits.VERTICES, salt)

    def numbered(self, fields: Int32s) -> Int32s:
        """Equal numbers for the fields that are spelled alike."""
        return self._intern(fields)[0]

    def distinct(self, fields: Int32s) -> tuple[Int32s, list[str]]:
        """Each field's number among the distinct texts, and those texts in order of appearance."""
        numbers, firsts, texts = self._intern(fields)
        limits.require_at_most(len(firsts), limits.VERTICES, "vertices")
        self.reading.oversight.proceed()
        joined = texts.tobytes().decode()
        names = joined.split("\0")[:-1]
        if not (marks := {mark for mark in self.escape_marks if mark in joined}):
            return numbers, names
        names = [
            name if marks.isdisjoint(name) else self.text(firsts[place])
            for place, name in enumerate(names)
        ]
        # One name may have come in several spellings.
        merged = {name: place for place, name in enumerate(dict.fromkeys(names))}
        return np.array([merged[name] for name in names], np.int32)[numbers], list(merged)

    def texts(self, fields: Int32s) -> list[str]:
        numbers, names = self.distinct(fields)
        return [names[number] for number in numbers.tolist()]
