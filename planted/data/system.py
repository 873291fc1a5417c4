"""Systems of weighted XOR equations. +1 is false and −1 is true, so XOR is a product."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from planted.kernels.arrays import Bools, Doubles, IndexRows, Int8s, Int32s, Int64s, unsigned
from planted.kernels.compiler import helper, kernel
from planted.kernels.sparse import bucket_starts, group_rows
from planted.kernels.sums import two_sum

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # times 2⁶⁴: the multiplier of Fibonacci hashing
_ROUNDING = 1e-13  # of the total weight: several hundred roundings of a double
_UNGROUPED_BITS = 46  # of a double's 52, which leaves the leading 1 and six more


@dataclass(frozen=True, eq=False)
class XorSystem:
    """Equation e asks that the product of variables[starts[e]:starts[e + 1]] have the sign of
    weights[e], and is worth its magnitude. A Max-Cut edge of weight w is the equation −w."""

    n: int
    starts: Int32s
    variables: Int32s
    weights: Doubles

    @classmethod
    def from_rows(cls, n: int, rows: IndexRows, weights: Doubles) -> Self:
        m, arity = rows.shape
        return cls(n, np.arange(m + 1, dtype=np.int32) * np.int32(arity), rows.ravel(), weights)

    def without_layouts(self) -> Self:
        """The same system, sharing its arrays but nothing that has been worked out from them."""
        return replace(self)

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
        return tuple(np.flatnonzero(np.bincount(self.arities)).tolist())

    @cached_property
    def total_weight(self) -> float:
        return float(np.abs(self.weights).sum())

    @cached_property
    def is_whole(self) -> bool:
        return np.array_equal(self.weights, np.rint(self.weights))

    @property
    def rounding(self) -> float:
        """How far two ways of adding up the same weights may differ."""
        return 0.0 if self.is_whole and self.total_weight < 2**53 else _ROUNDING * self.total_weight

    @cached_property
    def is_evenly_weighted(self) -> bool:
        return not self.m or bool((np.abs(self.weights) == abs(self.weights[0])).all())

    @cached_property
    def weight_counts(self) -> tuple[Doubles, Int64s]:
        """Magnitudes that agree in their first seven bits: the mean of each group, and its size."""
        magnitudes = np.abs(self.weights)
        groups = magnitudes.view(np.int64) >> _UNGROUPED_BITS
        groups -= groups.min()
        counts = np.bincount(groups)
        totals = np.bincount(groups, magnitudes)
        return totals[counts > 0] / counts[counts > 0], counts[counts > 0]

    @cached_property
    def degrees(self) -> Int32s:
        return np.diff(bucket_starts(self.variables, self.n))

    @cached_property
    def holders(self) -> tuple[Int32s, Int32s]:
        """The equations that hold each variable, as (starts, equations)."""
        return group_rows(self.n, self.starts, self.variables)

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
        return XorSystem(self.n, *_select(self.starts, self.variables, self.weights, kept))

    def products(self, assignment: Int8s) -> Int8s:
        return _products(self.starts, self.variables, assignment)

    def unsatisfied(self, assignment: Int8s) -> float:
        return _unsatisfied(self.products(assignment), self.weights)

    @cached_property
    def reduced(self) -> "XorSystem":
        """What a solver can influence: each left-hand side once, with its variables sorted and
        its weights added up, and none that is empty or worth nothing."""
        starts, variables = _cancel_repeats(self.starts, self.variables)
        weights = self.weights
        if not _are_ordered_pairs(starts, variables):
            weights = _merge_equal_rows(starts, variables, weights)
        merged = XorSystem(self.n, starts, variables, weights)
        return merged.select((merged.arities > 0) & (weights != 0))


@kernel
def _select(
    starts: Int32s, variables: Int32s, weights: Doubles, kept: Bools
) -> tuple[Int32s, Int32s, Doubles]:
    rows = np.flatnonzero(kept)
    kept_starts = np.zeros(len(rows) + 1, np.int32)
    for place, row in enumerate(rows):
        kept_starts[place + 1] = kept_starts[place] + starts[row + 1] - starts[row]
    kept_variables = np.empty(kept_starts[-1], np.int32)
    count = 0
    for row in rows:
        for slot in range(unsigned(starts[row]), unsigned(starts[row + 1])):
            kept_variables[unsigned(count)] = variables[slot]
            count += 1
    return kept_starts, kept_variables, weights[rows]


@kernel
def _are_ordered_pairs(starts: Int32s, variables: Int32s) -> bool:
    """Whether the rows that are not empty are the pairs of a triangle, by rows or by columns.
    Then none is repeated, which takes far longer to find out by hashing."""
    for row in range(len(starts) - 1):
        if starts[row + 1] - starts[row] not in (0, 2):
            return False
    is_by_rows = is_by_columns = True
    for slot in range(2, len(variables), 2):
        down = variables[slot] - variables[slot - 2]
        across = variables[slot + 1] - variables[slot - 1]
        is_by_rows &= down > 0 or (down == 0 and across > 0)
        is_by_columns &= across > 0 or (across == 0 and down > 0)
    return is_by_rows or is_by_columns


@kernel
def _products(starts: Int32s, variables: Int32s, assignment: Int8s) -> Int8s:
    products = np.empty(len(starts) - 1, np.int8)
    for equation in range(len(products)):
        product = 1
        for slot in range(unsigned(starts[equation]), unsigned(starts[equation + 1])):
            product *= assignment[unsigned(variables[slot])]
        products[equation] = product
    return products


@kernel
def _unsatisfied(products: Int8s, weights: Doubles) -> float:
    total = error = 0.0
    for equation in range(len(weights)):
        total, rounding = two_sum(total, max(-products[equation] * weights[equation], 0.0))
        error += rounding
    return total + error


@kernel
def _cancel_repeats(starts: Int32s, variables: Int32s) -> tuple[Int32s, Int32s]:
    kept = variables.copy()
    kept_starts = np.zeros_like(starts)
    count = 0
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


@helper
def _are_equal(starts: Int32s, variables: Int32s, first: int, second: int) -> bool:
    arity = starts[first + 1] - starts[first]
    is_equal = arity == starts[second + 1] - starts[second]
    for place in range(arity if is_equal else 0):
        is_equal &= variables[starts[first] + place] == variables[starts[second] + place]
    return bool(is_equal)


@kernel
def _merge_equal_rows(starts: Int32s, variables: Int32s, weights: Doubles) -> Doubles:
    """The weights, with those of equal rows moved to the first of them."""
    bits = 1
    while 1 << bits < 2 * len(weights):
        bits += 1
    homes = np.empty(len(weights), np.int32)
    for row in range(len(weights)):
        code = np.uint64(1)
        for slot in range(unsigned(starts[row]), unsigned(starts[row + 1])):
            code = (code + np.uint64(variables[slot])) * _GOLDEN_RATIO
            code ^= code >> np.uint64(32)
        homes[row] = (code * _GOLDEN_RATIO) >> np.uint64(64 - bits)
    table = np.full(1 << bits, -1, np.int32)
    totals = weights.copy()
    errors = np.zeros(len(weights))
    for row, home in enumerate(homes):
        place = home
        while table[place] >= 0:
            first = table[place]
            if homes[first] == home and _are_equal(starts, variables, first, row):
                totals[first], rounding = two_sum(totals[first], weights[row])
                errors[first] += rounding
                totals[row] = 0
                break
            place = (place + 1) & (len(table) - 1)
        else:
            table[place] = row
    totals += errors
    return totals
