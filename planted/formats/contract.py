"""What a reader is given and returns."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from planted.core import limits
from planted.core.errors import InvalidInput
from planted.core.problem import Problem
from planted.data.graph import Graph
from planted.data.system import XorSystem
from planted.kernels.arrays import Bools, Doubles, IndexRows
from planted.problems import PROBLEMS
from planted.specs.reading import ReadSettings

# How far the two halves of a symmetric matrix may differ: ten roundings in single precision, or,
# for an entry that should have been zero, this share of a typical entry.
_RELATIVE_ASYMMETRY = 1e-6
_ABSOLUTE_ASYMMETRY = 1e-12


class Oversight:
    """Lets a service refuse a file that unpacks too far, and stop reading one that nobody awaits.

    Either method may raise. As it stands, it allows everything.
    """

    def admit(self, unpacked_bytes: int) -> None:
        """Called as a file unpacks."""

    def proceed(self) -> None:
        """Called between the steps of reading."""


@dataclass(frozen=True)
class Reading:
    """One file being read. Readers add to `notes` whatever they merge, drop or ignore."""

    data: bytes  # unpacked; and for a format of text, in UTF-8
    settings: ReadSettings
    notes: list[str] = field(default_factory=list)
    oversight: Oversight = field(default_factory=Oversight)

    @property
    def problem(self) -> Problem:
        return PROBLEMS[self.settings.problem]

    @property
    def needs_exact_weights(self) -> bool:
        return self.settings.needs_exact_weights

    def line_at(self, offset: int) -> int:
        feeds, returns = (self.data.count(end, 0, offset) for end in (b"\n", b"\r"))
        return 1 + feeds + returns - self.data.count(b"\r\n", 0, offset)

    def error_at(self, offset: int, message: str) -> InvalidInput:
        return InvalidInput(f"line {self.line_at(offset)}: {message}")


@dataclass(frozen=True)
class Edges:
    """A graph as its file lists it, with any loops and repeats."""

    n: int
    pairs: IndexRows
    weights: Doubles | None = None
    labels: list[str] | None = None
    is_pattern: bool = False  # the format's custom is that every entry is an edge, of either sign
    # For an energy, what each row is:
    #   terms     one term
    #   matrix    an entry of a matrix
    #   triangle  an entry of one triangle, which stands for a whole symmetric matrix
    #   biq mac   the same, under a line `N M`, as Biq Mac writes it
    #   sized     under such a line but written otherwise, so either a term or an entry
    layout: Literal["terms", "matrix", "triangle", "biq mac", "sized"] = "terms"
    is_binary: bool | None = None
    offset: float = 0.0
    sense: Literal["min", "max"] | None = None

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


def is_listed_both_ways(
    pairs: IndexRows, weights: Doubles, asymmetry: float = _RELATIVE_ASYMMETRY
) -> bool:
    """Whether the rows from u to v weigh what those from v to u do, for every pair."""
    sizes = np.abs(weights)
    forward = sizes @ (pairs[:, 0] < pairs[:, 1])
    backward = sizes @ (pairs[:, 0] > pairs[:, 1])
    if not forward or abs(forward - backward) > asymmetry * (forward + backward):
        return False
    from scipy import sparse  # slow to load, and seldom needed

    shape = (int(pairs.max()) + 1,) * 2
    # One sign at a time, so that rows which cancel are not taken for none.
    parts = (np.maximum(weights, 0), np.maximum(-weights, 0))
    for part in parts:
        matrix = sparse.csr_array((part, (pairs[:, 0], pairs[:, 1])), shape=shape)
        excess = abs(matrix - matrix.T) - asymmetry * matrix.maximum(matrix.T)
        if excess.max() > _ABSOLUTE_ASYMMETRY * np.median(sizes[sizes > 0]):
            return False
    return True


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
