"""XOR systems in DIMACS CNF: `x` lines, and XORs spelled as complete groups of plain clauses."""

from collections.abc import Iterator

import numpy as np

from planted.data.system import XorSystem
from planted.formats.contract import Equations, counted
from planted.formats.table import Table
from planted.kernels.arrays import Doubles, Int32s, Int64s

_BATCH_SLOTS = 1 << 17  # variables in one piece of a file
_LONGEST_CLAUSE = 30  # a longer XOR would take more clauses than a file may have
_LEFT_OVER = (
    "this clause is left over: plain clauses must form complete XORs, each as all 2^(k-1) clauses"
    " on the same k variables"
)


def read(table: Table, n: int, declared: int) -> Equations:
    fields, opens_xor = _body(table)
    literals = table.whole(fields)
    table.require(np.abs(literals) <= n, fields, f"variable {{}} is not within 1 to {n}")
    is_end = literals == 0
    is_first = np.concatenate([[True], is_end])[:-1]
    table.require(is_first | ~opens_xor, fields, "the equation before this one does not end with 0")
    if len(fields) and not is_end[-1]:
        raise table.error(fields[-1], "the file is cut short: its last equation has no final 0")
    is_xor = opens_xor[is_first]
    places = fields[is_first]
    starts = np.concatenate([[0], np.flatnonzero(is_end) - np.arange(len(places))]).astype(np.int32)
    if len(places) and starts[-1] == starts[-2] and not is_xor[-1]:  # a final lone 0
        is_xor = is_xor[:-1]
        places = places[:-1]
        starts = starts[:-1]
    if len(places) < declared:
        message = f"the file is cut short: it has {len(places):,} of the {declared:,} declared"
        raise table.error(len(table.starts) - 1, message)
    if len(places) > declared:
        table.reading.notes.append(f"the header declares {declared:,}, and {len(places):,} follow")
    literals = literals[~is_end]
    minuses = np.diff(np.concatenate([[0], np.cumsum(literals < 0, dtype=np.int32)])[starts])
    # An x line asks for odd parity, and a clause forbids the parity of its minuses: the same sign.
    weights: Doubles = np.where(minuses % 2, 1.0, -1.0)
    system = XorSystem(n, starts, (np.abs(literals) - 1).astype(np.int32), weights)
    if is_xor.all():
        return Equations(system)
    kept = is_xor.copy()
    for arity in np.unique(system.arities[~is_xor]).tolist():
        clauses = np.flatnonzero(~is_xor & (system.arities == arity))
        table.require(
            np.full(len(clauses), 0 < arity <= _LONGEST_CLAUSE), places[clauses], _LEFT_OVER
        )
        rows = literals[starts[clauses, None] + np.arange(arity)]
        kept[clauses[_one_for_each_xor(table, rows, places[clauses])]] = True
    spelled = counted(int((kept & ~is_xor).sum()), "equation")
    table.reading.notes.append(
        f"{spelled} recovered from {counted(int((~is_xor).sum()), 'clause')}"
    )
    return Equations(system.select(kept))


def _body(table: Table) -> tuple[Int32s, np.ndarray]:
    """The fields that hold literals, and which of them directly follow an x."""
    firsts = table.firsts[1:]
    leads = table.bytes[table.starts[firsts]]
    end = len(table.starts)
    if (trailer := leads == ord("%")).any():  # SATLIB closes its files with `%` and `0`
        end = firsts[trailer.argmax()]
        rest = np.arange(end + 1, len(table.starts), dtype=np.int32)
        table.require(table.whole_or_not(rest) == 0, rest, "{} follows the closing %")
    marked = firsts[(leads == ord("x")) & (firsts < end)]
    table.starts[marked] += 1
    is_bare = table.starts[marked] == table.ends[marked]
    table.require(marked + is_bare < end, marked, "the file is cut short after an x")
    is_literal = np.ones(end, bool)
    opens_xor = np.zeros(end, bool)
    is_literal[: table.firsts[0] + 4] = is_literal[marked[is_bare]] = False
    opens_xor[marked + is_bare] = True
    table.require(is_literal[marked + is_bare], marked, "an x has no equation")
    return np.flatnonzero(is_literal).astype(np.int32), opens_xor[is_literal]


def _one_for_each_xor(table: Table, rows: Int64s, places: Int32s) -> Int64s:
    """Of clauses of one length, one for each XOR that they spell, repeats included."""
    arity = rows.shape[1]
    rows = np.take_along_axis(rows, np.abs(rows).argsort(axis=1), axis=1)
    variables = np.abs(rows)
    is_negated = rows < 0
    table.require(np.diff(variables).min(axis=1, initial=1) > 0, places, _LEFT_OVER)
    patterns = (is_negated << np.arange(arity)).sum(axis=1)
    keys = np.column_stack([variables, is_negated.sum(axis=1) % 2]).astype(np.int32, order="C")
    _, group, sizes = np.unique(
        keys.view(f"V{4 * arity + 4}").ravel(), return_inverse=True, return_counts=True
    )
    _, kind, repeats = np.unique(group << arity | patterns, return_inverse=True, return_counts=True)
    table.require(repeats[kind] << arity - 1 == sizes[group], places, _LEFT_OVER)
    return np.flatnonzero(patterns >> 1 == 0)


def _without_empty_equations(system: XorSystem) -> XorSystem:
    """An equation needs a literal to carry its sign, so an empty one gets a variable twice."""
    is_empty = system.arities == 0
    if not is_empty.any():
        return system
    variables = np.insert(system.variables, np.repeat(system.starts[:-1][is_empty], 2), 0)
    starts = np.concatenate([[0], np.cumsum(system.arities + 2 * is_empty)]).astype(np.int32)
    return XorSystem(system.n, starts, variables, system.weights)


def write(system: XorSystem) -> Iterator[bytes]:
    yield f"p cnf {system.n} {system.m}\n".encode()
    system = _without_empty_equations(system)
    stride = max(1, _BATCH_SLOTS * system.m // max(len(system.variables), 1))
    for first in range(0, system.m, stride):
        starts = system.starts[first : first + stride + 1]
        literals = system.variables[starts[0] : starts[-1]] + 1
        literals[starts[:-1][system.weights[first : first + stride] > 0] - starts[0]] *= -1
        template = "".join("x" + "%d " * arity + "0\n" for arity in np.diff(starts).tolist())
        yield (template % tuple(literals.tolist())).encode()
