"""What a reader is given and returns, and what a writer is given."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.core import limits
from planted.core.errors import InvalidInput
from planted.core.problem import Problem
from planted.data.graph import Graph
from planted.data.system import XorSystem
from planted.instance import Instance
from planted.kernels.arrays import Bools, Doubles, IndexRows
from planted.problems import PROBLEMS
from planted.specs.reading import ReadSettings

_BATCH = 1 << 15
# How far the two halves of a symmetric matrix may differ: ten roundings in single precision, or,
# for an entry that should have been zero, this share of a typical entry.
_RELATIVE_ASYMMETRY = 1e-6
_ABSOLUTE_ASYMMETRY = 1e-12


@dataclass(frozen=True)
class Reading:
    """One file being read. Readers add to `notes` whatever they merge, drop or ignore."""

    data: bytes
    settings: ReadSettings
    notes: list[str] = field(default_factory=list)

    @property
    def problem(self) -> Problem:
        return PROBLEMS[self.settings.problem]

    @property
    def needs_exact_weights(self) -> bool:
        """Otherwise only a weight's sign matters, and one that is no number counts as 1."""
        return self.problem.data != "graph" or self.settings.min_weight is not None

    def line_at(self, offset: int) -> int:
        feeds, returns = (self.data.count(end, 0, offset) for end in (b"\n", b"\r"))
        return 1 + feeds + returns - self.data.count(b"\r\n", 0, offset)

    def error_at(self, offset: int, message: str) -> InvalidInput:
        return InvalidInput(f"line {self.line_at(offset)}: {message}")

    def text(self, start: int = 0, end: int | None = None) -> str:
        try:
            return self.data[start:end].decode()
        except UnicodeDecodeError as error:
            raise self.error_at(start + error.start, "not UTF-8; save the file as UTF-8") from None


@dataclass(frozen=True)
class Edges:
    """A graph as its file lists it, with any loops and repeats."""

    n: int
    pairs: IndexRows
    weights: Doubles | None = None
    labels: list[str] | None = None
    is_pattern: bool = False  # the format's custom is that every entry is an edge, of either sign

    @property
    def all_weights(self) -> Doubles:
        return np.ones(len(self.pairs)) if self.weights is None else self.weights

    @property
    def is_loop(self) -> Bools:
        return np.equal(self.pairs[:, 0], self.pairs[:, 1])

    def select(self, kept: Bools) -> "Edges":
        if kept.all():
            return self
        weights = None if self.weights is None else self.weights[kept]
        return replace(self, pairs=np.compress(kept, self.pairs, axis=0), weights=weights)


@dataclass(frozen=True)
class Equations:
    system: XorSystem
    labels: list[str] | None = None


Content = Edges | Equations | Graph


def require_size(n: int, m: int) -> None:
    """Called on a header's word, before anything is allocated."""
    limits.require_at_most(n, limits.VERTICES, "vertices or variables")
    limits.require_at_most(m, limits.EDGES, "edges or equations")


def pair_up(firsts: NDArray[Any], seconds: NDArray[Any]) -> IndexRows:
    pairs = np.empty((len(firsts), 2), np.int32)
    pairs[:, 0], pairs[:, 1] = firsts, seconds
    return pairs


def is_listed_both_ways(pairs: IndexRows, weights: Doubles) -> bool:
    """Whether the rows from u to v weigh what those from v to u do, for every pair."""
    sizes = np.abs(weights)
    forward = sizes @ (pairs[:, 0] < pairs[:, 1])
    backward = sizes @ (pairs[:, 0] > pairs[:, 1])
    if not forward or abs(forward - backward) > _RELATIVE_ASYMMETRY * (forward + backward):
        return False
    from scipy import sparse  # slow to load, and seldom needed

    shape = (int(pairs.max()) + 1,) * 2
    # One sign at a time, so that rows which cancel are not taken for none.
    parts = (np.maximum(weights, 0), np.maximum(-weights, 0))
    for part in parts:
        matrix = sparse.csr_array((part, (pairs[:, 0], pairs[:, 1])), shape=shape)
        excess = abs(matrix - matrix.T) - _RELATIVE_ASYMMETRY * matrix.maximum(matrix.T)
        if excess.max() > _ABSOLUTE_ASYMMETRY * np.median(sizes[sizes > 0]):
            return False
    return True


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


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
        (pairs[first : first + _BATCH], sign * data.weights[first : first + _BATCH] + 0.0)
        for first in range(0, data.m, _BATCH)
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
