"""What the text of a cell holds: a number, a time, or nothing."""

import math
import re
from typing import Any

from planted.core.attributes import Attribute

SPREADSHEET_ERROR = re.compile(r"#[A-Z]+(?:/A|/0!|[!?])|#NV")  # in any language of Excel

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "inf", "infinity"})
DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}([ T]\d.*)?|\d{1,2}:\d\d(:\d\d.*)?")

# Whole numbers that are times: Unix's seconds from 1990 to 2038, in any unit down to nanoseconds;
# and dates such as 20240301.
_UNIX_SECONDS = (631_152_000, 2**31)
_TIME_UNITS = (1, 10**3, 10**6, 10**9)
_PACKED_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_ROUND = 10**6  # a column of multiples of this is one of large weights


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def as_number(text: str) -> float:
    """With a decimal comma or a typographic minus, and ±1 for a bare sign. NaN if it is none."""
    text = text.strip().replace("−", "-")
    if text in ("+", "-"):
        text += "1"
    return float(text.replace(",", ".")) if is_number(text) else math.nan


def could_be_terms(rows: Any) -> bool:
    """Whether an array's rows could be an energy's `i j w`, with i and j numbers of variables."""
    ends = rows[:, :2]
    return bool(rows.shape[1] == 3 and (ends >= 0).all() and (ends == ends.round()).all())


def is_missing(cell: str) -> bool:
    return cell.lower().lstrip("+-") in _MISSING or bool(SPREADSHEET_ERROR.fullmatch(cell))


def describe(title: str, cells: list[str]) -> Attribute:
    """A column or attribute, from some of its cells."""
    present = [cell for cell in cells if not is_missing(cell)]
    numbers = [number for number in map(as_number, present) if not math.isnan(number)]
    has_errors = any(SPREADSHEET_ERROR.fullmatch(cell) for cell in cells)
    is_numeric = 2 * len(numbers) > len(present) or (has_errors and not present)
    is_measure = is_numeric and any(number < 0 or number % 1 for number in numbers)
    is_date = bool(present) and all(map(DATE.fullmatch, present))
    return Attribute(title, is_numeric, is_measure, is_date or _are_stamps(present, numbers))


def _are_stamps(cells: list[str], numbers: list[float]) -> bool:
    if not numbers or len(numbers) < len(cells):
        return False
    if all(map(_PACKED_DATE.fullmatch, cells)):
        return True
    first, last = _UNIX_SECONDS
    is_in_range = any(
        first <= min(numbers) / unit <= max(numbers) / unit < last for unit in _TIME_UNITS
    )
    return is_in_range and any(number % _ROUND for number in numbers)


def as_text(name: str) -> str:
    """A cell that a spreadsheet will not run as a formula."""
    is_formula = name.startswith(("=", "+", "-", "@", "\t", "\r")) and not name[1:].isdecimal()
    return f"'{name}" if is_formula else name


def from_text(cell: str) -> str:
    """The name that `as_text` was given."""
    return cell[1:] if cell and as_text(cell[1:]) == cell else cell
