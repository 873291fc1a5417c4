"""Excel's `.xlsx`: one sheet, which is then read as any table is."""

import csv
import io
import itertools
import re
import warnings
from dataclasses import replace
from typing import Any

from planted.core import limits
from planted.core.attributes import listed, place_of
from planted.core.errors import InvalidInput, PlantedError
from planted.formats import containers, edgelist
from planted.formats.contract import Edges, Reading

_MOST_ROWS = 2**20  # Excel's own limit
_ROWS_PER_LOOK = 4096
_FIRST_LOOK_ROWS = 100  # a sheet with nothing in so many is empty
_README = re.compile(r"read.?me|about$|notes?$|licen[cs]e", re.IGNORECASE)


def read(reading: Reading) -> Edges:
    import openpyxl  # slow to load, and seldom needed

    with containers.damage_refused("xlsx"):
        unpacked = sum(entry.file_size for entry in containers.open_zip(reading.data).infolist())
    limits.require_at_most(unpacked, limits.MARKUP_BYTES, "bytes in the workbook, once unpacked")
    reading.oversight.admit(unpacked)
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it skips
            book = openpyxl.load_workbook(io.BytesIO(reading.data), read_only=True, data_only=True)
            text = _as_text(_choose_sheet(book, reading), reading)
    except PlantedError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part raises
        raise InvalidInput(f"the xlsx file is cut short or damaged: {error!s:.200}") from None
    return edgelist.read(replace(reading, data=text), separator=ord("\t"))


def _choose_sheet(book: Any, reading: Reading) -> Any:
    sheets = book.worksheets
    for sheet in sheets:
        sheet.reset_dimensions()  # which many programs write wrongly
    if (asked := reading.settings.member) is not None:
        return sheets[place_of(asked, [sheet.title for sheet in sheets], "member")]
    filled = [sheet for sheet in sheets if _has_cells(sheet)] or sheets[:1]
    filled = [sheet for sheet in filled if not _README.match(sheet.title)] or filled
    if len(filled) != 1:
        raise InvalidInput(
            f"the workbook has {len(filled)} sheets that may be the graph;"
            f" give `member=` with one of {listed(sheet.title for sheet in filled)}"
        )
    if len(sheets) > 1:
        reading.notes.append(f"sheet {filled[0].title!r:.60} read from the workbook")
    return filled[0]


def _has_cells(sheet: Any) -> bool:
    rows = itertools.islice(sheet.iter_rows(values_only=True), _FIRST_LOOK_ROWS)
    return any(cell is not None for row in rows for cell in row)


def _as_text(sheet: Any, reading: Reading) -> bytes:
    """With a line for each row, so that errors name the sheet's own rows."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    width = 0
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = [cell.strip() if isinstance(cell, str) else cell for cell in row]
        width = max(width, len(cells))  # a sheet leaves out a row's last cells if they are empty
        writer.writerow(cells + [None] * (width - len(cells)) if cells else [])
        limits.require_at_most(number, _MOST_ROWS, "rows in a sheet")
        limits.require_at_most(text.tell(), limits.MARKUP_BYTES, "bytes in a sheet")
        if number % _ROWS_PER_LOOK == 0:
            reading.oversight.proceed()
    return text.getvalue().encode()
