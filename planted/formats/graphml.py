"""GraphML. No entity is ever declared and no DOCTYPE is fetched."""

import re
from xml.parsers import expat

from planted.core.errors import InvalidInput
from planted.formats.contract import Edges, Reading
from planted.formats.markup import Declarations, require_one_graph

_OPENING = re.compile(rb"\s*<.*?(?<=[<:])graphml[\s>]|\s*<graphml[\s>]", re.DOTALL)
_UNDECLARED_ENTITY = re.compile(
    rb"<!--.*?-->|<!\[CDATA\[.*?\]\]>|&(?!#|(?:lt|gt|amp|quot|apos);)", re.DOTALL
)


def recognises(data: bytes) -> bool:
    return _OPENING.match(data, 0, 1 << 16) is not None


class _Handler:
    def __init__(self, reading: Reading, parser: expat.XMLParserType) -> None:
        self._reading = reading
        self._parser = parser
        self.declared = Declarations(reading)
        self.graphs = 0
        self.default_weight: str | None = None
        self._weight_keys: set[str | None] = set()
        self._path: list[tuple[str, dict[str, str]]] = []
        self._text: list[str] = []
        self._weight: str | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        offset = self._parser.CurrentByteIndex
        parent = self._path[-1][0] if self._path else None
        self._path.append((tag, attributes))
        self._text.clear()
        if tag == "graph":
            self.graphs += parent == "graphml"
        elif tag == "key" and attributes.get("for", "all") in ("edge", "all"):
            if attributes.get("attr.name", attributes.get("id", "")).lower() == "weight":
                self._weight_keys.add(attributes.get("id"))
        elif parent == "graph" and tag == "node":
            self.declared.add_vertex(attributes.get("id"), offset)
        elif parent == "graph" and tag == "hyperedge":
            raise self._reading.error_at(offset, "hyperedges are not supported")

    def characters(self, text: str) -> None:
        self._text.append(text)

    def end(self, _: str) -> None:
        tag, attributes = self._path.pop()
        parent, parent_attributes = self._path[-1] if self._path else ("", {})
        if tag == "data" and parent == "edge" and attributes.get("key") in self._weight_keys:
            self._weight = "".join(self._text)
        elif tag == "default" and parent_attributes.get("id") in self._weight_keys:
            self.default_weight = "".join(self._text)
        elif tag == "edge" and parent == "graph":
            ends = attributes.get("source"), attributes.get("target")
            self.declared.add_edge(ends, self._weight, self._parser.CurrentByteIndex)
            self._weight = None

    def refuse_entity(self, *_: object) -> None:
        raise self._reading.error_at(self._parser.CurrentByteIndex, "XML entities are not allowed")


def read(reading: Reading) -> Edges:
    parser = expat.ParserCreate()
    handler = _Handler(reading, parser)
    parser.StartElementHandler = handler.start
    parser.EndElementHandler = handler.end
    parser.CharacterDataHandler = handler.characters
    parser.EntityDeclHandler = parser.SkippedEntityHandler = handler.refuse_entity
    try:
        parser.Parse(reading.data, True)
    except expat.ExpatError as error:
        raise InvalidInput(
            f"line {error.lineno}: bad XML: {expat.ErrorString(error.code)}"
        ) from None
    except InvalidInput:
        raise
    except (LookupError, ValueError) as error:
        raise InvalidInput(f"line 1: {error}; save the file as UTF-8") from None
    # Under a DOCTYPE, expat drops an unknown entity from an attribute without a word.
    if b"<!DOCTYPE" in reading.data:
        for found in _UNDECLARED_ENTITY.finditer(reading.data):
            if found[0] == b"&":
                raise reading.error_at(found.start(), "XML entities are not allowed")
    require_one_graph(handler.graphs)
    return handler.declared.edges(list(handler.declared.numbers), handler.default_weight)
