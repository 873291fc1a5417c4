"""Couplings as a full matrix, with which a flip updates every field in a few vector operations."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from planted.kernels.arrays import Int8s, Int16s, Singles
from planted.kernels.compiler import kernel
from planted.kernels.sparse import Adjacency
from planted.methods.couplings import Couplings

# A kernel that takes this is compiled once for each type. It holds the rows one after another.
Matrix = TypeVar("Matrix", Int8s, Int16s, Singles)

# An entry of a list costs about as much as this many of a row, measured.
_ENTRIES_PER_LISTED = 14


def is_dense(couplings: Couplings) -> bool:
    has_only_pairs = not len(couplings.longs.neighbours)
    return has_only_pairs and couplings.n**2 <= _ENTRIES_PER_LISTED * len(couplings.pairs.weights)


def matrix_of(couplings: Couplings) -> NDArray[Any]:
    """In the narrowest type that is exact; and empty unless the couplings are dense."""
    if not is_dense(couplings):
        return np.empty(0, np.int8)
    weights = couplings.pairs.weights
    kind: type[np.generic] = np.float32
    if np.array_equal(weights, np.rint(weights)):
        largest = np.abs(weights).max()
        kind = next((each for each in (np.int8, np.int16) if largest <= np.iinfo(each).max), kind)
    matrix = np.zeros(couplings.n**2, kind)
    _fill(couplings.pairs, matrix)
    return matrix


@kernel
def _fill(pairs: Adjacency, matrix: Matrix) -> None:
    n = len(pairs.starts) - 1
    for i in range(n):
        for slot in range(pairs.starts[i], pairs.starts[i + 1]):
            matrix[i * n + pairs.neighbours[slot]] = pairs.weights[slot]
