"""Our own JSON, which holds any instance: `n`, `labels`, `edges` or `equations`, and `weights`."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

import msgspec
import numpy as np

from planted.core import limits
from planted.core.errors import InvalidInput
from planted.data.quadratic import Quadratic
from planted.data.system import XorSystem
from planted.formats.contract import Content, Edges, Equations, Reading, require_size
from planted.formats.table import Table
from planted.formats.writing import BATCH, edge_batches, lines, numbers
from planted.instance import Instance
from planted.kernels.arrays import Doubles, Int32s
from planted.problems import PROBLEMS
from planted.sources import Arrays

_OPENING = re.compile(rb'\s*(\{\s*["}]|\[\s*[\[{\]])')
_KEYS = {"version", "problem", "n", "labels", "edges", "equations", "weights", "offset", "sense"}
_WHITESPACE = b" \t\n\r"
_NUMERALS = b"0123456789+-.eE,"
_ONE_LINE = bytes.maketrans(b",\n\r", b"   ")


def recognises(data: bytes) -> bool:
    return _OPENING.match(data) is not None


def read(reading: Reading) -> Content:
    """msgspec checks the whole document, but makes objects only of its small parts. The arrays of
    numbers are read as tables."""
    document = decode(reading, reading.data, dict[str, msgspec.Raw], "")
    if "n" not in document or document.keys() - _KEYS:
        raise InvalidInput(f"this JSON is not supported: ours is an object of {sorted(_KEYS)}")

    def part(key: str, kind: Any) -> Any:
        raw = document.get(key, b"null")
        limits.require_at_most(len(raw), limits.MARKUP_BYTES, f"bytes in {key}")
        return decode(reading, raw, kind, key)

    if part("version", float | None) not in (1, None):
        raise InvalidInput("version: this release reads version 1")
    if ("edges" in document) == ("equations" in document):
        raise InvalidInput("give either `edges` or `equations`")
    if (problem := part("problem", str | None)) not in (reading.settings.problem, None):
        reading.notes.append(f"saved as {problem:.20}, and read as {reading.settings.problem}")
    if (n := part("n", int)) < 0:
        raise InvalidInput("n must be a count")
    require_size(n, 0)
    if (labels := part("labels", list[str] | None)) is not None:
        _check_labels(labels, n)
    key = "edges" if "edges" in document else "equations"
    starts, variables = _rows(reading, key, document[key], n)
    weights = _weights(reading, document.get("weights", b"null"), len(starts) - 1)
    if key == "edges":
        edges = Edges(n, variables.reshape(-1, 2), weights, labels)
        if problem in PROBLEMS and PROBLEMS[problem].data == "terms":
            edges = replace(edges, is_binary=PROBLEMS[problem].answer == "bits")
        sense = part("sense", Literal["min", "max"] | None)
        return replace(edges, offset=part("offset", float | None) or 0.0, sense=sense)
    if weights is None:
        raise InvalidInput("weights: each equation needs one, whose sign is its right-hand side")
    return Equations(XorSystem(n, starts, variables, weights), labels)


def decode(reading: Reading, text: bytes | msgspec.Raw, kind: Any, key: str) -> Any:
    try:
        return msgspec.json.decode(text, type=kind)
    except msgspec.ValidationError as error:
        raise InvalidInput(f"{key or 'this JSON is not supported'}: {error}") from None
    except msgspec.DecodeError as error:
        place = re.search(r"\(byte (\d+)\)", str(error))
        offset = int(place[1]) if place else len(reading.data)
        raise reading.error_at(offset, f"bad JSON: {error}") from None
    except RecursionError:
        raise InvalidInput("bad JSON: it is nested too deeply") from None


def _rows(reading: Reading, key: str, raw: msgspec.Raw, n: int) -> tuple[Int32s, Int32s]:
    """A list of lists of vertices, as the start of each and all their members."""
    text = bytes(raw).translate(None, _WHITESPACE)
    if text != b"[]" and not (text.startswith(b"[[") and text.endswith(b"]]")):
        raise InvalidInput(f"{key}: expected a list of lists")
    body = b"" if text == b"[]" else text[2:-2].replace(b"],[", b"\n") + b"\n"
    table = Table(
        replace(reading, data=body), comments=b"", separator=ord(","), keeps_blank_rows=True
    )
    require_size(n, len(table))
    numbers = table.whole_or_not(np.arange(len(table.starts), dtype=np.int32))
    starts = np.append(table.firsts, np.int32(len(numbers)))
    misfits = (
        np.searchsorted(starts, np.flatnonzero((numbers < 1) | (numbers > n))[:1], "right") - 1
    )
    if key == "edges":
        misfits = np.append(misfits, np.flatnonzero(table.widths != 2)[:1])
    if len(misfits):
        row = f"[{', '.join(table.row(misfits.min()))}]"
        raise InvalidInput(f"{key}[{misfits.min()}]: {row:.60} does not fit vertices 1 to {n}")
    return starts, (numbers - 1).astype(np.int32)


def _weights(reading: Reading, raw: bytes | msgspec.Raw, count: int) -> Doubles | None:
    text = bytes(raw)
    if text == b"null":
        return None
    message = f"weights: expected {count} numbers within ±{limits.WEIGHT:g}"
    if not text.startswith(b"[") or text[1:-1].translate(None, _WHITESPACE + _NUMERALS):
        raise InvalidInput(message)
    table = Table(replace(reading, data=text[1:-1].translate(_ONE_LINE)), comments=b"")
    try:
        weights = table.weights(np.arange(len(table.starts), dtype=np.int32), are_all_numbers=True)
    except InvalidInput:
        raise InvalidInput(message) from None
    if len(weights) != count:
        raise InvalidInput(message)
    return weights


def from_arrays(arrays: Arrays) -> Content:
    labels, rows, weights, is_system, _, offset = arrays
    n = len(labels)
    require_size(n, len(rows))
    _check_labels(labels, n)
    if weights is not None and not (np.abs(weights) <= limits.WEIGHT).all():
        raise InvalidInput(f"weights: expected {len(rows)} numbers within ±{limits.WEIGHT:g}")
    if is_system and weights is not None:
        return Equations(XorSystem.from_rows(n, rows, weights), labels)
    return Edges(n, rows, weights, labels, offset=offset)


def _check_labels(labels: list[str], n: int) -> None:
    if not len(labels) == len(set(labels)) == n:
        raise InvalidInput(f"labels: expected {n} distinct names")
    if re.search("[\0\ud800-\udfff]", "".join(labels)):
        raise InvalidInput("labels: a name holds a null or half of a surrogate pair")


def _array(key: str, batches: Iterator[bytes]) -> Iterator[bytes]:
    """Each batch is a run of items, every one led by a comma."""
    yield f',\n"{key}": ['.encode()
    for place, batch in enumerate(filter(None, batches)):
        yield batch if place else batch[1:]
    yield b"]"


def _equations(system: XorSystem, first: int) -> bytes:
    starts = system.starts[first : first + BATCH + 1]
    template = "".join(f",[{('%d,' * arity)[:-1]}]" for arity in np.diff(starts).tolist())
    return (template % tuple((system.variables[starts[0] : starts[-1]] + 1).tolist())).encode()


def write(instance: Instance) -> Iterator[bytes]:
    data = instance.data
    yield f'{{"version": 1, "problem": "{instance.problem}", "n": {instance.n}'.encode()
    if isinstance(data, Quadratic):
        sense = "max" if data.sense > 0 else "min"
        yield f', "offset": {data.offset!r}, "sense": "{sense}"'.encode()
    if instance.labels is not None:
        yield f',\n"labels": {json.dumps(instance.labels)}'.encode()
    if isinstance(data, XorSystem) and instance.definition.data == "equations":
        firsts = range(0, data.m, BATCH)
        yield from _array("equations", (_equations(data, first) for first in firsts))
        weights = (data.weights[first : first + BATCH] for first in firsts)
    else:
        ends = ((pairs.T + 1).tolist() for pairs, _ in edge_batches(instance, "json"))
        yield from _array("edges", (lines(",[%d,%d]", *columns) for columns in ends))
        weights = (each for _, each in edge_batches(instance, "json") if each is not None)
    if isinstance(data, XorSystem):
        yield from _array("weights", (lines(",%s", numbers(batch)) for batch in weights))
    yield b"}\n"
