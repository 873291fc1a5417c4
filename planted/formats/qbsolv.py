"""qbsolv's QUBOs: `p qubo TOPOLOGY NODES DIAGONALS COUPLERS`, then a term `I J WEIGHT` in each row.

Variables are numbered from 0, and keep those numbers as their names.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from planted.core.errors import InvalidInput
from planted.data.quadratic import Quadratic
from planted.data.system import XorSystem
from planted.formats.contract import Edges, Reading, pair_up, require_size
from planted.formats.energies import statements
from planted.formats.table import Table
from planted.formats.writing import edge_batches, numbered_lines
from planted.instance import Instance

_OPENING = re.compile(rb"(?:\s*+c[^\r\n]*+)*+\s*+p[ \t]+qubo[ \t]")


def recognises(data: bytes) -> bool:
    return _OPENING.match(data) is not None


def read(reading: Reading) -> Edges:
    table = Table(reading, comments=b"c")
    if not recognises(reading.data) or table.widths[0] != 6:
        raise table.error(0, "expected `p qubo 0 NODES DIAGONALS COUPLERS` before all else")
    n, diagonals, couplers = table.counts(0, skip=3)
    require_size(n, diagonals + couplers)
    firsts = table.firsts[1:]
    table.require(table.widths[1:] == 3, firsts, "expected `I J WEIGHT`")
    if len(firsts) != diagonals + couplers:
        cause = "is cut short" if len(firsts) < diagonals + couplers else "runs on"
        declared = f"{diagonals + couplers:,} terms"
        raise table.error(0, f"the file {cause}: it declares {declared}, and has {len(firsts):,}")
    ends = [table.whole(firsts + column) for column in (0, 1)]
    for column, numbers in enumerate(ends):
        table.require(
            (numbers >= 0) & (numbers < n), firsts + column, f"{{}} is not from 0 to {n - 1}"
        )
    names = list(map(str, range(n)))
    return Edges(n, pair_up(*ends), table.weights(firsts + 2), names, is_binary=True)


def write(instance: Instance) -> Iterator[bytes]:
    """Each variable and each pair once, as qbsolv needs. A spin s is written as x = (1 + s)/2."""
    if not isinstance(data := instance.data, Quadratic):
        raise InvalidInput("format: qbsolv holds only `qubo` and `ising`")
    couplings = XorSystem(data.n, data.starts, data.variables, data.weights).reduced
    pairs = data.rows(2)
    is_linear = pairs[:, 0] == pairs[:, 1]
    linear = np.bincount(pairs[is_linear, 0], data.weights[is_linear], data.n)
    weights = couplings.weights
    offset = data.offset
    if not data.is_binary:  # sᵢ = 2·xᵢ − 1, and sᵢ·sⱼ = 4·xᵢ·xⱼ − 2·xᵢ − 2·xⱼ + 1
        offset += float(weights.sum() - linear.sum())
        linear = 2 * (linear - np.bincount(couplings.variables, np.repeat(weights, 2), data.n))
        weights = 4 * weights
    diagonal = np.repeat(np.arange(data.n, dtype=np.int32), 2).reshape(-1, 2)
    rows = np.concatenate([diagonal, couplings.rows(2)])
    terms = Quadratic.from_rows(data.n, rows, np.concatenate([linear, weights]))
    binary = replace(instance, data=replace(terms, is_binary=True, offset=offset, sense=data.sense))
    yield statements(binary, "c") + f"p qubo 0 {data.n} {data.n} {couplings.m}\n".encode()
    for some, their_weights in edge_batches(binary, "qbsolv"):
        yield numbered_lines("", some - 1, their_weights)
