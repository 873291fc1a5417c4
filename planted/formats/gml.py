"""GML: nested lists of keys and values."""

import re
from html.entities import html5

import numpy as np

from planted.formats.contract import Edges, Reading
from planted.formats.markup.graph import Declared, edges_of, one_graph
from planted.formats.markup.tree import MALFORMED, ROOT, TOO_DEEP, UNCLOSED, Items, Tree, character
from planted.formats.scanner import Text, byte_at
from planted.kernels.arrays import Int32s, unsigned
from planted.kernels.compiler import helper, kernel

_OPENING = re.compile(
    rb'(?:\s*+(?:#[^\r\n]*+|(?!graph\b)[A-Za-z]\w*+\s++(?:"[^"]*+"|[\d.]++)))*+\s*+graph\s*+\['
)
_OPENING_BYTES = 1 << 16
_ENTITY = re.compile(r"&(?:#(\d{1,7})|#[xX]([\da-fA-F]{1,6})|(\w{1,40}));", re.ASCII)
_OPEN, _CLOSE, _QUOTE, _HASH, _SPACE, _FEED, _RETURN, _UNDERSCORE, _A, _Z = b'[]"# \n\r_az'
_LOWER_CASE = 0x20  # the bit that makes a letter so


def recognises(data: bytes) -> bool:
    return _OPENING.match(data, 0, _OPENING_BYTES) is not None


class _GmlTree(Tree):
    escape_marks = "&"

    def text(self, field: int) -> str:
        return _ENTITY.sub(_unescaped, self.raw_text(field))


def _unescaped(found: re.Match[str]) -> str:
    """What is no character's entity stays as it is."""
    decimal, hexadecimal, name = found.groups()
    if name:
        return html5.get(f"{name};", found[0])
    return character(int(decimal) if decimal else int(hexadecimal, 16)) or found[0]


def read(reading: Reading) -> Edges:
    tree = _GmlTree(reading, _scan, "GML")
    graph = one_graph(tree.named("graph", np.array([ROOT], np.int32)))

    def declared(kind: str, *structure: str) -> Declared:
        items = tree.named(kind, graph)
        attributes = tree.children(items)
        for key in structure:
            attributes.pop(key, None)
        return Declared(items, attributes, {})

    return edges_of(tree, declared("node", "id"), declared("edge", "id", "source", "target"))


@helper
def _past_blanks(text: Text, offset: int) -> int:
    """And past comments."""
    is_comment = False
    while offset < len(text):
        byte = text[unsigned(offset)]
        is_comment = byte == _HASH or (is_comment and byte != _FEED and byte != _RETURN)
        if byte > _SPACE and not is_comment:
            break
        offset += 1
    return offset


@helper
def _past_word(text: Text, offset: int) -> int:
    byte = byte_at(text, offset)
    while byte > _SPACE and byte != _OPEN and byte != _CLOSE and byte != _QUOTE:
        offset += 1
        byte = byte_at(text, offset)
    return offset


@kernel
def _scan(text: Text, items: Items, stack: Int32s) -> tuple[int, int]:
    """Each item is a key and then a word, a quoted string, or a list in brackets."""
    count = depth = 0
    offset = _past_blanks(text, 0)
    while offset < len(text) and count < len(items.parents):
        lead = text[offset]
        if lead == _CLOSE and depth:
            depth -= 1
            offset = _past_blanks(text, offset + 1)
            continue
        if not (_A <= lead | _LOWER_CASE <= _Z or lead == _UNDERSCORE):
            return MALFORMED, offset
        items.parents[count] = stack[depth - 1] if depth else ROOT
        items.name_starts[count] = offset
        items.name_ends[count] = offset = _past_word(text, offset)
        start = end = _past_blanks(text, offset)
        if byte_at(text, start) == _OPEN:
            if depth == len(stack):
                return TOO_DEEP, start
            stack[depth] = count
            depth += 1
            offset = start + 1
        elif byte_at(text, start) == _QUOTE:
            start = end = start + 1
            while end < len(text) and text[end] != _QUOTE:
                end += 1
            if end == len(text):
                return UNCLOSED, start
            offset = end + 1
        else:
            offset = end = _past_word(text, start)
            if end == start:
                return (UNCLOSED if end == len(text) else MALFORMED), start
        items.value_starts[count] = start
        items.value_ends[count] = end
        count += 1
        offset = _past_blanks(text, offset)
    if depth and count < len(items.parents):
        return UNCLOSED, items.name_starts[stack[depth - 1]]
    return count, 0
