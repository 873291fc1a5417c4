"""DIMACS text: graphs (`p edge`, and PACE's `p td`), and XOR systems through `cnf`."""

import re
from collections.abc import Iterator

import numpy as np

from planted.core.errors import InvalidInput
from planted.data.system import XorSystem
from planted.formats import cnf
from planted.formats.contract import Content, Edges, Reading, counted, pair_up, require_size
from planted.formats.energies import statements
from planted.formats.table import Table
from planted.formats.writing import edge_batches, numbered_lines
from planted.instance import Instance

GRAPH_KINDS = ("edge", "edges", "col", "clq")
_PACE_KINDS = ("td", "tw", "tww", "cep", "ds")  # whose edges are bare pairs
_OPENING = re.compile(
    rb"(?:\s*+[c#%][^\r\n]*+)*+\s*+"
    rb"(?:p[ \t]+[a-z]+[ \t]+\d+[ \t]+\d|(?:e[ \t]+\d+[ \t]+\d+\s+){2}|x ?(?:-?\d+[ \t]+){2,}0\s)"
)


def recognises(data: bytes) -> bool:
    return _OPENING.match(data) is not None


def read(reading: Reading) -> Content:
    table = Table(reading, comments=b"c#")
    while len(table) and table.row(0, 1)[0].startswith("%"):
        table = table.rows(1)
    if len(table) and table.row(0, 2) == ["p", "wcnf"]:
        raise table.error(table.firsts[0], "weighted clauses (WCNF, `p wcnf`) are not supported")
    kind, n, m = problem_line(table)
    if kind in _PACE_KINDS:
        require_size(n, m)
        return _read_pairs(table.rows(1), n, m)
    if kind in ("cnf", "xnf"):
        require_size(n, m)
        return cnf.read(table, n, m)
    if kind not in GRAPH_KINDS:
        raise table.error(table.firsts[0], f"`p {kind:.20}` files are not supported")
    require_size(n, m // 2)
    return _read_graph(table, n, m)


def problem_line(table: Table) -> tuple[str, int, int]:
    words = table.row(0) if len(table) else []
    if words[:1] != ["p"] or len(words) != 4:
        hint = " (`curl -d` strips line ends; use `--data-binary`)" if len(words) > 4 else ""
        field = table.firsts[0] if words else 0
        raise table.error(field, f"expected `p edge N M` or `p cnf N M` before all else{hint}")
    n, m = table.counts(0, skip=2)
    return words[1], n, m


def check_edge_count(reading: Reading, declared: int, listed: int) -> None:
    if declared == 2 * listed > 0:
        reading.notes.append("the header counts each edge twice")
    elif listed < declared:
        message = f"the file is cut short: it has {listed:,} of the {declared:,} edges declared"
        raise reading.error_at(len(reading.data.rstrip()), message)
    elif listed > declared:
        reading.notes.append(f"the header declares {declared:,} edges, and {listed:,} are listed")


def _read_pairs(table: Table, n: int, m: int) -> Edges:
    table.require(table.widths == 2, table.firsts, "expected `U V`")
    check_edge_count(table.reading, m, len(table))
    return Edges(n, pair_up(table.vertices(table.firsts, n), table.vertices(table.firsts + 1, n)))


def _read_graph(table: Table, n: int, m: int) -> Edges:
    firsts = table.firsts[1:]
    widths = table.widths[1:]
    starts = table.starts[firsts]
    marks = np.where(table.ends[firsts] - starts == 1, table.bytes[starts], 0)
    is_edge = marks == ord("e")
    is_vertex = marks == ord("n")
    table.require(is_edge | is_vertex, firsts, "expected `e U V`, and found {}")
    if is_vertex.any():
        table.reading.notes.append(f"{counted(int(is_vertex.sum()), 'vertex weight')} ignored")
        firsts = firsts[is_edge]
        widths = widths[is_edge]
    width = 4 if len(widths) and widths[0] == 4 else 3
    table.require(widths == width, firsts, f"expected `e U V{' WEIGHT' * (width == 4)}`")
    pairs = pair_up(table.vertices(firsts + 1, n), table.vertices(firsts + 2, n))
    check_edge_count(table.reading, m, len(pairs))
    return Edges(n, pairs, table.weights(firsts + 3) if width == 4 else None)


def write(instance: Instance) -> Iterator[bytes]:
    if isinstance(instance.data, XorSystem) and instance.definition.data == "equations":
        if not (np.abs(instance.data.weights) == 1).all():
            raise InvalidInput("format: dimacs holds no weights on equations; use json")
        yield from cnf.write(instance.data)
        return
    batches = edge_batches(instance, "dimacs")
    yield statements(instance, "c") + f"p edge {instance.n} {instance.m}\n".encode()
    for pairs, weights in batches:
        yield numbered_lines("e ", pairs, weights)
