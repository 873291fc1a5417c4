"""The best known values of instances, from a mapping or from a CSV file."""

import csv
import itertools
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from planted.core.cells import as_number, is_missing, is_number
from planted.core.errors import InvalidInput
from planted.core.spec import Number
from planted.sources import read_path
from planted.specs.keywords import Targets
from planted.specs.results import InstanceInfo

_SUFFIX = re.compile(r"\.[a-z]\w*$")  # not the ".9" of C125.9, which is part of its name
# Titles of a column of targets, the surest first.
_TITLES = ("^target$", "target|best|bks|bkv", "opt|value|objective|cut|energy|clique|unsatisfied")
_GROUPED_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+")


def _folded(name: str) -> str:
    """Case is ignored, and so is the form of accents, which differs between file systems."""
    return unicodedata.normalize("NFC", name).casefold()


def _keys(instance: InstanceInfo) -> Iterator[str]:
    """What may stand for it, the most exact first: its id, and its name less any suffixes."""
    yield instance.id
    name = _folded(instance.name or "")
    while name:
        yield name
        name, removed = _SUFFIX.subn("", name)
        if not removed:
            return


def match_targets(
    targets: Mapping[str, Number], instances: Sequence[InstanceInfo]
) -> dict[str, Number]:
    """By id. A key that stands for no instance is refused, since it is most likely mistyped."""
    known = {key for instance in instances for key in _keys(instance)}
    if unknown := [key for key in targets if _folded(key) not in known]:
        raise InvalidInput(f"targets: no instance of this sweep is called {unknown[0]!r:.60}")
    by_key = {_folded(key): value for key, value in targets.items()}
    matched = {}
    for instance in instances:
        if keys := [key for key in _keys(instance) if key in by_key]:
            matched[instance.id] = by_key[keys[0]]
    return matched


def given_targets(targets: Targets | None, instances: Sequence[InstanceInfo]) -> dict[str, float]:
    """A mapping as it is, or the rows of a CSV file that are about these instances."""
    if targets is None or isinstance(targets, Mapping):
        return dict(targets or {})
    file = read_path(targets)
    try:
        return read_targets(file.data, instances)
    except (InvalidInput, csv.Error) as error:
        raise InvalidInput(f"targets: {file.name}: {error}") from None


def read_targets(data: bytes, instances: Sequence[InstanceInfo]) -> dict[str, float]:
    """The names are in the column that names the most instances. The values are in the only other
    column of numbers, or in the only one whose title says so, unless that may hold only flags."""
    known = {key for instance in instances for key in _keys(instance)}
    rows = _rows(data)
    counts = [sum(_folded(cell) in known for cell in cells) for cells in zip(*rows, strict=True)]
    if not any(counts):
        example = instances[0].name if instances else ""
        raise InvalidInput(f"no row names one of the instances, such as {example!r:.60}")
    names = counts.index(max(counts))
    listed = [row for row in rows if _folded(row[names]) in known]
    values = _value_column(rows, listed, names)
    targets: dict[str, float] = {}
    for row in listed:
        if not is_missing(row[values]) or row[values].startswith("#"):
            value = _value(row[names], row[values])
            if targets.setdefault(_folded(row[names]), value) != value:
                raise InvalidInput(f"{row[names]} has two different values")
    return targets


def _rows(data: bytes) -> list[list[str]]:
    """All of one length."""
    from planted.core.text import as_utf8  # which a client seldom needs, and is slow to load

    lines = as_utf8(data, None, []).decode().splitlines()
    lines = [line for line in lines if line.strip() and not line.startswith(("#", "sep="))]
    in_most = (mark for mark in "\t;,|" if 2 * sum(mark in line for line in lines) > len(lines))
    separator = next(in_most, " ")
    cells = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = [[cell.strip() for cell in row] for row in cells]
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows]


def _value_column(rows: list[list[str]], listed: list[list[str]], names: int) -> int:
    numeric = [
        column
        for column, cells in enumerate(zip(*listed, strict=True))
        if column != names and any(is_number(cell.replace("−", "-")) for cell in cells)
    ]
    # The header is the last row of words above the numbers. Titles may stand above it.
    words = itertools.takewhile(
        lambda row: row not in listed and not any(map(is_number, row)), rows
    )
    titles = [[""] * len(rows[0]), *(row for row in words if any(row))][-1]
    others = [column for column in range(len(titles)) if column != names]
    for pattern in _TITLES:
        titled = [column for column in others if re.search(pattern, titles[column].lower())]
        is_flag = len(numeric) > 1 and all(row[c] in ("0", "1") for row in listed for c in titled)
        if len(titled) == 1 and (pattern == _TITLES[0] or not is_flag):
            return titled[0]
        if titled:
            break
    if len(numeric) == 1:
        return numeric[0]
    found = f"{len(numeric)} columns of numbers"
    raise InvalidInput(f"it has {found}; title the column of best known values `target`")


def _value(name: str, cell: str) -> float:
    if _GROUPED_OR_DECIMAL.fullmatch(cell):
        raise InvalidInput(f"the comma in {cell}, for {name}, may group digits; leave it out")
    if not math.isfinite(value := as_number(cell)):
        raise InvalidInput(f"{cell!r:.60}, for {name}, is no number")
    return int(value) if value.is_integer() else value
