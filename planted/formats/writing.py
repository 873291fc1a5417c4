"""What the writers share."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from planted.core.errors import InvalidInput
from planted.data.graph import Graph
from planted.data.quadratic import Quadratic
from planted.formats.contract import is_listed_both_ways
from planted.instance import Instance
from planted.kernels.arrays import Bytes, Doubles, IndexRows, Int64s, unsigned64
from planted.kernels.compiler import kernel

BATCH = 1 << 15  # edges in one piece of a file
_HOLD_ENERGIES = ("edgelist", "qbsolv", "dimacs", "json")
_NEWLINE, _SPACE, _MINUS, _ZERO = b"\n -0"


def edge_batches(
    instance: Instance, format_name: str
) -> Iterator[tuple[IndexRows, Doubles | None]]:
    """The instance as weighted edges, a piece at a time. It refuses at once what is no graph."""
    data = instance.data
    if isinstance(data, Graph):
        return ((pairs, None) for pairs in data.edge_batches())
    if set(data.distinct_arities) - {2}:
        raise InvalidInput(f"format: {format_name} holds only pairs; use dimacs or json")
    if isinstance(data, Quadratic) and format_name not in _HOLD_ENERGIES:
        raise InvalidInput(
            f"format: {format_name} holds no energy; use {', '.join(_HOLD_ENERGIES)}"
        )
    pairs = data.rows(2)
    sign = instance.definition.edge_sign
    # As it stands, it would be read back halved.
    if not isinstance(data, Quadratic) and is_listed_both_ways(pairs, data.weights):
        pairs = np.sort(pairs)
    return (
        (pairs[first : first + BATCH], sign * data.weights[first : first + BATCH] + 0.0)
        for first in range(0, data.m, BATCH)
    )


def begun(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """The same pieces. A writer that refuses does so here, before anything has been sent."""
    return itertools.chain([next(pieces)], pieces)


def numbers(values: Doubles) -> list[float]:
    """Whole numbers print without a point, and the rest with every digit that they need."""
    if np.array_equal(values, np.rint(values)):
        return list(values.astype(np.int64).tolist())
    return list(values.tolist())


def lines(template: str, *columns: list[Any]) -> bytes:
    cells: list[Any] = [None] * sum(map(len, columns))
    for place, column in enumerate(columns):
        cells[place :: len(columns)] = column
    return ((template * len(columns[0])) % tuple(cells)).encode()


def numbered_lines(prefix: str, pairs: IndexRows, weights: Doubles | None) -> bytes:
    """A line for each edge, with its ends numbered from 1, and then any weight."""
    if weights is not None and not np.array_equal(weights, np.rint(weights)):
        return lines(prefix + "%d %d %s\n", *(pairs.T + 1).tolist(), numbers(weights))
    table = np.empty((len(pairs), 2 if weights is None else 3), np.int64)
    np.add(pairs, 1, out=table[:, :2])
    if weights is not None:
        table[:, 2] = weights
    start = np.frombuffer(prefix.encode(), np.uint8).copy()
    return _decimal_lines(start, table.ravel(), table.shape[1]).tobytes()


@kernel
def _decimal_lines(prefix: Bytes, values: Int64s, width: int) -> Bytes:
    """Lines of `width` whole numbers. It is written from its end, as a number's digits come."""
    largest = 0
    for value in values:
        largest = max(largest, abs(value))
    longest = 3  # a digit, a sign and a separator
    while largest >= 10:
        largest //= 10
        longest += 1
    text = np.empty(len(values) * longest + len(values) // width * len(prefix), np.uint8)
    place = len(text)
    ten = unsigned64(10)
    for line in range(len(values) // width - 1, -1, -1):
        for column in range(width - 1, -1, -1):
            value = values[line * width + column]
            place -= 1
            text[unsigned64(place)] = _NEWLINE if column == width - 1 else _SPACE
            rest = unsigned64(abs(value))
            while True:
                place -= 1
                text[unsigned64(place)] = _ZERO + np.uint8(rest % ten)
                rest //= ten
                if not rest:
                    break
            if value < 0:
                place -= 1
                text[unsigned64(place)] = _MINUS
        place -= len(prefix)
        for offset in range(len(prefix)):
            text[unsigned64(place + offset)] = prefix[offset]
    return text[place:]
