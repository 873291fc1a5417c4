"""What the writers share."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from planted.core.errors import InvalidInput
from planted.data.graph import Graph
from planted.formats.contract import is_listed_both_ways
from planted.instance import Instance
from planted.kernels.arrays import Doubles, IndexRows

BATCH = 1 << 15  # edges in one piece of a file


def edge_batches(
    instance: Instance, format_name: str
) -> Iterator[tuple[IndexRows, Doubles | None]]:
    """The instance as weighted edges, a piece at a time. It refuses at once what is no graph."""
    data = instance.data
    if isinstance(data, Graph):
        return ((pairs, None) for pairs in data.edge_batches())
    if set(data.distinct_arities) - {2}:
        raise InvalidInput(f"format: {format_name} holds only pairs; use dimacs or json")
    pairs = data.rows(2)
    sign = instance.definition.edge_sign
    if is_listed_both_ways(pairs, data.weights):  # as it stands, it would be read back halved
        pairs = np.sort(pairs)
    return (
        (pairs[first : first + BATCH], sign * data.weights[first : first + BATCH] + 0.0)
        for first in range(0, data.m, BATCH)
    )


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
    ends = (pairs.T + 1).tolist()
    if weights is None:
        return lines(prefix + "%d %d\n", *ends)
    return lines(prefix + "%d %d %s\n", *ends, numbers(weights))
