"""XML as a `Tree`.

Tags must nest and close, and attributes must be quoted. The only entities are XML's own five, and a
DOCTYPE is passed over, never fetched. expat would check more, but takes longer than all the rest of
reading a graph, and far longer once it calls Python for each element.
"""

import html
import re
from collections.abc import Mapping

import numpy as np

from planted.formats.contract import Reading
from planted.formats.markup.tree import (
    MALFORMED,
    ROOT,
    TOO_DEEP,
    UNCLOSED,
    Items,
    Tree,
    Values,
    character,
    grouped,
)
from planted.formats.scanner import Text, byte_at
from planted.kernels.arrays import Int32s, unsigned
from planted.kernels.compiler import helper, kernel

_LESS, _GREATER, _SLASH, _BANG, _QUERY, _DASH, _COLON, _EQUALS = b"<>/!?-:="
_OPEN_BRACKET, _CLOSE_BRACKET, _QUOTE, _APOSTROPHE, _SPACE = b"[]\"' "
_OPENING_BYTES = 1 << 16
# An aside that is never closed runs to the end, so that it is passed only once.
_ASIDE = r"<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)"
_OWN_ENTITY = r"(?:lt|gt|amp|quot|apos|#0*+\d{1,7}|#x0*+[\da-fA-F]{1,6});"
_ESCAPE = re.compile(rf"{_ASIDE}|&{_OWN_ENTITY}", re.DOTALL | re.ASCII)
_FOREIGN_ENTITY = re.compile(rf"{_ASIDE}|(&(?!{_OWN_ENTITY})|<!ENTITY)".encode(), re.DOTALL)


def has_root(data: bytes, name: bytes) -> bool:
    """Whether the document's outermost element has this name."""
    prolog = rb"(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*+)?>)*+"
    opening = re.compile(prolog + rb"<(?:\w++:)?%s[\s>/]" % name, re.DOTALL)
    return opening.match(data, 0, _OPENING_BYTES) is not None


class XmlTree(Tree):
    """An element's attributes are its children too. Its value is its leading text."""

    escape_marks = "&<\t\n\r"

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading, _scan, "XML")
        if len(roots := np.flatnonzero(self.parents == ROOT)) > 1:
            raise self.error(int(roots[1]), "bad XML: there is more after the document's end")
        if b"&" in reading.data or b"<!ENTITY" in reading.data[: self.starts[:1].sum()]:
            for found in _FOREIGN_ENTITY.finditer(reading.data):
                if found[2]:
                    message = "XML entities are not allowed; write a bare & as &amp;"
                    raise reading.error_at(found.start(), message)

    def text(self, field: int) -> str:
        text = self.raw_text(field).replace("\r\n", "\n").replace("\r", "\n")
        end = int(self.ends[field])
        if self.reading.data[end : end + 1] in (b'"', b"'"):  # an attribute's line ends are spaces
            text = text.replace("\n", " ").replace("\t", " ")
        return _ESCAPE.sub(_unescaped, text)

    def keyed(
        self, owners: Int32s, keys: Int32s, values: Int32s, titles: Mapping[str | None, str]
    ) -> dict[str, Values]:
        """Values that refer to their attribute by a key, grouped by that attribute's title."""
        is_whole = (owners >= 0) & (keys >= 0) & (values >= 0)
        codes, names = self.distinct(keys[is_whole])
        number_of: dict[str, int] = {}
        numbers = [number_of.setdefault(titles.get(key, key), len(number_of)) for key in names]
        found = Values(owners[is_whole], values[is_whole])
        return grouped(np.array(numbers, np.int32)[codes], list(number_of), found)


def _unescaped(found: re.Match[str]) -> str:
    text = found[0]
    if text.startswith("&#"):
        digits = text[2:-1].removeprefix("x").lstrip("0") or "0"
        return character(int(digits, 16 if text[2] == "x" else 10)) or text
    return html.unescape(text) if text.startswith("&") else found[1] or ""


@helper
def _past(text: Text, offset: int, mark: int, repeats: int) -> int:
    """The offset after the next > that follows so many of this mark, or after the end."""
    seen = 0
    while offset < len(text) and not (text[offset] == _GREATER and seen >= repeats):
        seen = seen + 1 if text[offset] == mark else 0
        offset += 1
    return offset + 1


@helper
def _past_aside(text: Text, offset: int) -> int:
    """From the < of a comment, instruction, CDATA section or declaration, to after it."""
    if byte_at(text, offset + 1) == _QUERY:
        return _past(text, offset + 2, _QUERY, 1)
    if byte_at(text, offset + 2) == _DASH:
        return _past(text, offset + 4, _DASH, 2)
    if byte_at(text, offset + 2) == _OPEN_BRACKET:
        return _past(text, offset + 3, _CLOSE_BRACKET, 2)
    # A DOCTYPE's own declarations are then met one by one.
    quote = 0
    while offset < len(text) and (
        quote or (text[offset] != _GREATER and text[offset] != _OPEN_BRACKET)
    ):
        if text[offset] == quote:
            quote = 0
        elif not quote and (text[offset] == _QUOTE or text[offset] == _APOSTROPHE):
            quote = int(text[offset])
        offset += 1
    return offset + 1


@helper
def _read_name(text: Text, offset: int, items: Items, item: int, drops_prefix: bool) -> int:
    start = offset
    byte = byte_at(text, offset)
    while byte > _SPACE and byte != _EQUALS and byte != _SLASH and byte != _GREATER:
        offset += 1
        if byte == _COLON and drops_prefix:
            start = offset
        byte = byte_at(text, offset)
    items.name_starts[item] = start
    items.name_ends[item] = offset
    return offset


@helper
def _close_text(text: Text, items: Items, item: int, end: int) -> None:
    """End an element's text here, without the white space around it."""
    start = items.value_starts[item]
    while start < end and text[start] <= _SPACE:
        start += 1
    while end > start and text[end - 1] <= _SPACE:
        end -= 1
    items.value_starts[item] = start
    items.value_ends[item] = end


@helper
def _past_spaces(text: Text, offset: int) -> int:
    while offset < len(text) and text[unsigned(offset)] <= _SPACE:
        offset += 1
    return offset


@helper
def _read_attribute(text: Text, offset: int, items: Items, item: int) -> int:
    """`name = "value"`. Returns the offset after it, or MALFORMED."""
    offset = _past_spaces(text, _read_name(text, offset, items, item, False))
    if byte_at(text, offset) != _EQUALS:
        return MALFORMED
    offset = _past_spaces(text, offset + 1)
    quote = byte_at(text, offset)
    if quote != _QUOTE and quote != _APOSTROPHE:
        return MALFORMED
    items.value_starts[item] = offset = offset + 1
    while (
        offset < len(text) and text[unsigned(offset)] != quote and text[unsigned(offset)] != _LESS
    ):
        offset += 1
    items.value_ends[item] = offset
    return offset + 1 if byte_at(text, offset) == quote else MALFORMED


@helper
def _are_named_alike(text: Text, items: Items, first: int, second: int) -> bool:
    start = items.name_starts[first]
    other_start = items.name_starts[second]
    length = items.name_ends[first] - start
    is_alike = length == items.name_ends[second] - other_start
    for step in range(length if is_alike else 0):
        is_alike &= text[unsigned(start + step)] == text[unsigned(other_start + step)]
    return bool(is_alike)


@kernel
def _scan(text: Text, items: Items, stack: Int32s) -> tuple[int, int]:
    """Cut XML into items. `stack` holds the elements that are open."""
    room = len(items.parents)
    count = depth = offset = 0
    in_text = ROOT  # the element whose text is being passed
    while offset < len(text) and count < room:
        if text[unsigned(offset)] != _LESS:
            offset += 1
            continue
        tag = offset
        following = byte_at(text, tag + 1)
        if following == _BANG or following == _QUERY:
            offset = _past_aside(text, tag)
            continue
        if in_text != ROOT:
            _close_text(text, items, in_text, tag)
            in_text = ROOT
        if following == _SLASH:  # an end tag, whose name is read into the next free item
            offset = _past_spaces(text, _read_name(text, tag + 2, items, count, True))
            if offset >= len(text):
                return UNCLOSED, tag
            depth -= 1
            if (
                depth < 0
                or text[offset] != _GREATER
                or not _are_named_alike(text, items, stack[depth], count)
            ):
                return MALFORMED, tag
            continue
        if depth == len(stack):
            return TOO_DEEP, tag
        element = count
        count += 1
        items.parents[element] = stack[depth - 1] if depth else ROOT
        offset = _past_spaces(text, _read_name(text, tag + 1, items, element, True))
        while (
            byte_at(text, offset) != _GREATER and byte_at(text, offset) != _SLASH and count < room
        ):
            items.parents[count] = element
            offset = _read_attribute(text, offset, items, count)
            if offset == MALFORMED:
                return MALFORMED, tag
            offset = _past_spaces(text, offset)
            count += 1
        is_empty = byte_at(text, offset) == _SLASH
        offset += is_empty
        if byte_at(text, offset) != _GREATER and count < room:
            return MALFORMED, tag
        items.value_starts[element] = items.value_ends[element] = offset + 1
        if not is_empty:
            stack[depth] = in_text = element
            depth += 1
    if depth and count < room:
        return UNCLOSED, items.name_starts[stack[depth - 1]]
    return count, 0
