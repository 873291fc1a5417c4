"""Systems of weighted XOR equations. +1 is false and −1 is true, so XOR is a product."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from planted.arrays import Bools, Doubles, IndexRows, Int8s, Int32s, Int64s
from planted.kernels.compiler import kernel
from planted.kernels.sparse import bucket_starts


@dataclass(frozen=True, eq=False)
class XorSystem:
    """Equation e asks that the product of variables[starts[e]:starts[e + 1]] have the sign of
    weights[e], and is worth its magnitude. A Max-Cut edge of weight w is the equation −w."""

    n: int
    starts: Int32s
    variables: Int32s
    weights: Doubles

    @classmethod
    def from_rows(cls, n: int, rows: IndexRows, weights: Doubles) -> "XorSystem":
        m, arity = rows.shape
        return cls(n, np.arange(m + 1, dtype=np.int32) * np.int32(arity), rows.ravel(), weights)

    @property
    def m(self) -> int:
        return len(self.weights)

    @cached_property
    def arities(self) -> Int32s:
        return np.diff(self.starts)

    @cached_property
    def distinct_arities(self) -> tuple[int, ...]:
        if self.m and self.arities.min() == self.arities.max():
            return (int(self.arities[0]),)
        return tuple(np.unique(self.arities).tolist())

    @cached_property
    def total_weight(self) -> float:
        return float(np.abs(self.weights).sum())

    @cached_property
    def is_whole(self) -> bool:
        return np.array_equal(self.weights, np.rint(self.weights))

    @property
    def rounding(self) -> float:
        """How far two ways of adding up the same weights may differ."""
        return 0.0 if self.is_whole and self.total_weight < 2**53 else 1e-13 * self.total_weight

    @cached_property
    def is_evenly_weighted(self) -> bool:
        return not self.m or bool((np.abs(self.weights) == abs(self.weights[0])).all())

    @cached_property
    def weight_counts(self) -> tuple[Doubles, Int64s]:
        """The distinct magnitudes, as shares of the total weight, and how often each occurs."""
        magnitudes, counts = np.unique(np.abs(self.weights), return_counts=True)
        return magnitudes / self.total_weight, counts

    @cached_property
    def degrees(self) -> Int32s:
        return np.diff(bucket_starts(self.variables, self.n))

    @property
    def has_sign_symmetry(self) -> bool:
        """Whether x and −x satisfy the same equations."""
        return all(arity % 2 == 0 for arity in self.distinct_arities)

    def rows(self, arity: int) -> IndexRows:
        """The variables as a table, where every equation has this arity."""
        return self.variables.reshape(self.m, arity)

    def select(self, kept: Bools) -> "XorSystem":
        if kept.all():
            return self
        if not kept.any():
            return XorSystem.from_rows(self.n, np.empty((0, 1), np.int32), np.empty(0))
        starts = np.concatenate([[0], np.cumsum(self.arities[kept])]).astype(np.int32)
        variables = self.variables[np.repeat(kept, self.arities)]
        return XorSystem(self.n, starts, variables, self.weights[kept])

    def products(self, assignment: Int8s) -> Int8s:
        return _products(self.starts, self.variables, assignment)

    def unsatisfied(self, assignment: Int8s) -> float:
        return _unsatisfied(self.products(assignment), self.weights)

    @cached_property
    def reduced(self) -> "XorSystem":
        """What a solver can influence: variables sorted, repeats cancelled, and no equation that
        is then empty or worth nothing."""
        starts, variables = _cancel_repeats(self.starts, self.variables)
        cancelled = XorSystem(self.n, starts, variables, self.weights)
        return cancelled.select((cancelled.arities > 0) & (self.weights != 0))


@kernel
def _products(starts: Int32s, variables: Int32s, assignment: Int8s) -> Int8s:
    products = np.empty(len(starts) - 1, np.int8)
    for equation in range(len(products)):
        product = 1
        for slot in range(np.uint32(starts[equation]), np.uint32(starts[equation + 1])):
            product *= assignment[np.uint32(variables[slot])]
        products[equation] = product
    return products


@kernel
def _unsatisfied(products: Int8s, weights: Doubles) -> float:
    total = 0.0
    for equation in range(len(weights)):
        total += max(-products[equation] * weights[equation], 0.0)
    return total


@kernel
def _cancel_repeats(starts: Int32s, variables: Int32s) -> tuple[Int32s, Int32s]:
    kept, kept_starts, count = variables.copy(), np.zeros_like(starts), 0
    for equation in range(len(starts) - 1):
        first, last = starts[equation], starts[equation + 1]
        gap = (last - first) // 2
        while gap:  # Shell's sort: rows are mostly short, and often in order already
            for slot in range(first + gap, last):
                while slot - gap >= first and kept[slot - gap] > kept[slot]:
                    kept[slot - gap], kept[slot] = kept[slot], kept[slot - gap]
                    slot -= gap
            gap //= 2
        for slot in range(first, last):
            if count > kept_starts[equation] and kept[count - 1] == kept[slot]:
                count -= 1
            else:
                kept[count] = kept[slot]
                count += 1
        kept_starts[equation + 1] = count
    return kept_starts, kept[:count]
