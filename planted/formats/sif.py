"""Cytoscape's simple interaction format: a source, a relation, and any number of targets.

A row of one name is a vertex alone. If the file has tabs, only they split it. Relations that are
all numbers, as in signed networks, are the weights.
"""

import re

import numpy as np

from planted.core.cells import is_number
from planted.core.errors import InvalidInput
from planted.formats import scanner
from planted.formats.contract import Edges, Reading, pair_up, require_size
from planted.formats.names import number_names
from planted.formats.table import Table

_HEADER_RELATION = re.compile(r"(interaction|relation(ship)?)?[ _]?(type)?", re.IGNORECASE)


def read(reading: Reading) -> Edges:
    separator = ord("\t") if b"\t" in reading.data else scanner.WHITESPACE
    table = Table(reading, comments=b"#", separator=separator, has_quotes=True)
    top = table.row(0, 4) if len(table) else []
    has_header = len(top) == 3 and len(table) > 1 and _HEADER_RELATION.fullmatch(top[1])
    if has_header and any(table.row(row, 2)[1:] == top[1:2] for row in (1, len(table) - 1)):
        has_header = False  # a relation may itself be called `interaction`
    if has_header if reading.settings.header is None else reading.settings.header:
        table = table.rows(1)
        reading.notes.append("header row skipped")
    if not len(table):
        raise InvalidInput("the file lists no vertices")
    widths = table.filled_widths()
    table.require(widths != 2, table.firsts, "expected a source, a relation and a target")
    counts = np.maximum(widths - 2, 0)
    require_size(0, int(counts.sum()))
    rows, targets = table.cells_after(2, counts)
    named = np.concatenate([table.firsts, targets])
    table.require(table.ends[named] > table.starts[named], named, "a name is missing")
    table.refuse_spreadsheet_errors(named)
    vertices, names = number_names(table, named, literal=True)
    pairs = pair_up(vertices[rows], vertices[len(table) :])
    relations = table.firsts[rows] + 1
    _, kinds = table.distinct(relations)
    if kinds and all(map(is_number, kinds)):
        reading.notes.append("relations read as weights")
        return Edges(len(names), pairs, table.weights(relations), names)
    if len(kinds) > 1:
        reading.notes.append(f"{len(kinds):,} kinds of relation are all read as edges")
    return Edges(len(names), pairs, None, names)
