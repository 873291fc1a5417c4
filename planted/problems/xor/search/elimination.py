"""Structured Gaussian elimination over GF(2) (LaMacchia and Odlyzko, 1990).

1. Peel: a variable in only one equation can satisfy it last.
2. Propagate: an equation with one unknown defines it. When none is left, a variable is set aside
   as a free parameter. In a sparse system a few percent are.
3. The unused equations constrain those parameters alone, and are eliminated as packed bits.
"""

from typing import NamedTuple

import numpy as np

from planted.data.system import XorSystem
from planted.kernels import bits
from planted.kernels.arrays import (
    BitMatrix,
    Bools,
    Bytes,
    IndexRows,
    Int8s,
    Int32s,
    Words,
    unsigned64,
)
from planted.kernels.compiler import helper, kernel
from planted.kernels.deadline import Deadline, has_expired
from planted.kernels.vector import (
    BITS,
    WORDS,
    Vector,
    aligned_zeros,
    load,
    lowest_bit,
    popcount,
    splat,
    store,
)

_MOST_PARAMETERS = 100_000  # their matrix takes 1.3 GB
_PRIORITIES = 64  # of the variables that may be set aside; higher ones count as equal
_SPARE_EQUATIONS = 64  # beyond the parameters; random rows then lack full rank once in 2⁶⁴
_DENSE_SPEEDUP = 12 * BITS  # the dense part takes about parameters³ over this vector operations
_VARIABLES_PER_LOOK = 1024  # at the deadline
_TABLE_VECTORS = 4  # the width of the Four Russians' tables, at which they fit the cache


class _Table(NamedTuple):
    """A ragged table: row r is items[starts[r]:starts[r + 1]]."""

    starts: Int32s
    items: Int32s


class Outcome(NamedTuple):
    assignment: Int8s
    consistent: bool | None  # None: stopped, or too large to tell


def eliminate(system: XorSystem, deadline: Deadline, *, most_work: float = np.inf) -> Outcome:
    """Solve a reduced system, or prove that it has no solution.

    It gives up if the dense part would cost more than `most_work` vector operations.
    """
    equations = _Table(system.starts, system.variables)
    holders = _Table(*system.holders)
    used = np.zeros(system.m, bool)
    degrees = system.degrees.copy()
    peeled = _peel(equations, holders, degrees, used)
    defined, parameters = _propagate(equations, holders, degrees, used, deadline)
    order = np.concatenate([defined, peeled[::-1]])
    odd = (system.weights < 0).astype(np.uint8)
    count = len(parameters)
    values = np.zeros(system.n, np.uint8)
    affordable = count <= _MOST_PARAMETERS and count**3 / _DENSE_SPEEDUP <= most_work
    # A few more equations than parameters nearly always settle it. Any that the solution then
    # breaks join them.
    chosen = np.empty(0, np.int32)
    while True:
        _substitute(equations, odd, order, values)
        assignment = 1 - 2 * values.view(np.int8)
        broken = np.flatnonzero(system.products(assignment) * system.weights < 0)
        if not len(broken):
            return Outcome(assignment, True)
        if not affordable or has_expired(deadline):
            return Outcome(assignment, None)
        more = broken if len(chosen) else np.flatnonzero(~used)
        spread = more[:: max(1, len(more) // (count + _SPARE_EQUATIONS))]
        chosen = np.concatenate([chosen, spread]).astype(np.int32)
        matrix = aligned_zeros((len(chosen), bits.row_words(count + 1)), np.uint64)
        _express(equations, odd, defined, parameters, chosen, system.n, matrix, deadline)
        pivots = _triangulate(matrix, count + 1, deadline)
        if has_expired(deadline):
            return Outcome(assignment, None)
        if len(pivots) and pivots[-1] == count:  # the equation 0 = 1
            return Outcome(assignment, False)
        values[parameters] = _back_substitute(matrix, pivots, count)


@helper
def _slots(table: _Table, row: int) -> range:
    return range(table.starts[row], table.starts[row + 1])


@kernel
def _peel(equations: _Table, holders: _Table, degrees: Int32s, used: Bools) -> IndexRows:
    """(variable, equation) in the order of removal. Lowers `degrees` and marks `used`."""
    peeled = np.empty((len(degrees), 2), np.int32)
    count = 0
    stack = np.empty(len(degrees), np.int32)
    height = 0
    for variable in range(len(degrees)):
        if degrees[variable] == 1:
            stack[height] = variable
            height += 1
    while height:
        height -= 1
        variable = stack[height]
        for holder in _slots(holders, variable):
            equation = holders.items[holder]
            if used[equation]:
                continue
            used[equation] = True
            peeled[count, 0], peeled[count, 1] = variable, equation
            count += 1
            for slot in _slots(equations, equation):
                other = equations.items[slot]
                degrees[other] -= 1
                if degrees[other] == 1:
                    stack[height] = other
                    height += 1
    return peeled[:count]


@kernel
def _propagate(
    equations: _Table, holders: _Table, degrees: Int32s, used: Bools, deadline: Deadline
) -> tuple[IndexRows, Int32s]:
    """(variable, equation) in the order of definition, and the variables set aside.

    The one set aside is the one in most equations with two unknowns, since each of those then
    defines another. Candidates wait in a stack for each priority, and stale ones are skipped.
    """
    n = len(degrees)
    known = degrees == 0
    unknowns = np.diff(equations.starts)
    defined = np.empty((n, 2), np.int32)
    parameters = np.empty(n, np.int32)
    stack = np.empty(n, np.int32)
    priority = np.minimum(degrees // 2, _PRIORITIES // 2)
    heads = np.full(_PRIORITIES, -1, np.int32)
    waiting = np.empty((n + 2 * len(used), 2), np.int32)  # a variable, and the entry below it
    for variable in range(n):
        waiting[variable, 0], waiting[variable, 1] = variable, heads[priority[variable]]
        heads[priority[variable]] = variable
    entries = n
    top = _PRIORITIES - 1
    height = 0
    defined_count = 0
    parameter_count = 0
    for equation in range(len(used)):
        variable = equations.items[equations.starts[equation]]
        if unknowns[equation] == 1 and not used[equation] and not known[variable]:
            known[variable] = used[equation] = True
            defined[defined_count, 0], defined[defined_count, 1] = variable, equation
            stack[height] = variable
            defined_count = defined_count + 1
            height = height + 1
    while top >= 0 or height:
        if height:
            height -= 1
            variable = stack[height]
        elif heads[top] < 0:
            top -= 1
            continue
        else:
            variable = waiting[heads[top], 0]
            heads[top] = waiting[heads[top], 1]
            if known[variable]:
                continue
            known[variable] = True
            parameters[parameter_count] = variable
            parameter_count += 1
        if variable % _VARIABLES_PER_LOOK == 0 and has_expired(deadline):
            break
        for holder in _slots(holders, variable):
            equation = holders.items[holder]
            unknowns[equation] -= 1
            if used[equation] or not 0 < unknowns[equation] <= 2:
                continue
            for slot in _slots(equations, equation):
                other = equations.items[slot]
                if known[other]:
                    continue
                if unknowns[equation] == 1:
                    known[other] = used[equation] = True
                    defined[defined_count, 0], defined[defined_count, 1] = other, equation
                    stack[height] = other
                    defined_count = defined_count + 1
                    height = height + 1
                else:
                    priority[other] = level = min(priority[other] + 2, _PRIORITIES - 1)
                    waiting[entries, 0], waiting[entries, 1] = other, heads[level]
                    heads[level] = entries
                    entries = entries + 1
                    top = max(top, level)
    return defined[:defined_count], parameters[:parameter_count]


@kernel
def _substitute(equations: _Table, odd: Bytes, order: IndexRows, values: Bytes) -> None:
    for step in range(len(order)):
        variable = order[step, 0]
        equation = order[step, 1]
        error = odd[equation]
        for slot in _slots(equations, equation):
            error ^= values[equations.items[slot]]
        values[variable] ^= error


@helper
def _combination(equations: _Table, equation: int, forms: Words) -> Vector:
    total = splat(forms, 0)
    for slot in _slots(equations, equation):
        total ^= load(forms, equations.items[slot] * WORDS)
    return total


@kernel
def _express(
    equations: _Table,
    odd: Bytes,
    defined: IndexRows,
    parameters: Int32s,
    chosen: Int32s,
    n: int,
    matrix: BitMatrix,
    deadline: Deadline,
) -> None:
    """Write the chosen equations in terms of the parameters, with the constant as the last column.

    It takes 512 columns at a time, so that a variable's form needs only one vector.
    """
    forms = np.empty(n * WORDS, np.uint64)
    words = matrix.shape[1]
    for word in range(0, words, WORDS):
        if has_expired(deadline):
            return
        forms[:] = 0
        for column, variable in enumerate(parameters[64 * word : 64 * word + BITS]):
            forms[variable * WORDS + (column >> 6)] = bits.bit(column)
        constant = np.zeros(2 * WORDS, np.uint64)  # one vector for even parity, one for odd
        last = len(parameters) - 64 * word
        if last < BITS:
            constant[WORDS + (last >> 6)] = bits.bit(last)
        for step in range(len(defined)):
            variable = defined[step, 0]
            equation = defined[step, 1]
            form = _combination(equations, equation, forms) ^ load(constant, odd[equation] * WORDS)
            store(forms, variable * WORDS, form)
        for row, equation in enumerate(chosen):
            form = _combination(equations, equation, forms) ^ load(constant, odd[equation] * WORDS)
            store(matrix, row * words + word, form)


@helper
def _add_row(matrix: BitMatrix, target: int, source: int, first_word: int) -> None:
    words = matrix.shape[1]
    for word in range(first_word, words, WORDS):
        at = target * words + word
        store(matrix, at, load(matrix, at) ^ load(matrix, source * words + word))


@kernel
def _find_pivots(matrix: BitMatrix, word: int, columns: int, pivots: Int32s, rank: int) -> int:
    """Move rows with independent values in this word up to `rank`, and reduce them so that each
    has its own pivot there and no other's. Returns the new rank."""
    first = rank
    start = word - word % WORDS
    values = matrix[:, word].copy()  # reduced by the pivots so far, which their rows are not yet
    for column in range(64 * word, min(64 * word + 64, columns)):
        bit = bits.bit(column)
        row = rank
        while row < len(matrix) and not values[row] & bit:
            row += 1
        if row == len(matrix):
            continue
        for place in range(start, matrix.shape[1]):
            matrix[rank, place], matrix[row, place] = matrix[row, place], matrix[rank, place]
        pivot_value = values[row]
        values[row] = values[rank]
        for below in range(rank + 1, len(matrix)):
            values[below] ^= pivot_value if values[below] & bit else np.uint64(0)
        for earlier in range(first, rank):
            if bits.entry(matrix, rank, pivots[earlier]):
                _add_row(matrix, rank, earlier, start)
        for earlier in range(first, rank):
            if bits.entry(matrix, earlier, column):
                _add_row(matrix, earlier, rank, start)
        pivots[rank] = column
        rank += 1
    return rank


@kernel
def _triangulate(matrix: BitMatrix, columns: int, deadline: Deadline) -> Int32s:
    """Bring the matrix to echelon form; return each leading row's pivot column.

    By the method of the Four Russians: for 64 columns at once, every sum of eight pivot rows is
    tabulated, and eight look-ups then clear a row.
    """
    rows, words = matrix.shape
    pivots = np.empty(columns, np.int32)
    rank = 0
    span = _TABLE_VECTORS * WORDS
    tables = np.zeros((8 * 256, span), np.uint64)
    for word in range((columns + 63) >> 6):
        first = rank
        rank = _find_pivots(matrix, word, columns, pivots, rank)
        row_of = np.full(64, -1)
        for row in range(first, rank):
            row_of[pivots[row] & 63] = row
        keys = matrix[:, word].copy().view(np.uint8)
        for left in range(word - word % WORDS, words, span):
            if has_expired(deadline):
                return pivots[:0]
            width = min(span, words - left)
            for entry in range(8 * 256):
                if entry & 255:
                    row = row_of[8 * (entry >> 8) + lowest_bit(np.uint64(entry))]
                    for at in range(0, width, WORDS):
                        total = load(tables, (entry & (entry - 1)) * span + at)
                        if row >= 0:
                            total ^= load(matrix, row * words + left + at)
                        store(tables, entry * span + at, total)
            for row in range(rank, rows):
                for at in range(0, width, WORDS):
                    total = load(matrix, row * words + left + at)
                    for byte in range(8):
                        entry = 256 * byte + keys[unsigned64(8 * row + byte)]
                        total ^= load(tables, entry * span + at)
                    store(matrix, row * words + left + at, total)
    return pivots[:rank]


@kernel
def _back_substitute(matrix: BitMatrix, pivots: Int32s, count: int) -> Bytes:
    """A solution of a consistent echelon system, with its free unknowns at zero."""
    solution = np.zeros(matrix.shape[1], np.uint64)
    values = np.zeros(count, np.uint8)
    solution[count >> 6] = bits.bit(count)
    for row in range(len(pivots) - 1, -1, -1):
        overlap = np.uint64(0)
        for word in range(len(solution)):
            overlap ^= matrix[row, word] & solution[word]
        if popcount(overlap) & 1:
            solution[pivots[row] >> 6] |= bits.bit(pivots[row])
            values[pivots[row]] = 1
    return values
