"""A nested document as arrays, so that a million elements make no Python object."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from planted.core import limits
from planted.core.errors import TooLarge
from planted.formats.contract import Reading
from planted.formats.fields import Fields
from planted.kernels.arrays import Int32s

ROOT = -1  # the parent of the outermost items
ABSENT = -1
TOO_DEEP, UNCLOSED, MALFORMED = -1, -2, -3  # what a scanner may return in place of a count
_SURROGATES = range(0xD800, 0xE000)
_MOST_ATTRIBUTES = 1000  # of the vertices, or of the edges; each is looked at in Python


class Items(NamedTuple):
    """In the document's order: lists and their keys, or elements and their attributes."""

    parents: Int32s
    name_starts: Int32s
    name_ends: Int32s
    value_starts: Int32s
    value_ends: Int32s


class Values(NamedTuple):
    """One attribute: the places of those who have it, and each one's item."""

    owners: Int32s
    items: Int32s


Scanner = Callable[[Any, Items, Int32s], tuple[int, int]]


class Tree(Fields):
    """Field i is the value of item i."""

    def __init__(self, reading: Reading, scan: Scanner, language: str) -> None:
        """`scan(text, items, stack)` returns the number of items, or a fault and its offset."""
        # An item takes two bytes at least, and room that is never written to costs no memory.
        room = min(len(reading.data) // 2 + 1, limits.FIELDS)
        items = Items(*np.empty((len(Items._fields), room), np.int32))
        stack = np.empty(limits.MARKUP_DEPTH, np.int32)
        count, offset = scan(np.frombuffer(reading.data, np.uint8), items, stack)
        if count == room:
            raise TooLarge(f"a file may have {limits.FIELDS:,} elements and attributes")
        if count < 0:
            causes = {
                TOO_DEEP: f"this is nested more than {limits.MARKUP_DEPTH} deep",
                UNCLOSED: "something here is never closed, so the file may be cut short",
                MALFORMED: "a tag, key or value here is out of place or incomplete",
            }
            raise reading.error_at(offset, f"bad {language}: {causes[count]}")
        super().__init__(reading, items.value_starts[:count], items.value_ends[:count])
        self.parents = items.parents[:count]
        names = Fields(reading, items.name_starts[:count], items.name_ends[:count])
        self._codes, self._names = names.distinct(np.arange(count, dtype=np.int32))

    def named(self, name: str, within: Int32s | None = None) -> Int32s:
        """The items of this name: all of them, or the children of these items."""
        if name not in self._names:
            return np.empty(0, np.int32)
        items = np.flatnonzero(self._codes == self._names.index(name)).astype(np.int32)
        return items if within is None else items[self.places(within, self.parents[items]) >= 0]

    def places(self, among: Int32s, items: Int32s) -> Int32s:
        """Where each item stands among some others, or ABSENT. ROOT may be one of them."""
        place_of = np.full(len(self.parents) + 1, ABSENT, np.int32)
        place_of[among] = np.arange(len(among), dtype=np.int32)
        return place_of[items]

    def child(self, name: str, parents: Int32s) -> Int32s:
        """Each parent's last child of this name, or ABSENT."""
        items = self.named(name)
        places = self.places(parents, self.parents[items])
        children = np.full(len(parents), ABSENT, np.int32)
        children[places[places >= 0]] = items[places >= 0]
        return children

    def child_texts(self, name: str, parents: Int32s) -> list[str | None]:
        return [
            None if item < 0 else self.text(item) for item in self.child(name, parents).tolist()
        ]

    def children(self, parents: Int32s) -> dict[str, Values]:
        """All their children, by name."""
        places = self.places(parents, self.parents)
        items = np.flatnonzero(places >= 0).astype(np.int32)
        return grouped(self._codes[items], self._names, Values(places[items], items))


def character(code: int) -> str | None:
    """That a numbered entity stands for, if there is one."""
    return chr(code) if 0 < code <= sys.maxunicode and code not in _SURROGATES else None


def grouped(codes: Int32s, names: list[str], values: Values) -> dict[str, Values]:
    """The values of each name that occurs, where value i has the name `names[codes[i]]`."""
    counts = np.bincount(codes)
    used = np.flatnonzero(counts)
    limits.require_at_most(len(used), _MOST_ATTRIBUTES, "different attributes")
    ranks = (np.cumsum(counts > 0) - 1).astype(np.int16)  # which sort in linear time
    groups = np.split(np.argsort(ranks[codes], kind="stable"), np.cumsum(counts[used])[:-1])
    return {
        names[code]: Values(values.owners[group], values.items[group])
        for code, group in zip(used.tolist(), groups, strict=False)
    }
