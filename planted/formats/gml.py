"""GML: nested lists of keys and values. A vertex is named by its label where all are present and
distinct, and else by its id."""

import html
import re

from planted.formats.contract import Edges, Reading
from planted.formats.markup import Declarations, require_one_graph

_OPENING = re.compile(
    rb'(?:\s*+(?:#[^\r\n]*+|(?!graph\b)[A-Za-z]\w*+\s++(?:"[^"]*+"|[\d.]++)))*+\s*+graph\s*+\['
)
_ITEM = re.compile(
    rb'(?:\s|#[^\r\n]*+)*+(?:([A-Za-z_][\w.-]*+)\s*+(?:(\[)|"([^"]*+)"|([^\s\[\]"]++))|(\])|(.)|\Z)',
    re.DOTALL,
)
_ENTITY = re.compile(r"&#?\w+;")
_KEPT = frozenset({b"id", b"label", b"source", b"target", b"weight", b"value"})


def recognises(data: bytes) -> bool:
    return _OPENING.match(data, 0, 1 << 16) is not None


def read(reading: Reading) -> Edges:
    declared = Declarations(reading)
    graphs = 0
    labels: list[str | None] = []
    path: list[bytes] = []
    record: dict[bytes, str] = {}
    opened = 0
    for item in _ITEM.finditer(reading.data):
        key, opens, _, _, closes, stray = item.groups()
        if stray or (closes and not path):
            raise reading.error_at(item.end() - 1, "expected a key and its value")
        if opens:
            path.append(key)
            graphs += path == [b"graph"]
            if len(path) == 2:
                record = {}
                opened = item.end()
        elif closes:
            if path == [b"graph", b"node"]:
                declared.add_vertex(record.get(b"id"), opened)
                labels.append(record.get(b"label"))
            elif path == [b"graph", b"edge"]:
                ends = record.get(b"source"), record.get(b"target")
                declared.add_edge(ends, record.get(b"weight", record.get(b"value")), opened)
            path.pop()
        elif key in _KEPT and len(path) == 2:
            text = reading.text(*item.span(item.lastindex or 0))
            record[key] = _ENTITY.sub(lambda e: html.unescape(e[0]), text) if "&" in text else text
    if path:
        raise reading.error_at(len(reading.data), "the file is cut short: a [ is never closed")
    require_one_graph(graphs)
    names = [label for label in labels if label is not None]
    if len(set(names)) < len(labels):
        if names:
            reading.notes.append("labels are missing or repeated, so vertices are named by id")
        names = list(declared.numbers)
    return declared.edges(names)
