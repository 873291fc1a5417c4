"""Our own JSON, which holds any instance: `n`, `labels`, `edges` or `equations`, and `weights`."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from planted.core import limits
from planted.core.errors import InvalidInput
from planted.data.system import XorSystem
from planted.formats.contract import (
    Content,
    Edges,
    Equations,
    Reading,
    edge_batches,
    lines,
    numbers,
    require_size,
)
from planted.instance import Instance
from planted.sources import Arrays

_OPENING = re.compile(rb'\s*(\{\s*["}]|\[\s*[\[{\]])')
_KEYS = {"version", "problem", "n", "labels", "edges", "equations", "weights"}
_BATCH = 1 << 15


def recognises(data: bytes) -> bool:
    return _OPENING.match(data) is not None


def _whole(text: str) -> float:
    # Being Python, this also lets other threads run during a long parse.
    return int(text) if len(text) < 18 else float(text)


def read(reading: Reading) -> Content:
    limits.require_at_most(len(reading.data), limits.MARKUP_BYTES, "bytes for this format")
    try:
        document = json.loads(reading.text(), parse_int=_whole)
    except json.JSONDecodeError as error:
        raise InvalidInput(f"line {error.lineno}: bad JSON: {error.msg}") from None
    except RecursionError:
        raise InvalidInput("bad JSON: it is nested too deeply") from None
    if not isinstance(document, dict) or "n" not in document or document.keys() - _KEYS:
        raise InvalidInput(f"this JSON is not supported: ours is an object of {sorted(_KEYS)}")
    if document.get("version", 1) != 1:
        raise InvalidInput("version: this release reads version 1")
    if ("edges" in document) == ("equations" in document):
        raise InvalidInput("give either `edges` or `equations`")
    problem = reading.settings.problem
    if document.get("problem", problem) != problem:
        reading.notes.append(f"saved as {document['problem']!s:.20}, and read as {problem}")
    key = "edges" if "edges" in document else "equations"
    n = document["n"]
    rows = _list_of(document, key, list)
    if type(n) is not int or n < 0 or rows is None:
        raise InvalidInput(f"n must be a count, and {key} a list")
    require_size(n, len(rows))
    labels = _list_of(document, "labels", str)
    weights = _list_of(document, "weights", int, float)
    if labels is not None:
        _check_labels(labels, n)
    if weights is None and key == "equations":
        raise InvalidInput("weights: each equation needs one, whose sign is its right-hand side")
    if weights is not None:
        if len(weights) != len(rows) or not all(abs(w) <= limits.WEIGHT for w in weights):
            raise InvalidInput(f"weights: expected {len(rows)} numbers within ±{limits.WEIGHT:g}")
    for place, row in enumerate(rows):
        if (key == "edges" and len(row) != 2) or not all(
            type(v) is int and 0 < v <= n for v in row
        ):
            raise InvalidInput(f"{key}[{place}]: {row!r:.60} does not fit vertices 1 to {n}")
    variables = np.fromiter(itertools.chain.from_iterable(rows), np.int32) - np.int32(1)
    values = None if weights is None else np.array(weights, float)
    if key == "edges" or values is None:
        return Edges(n, variables.reshape(-1, 2), values, labels)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return Equations(XorSystem(n, starts, variables, values), labels)


def from_arrays(arrays: Arrays) -> Content:
    labels, rows, weights, is_system = arrays
    n = len(labels)
    require_size(n, len(rows))
    _check_labels(labels, n)
    if not (np.abs(weights) <= limits.WEIGHT).all():
        raise InvalidInput(f"weights: expected {len(rows)} numbers within ±{limits.WEIGHT:g}")
    if is_system:
        return Equations(XorSystem.from_rows(n, rows, weights), labels)
    return Edges(n, rows, weights, labels)


def _check_labels(labels: list[str], n: int) -> None:
    if not len(labels) == len(set(labels)) == n:
        raise InvalidInput(f"labels: expected {n} distinct names")
    if re.search("[\0\ud800-\udfff]", "".join(labels)):
        raise InvalidInput("labels: a name holds a null or half of a surrogate pair")


def _list_of(document: dict[str, Any], key: str, *kinds: type) -> list[Any] | None:
    items = document.get(key)
    if items is not None and not (type(items) is list and all(type(i) in kinds for i in items)):
        raise InvalidInput(f"{key}: expected a list of {' or '.join(k.__name__ for k in kinds)}")
    return items


def _array(key: str, batches: Iterator[bytes]) -> Iterator[bytes]:
    """Each batch is a run of items, every one led by a comma."""
    yield f',\n"{key}": ['.encode()
    for place, batch in enumerate(filter(None, batches)):
        yield batch if place else batch[1:]
    yield b"]"


def _equations(system: XorSystem, first: int) -> bytes:
    starts = system.starts[first : first + _BATCH + 1]
    template = "".join(f",[{('%d,' * arity)[:-1]}]" for arity in np.diff(starts).tolist())
    return (template % tuple((system.variables[starts[0] : starts[-1]] + 1).tolist())).encode()


def write(instance: Instance) -> Iterator[bytes]:
    data = instance.data
    yield f'{{"version": 1, "problem": "{instance.problem}", "n": {instance.n}'.encode()
    if instance.labels is not None:
        yield f',\n"labels": {json.dumps(instance.labels)}'.encode()
    if isinstance(data, XorSystem) and instance.definition.data == "equations":
        firsts = range(0, data.m, _BATCH)
        yield from _array("equations", (_equations(data, first) for first in firsts))
        weights = (data.weights[first : first + _BATCH] for first in firsts)
    else:
        ends = ((pairs.T + 1).tolist() for pairs, _ in edge_batches(instance, "json"))
        yield from _array("edges", (lines(",[%d,%d]", *columns) for columns in ends))
        weights = (each for _, each in edge_batches(instance, "json") if each is not None)
    if isinstance(data, XorSystem):
        yield from _array("weights", (lines(",%s", numbers(batch)) for batch in weights))
    yield b"}\n"
