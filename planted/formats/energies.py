"""What a file's rows mean as an Ising model or a QUBO. Conventions differ by factors of two, so
`notes` always says which was used."""

import itertools
import json
import re
from dataclasses import replace

import numpy as np

from planted.core import limits
from planted.core.cells import as_number, is_number
from planted.core.errors import InvalidInput
from planted.data.graph import pair_keys
from planted.data.quadratic import Quadratic
from planted.formats.contract import Edges, Reading, is_listed_both_ways
from planted.instance import Instance

# Comments for what a format has no place for: our own, and that of dimod's lists of terms.
_STATEMENTS = (rb"planted (offset|sense) *[:=] *(\S*)", rb"(vartype) *[:=] *(\S*)")
_MARK_BYTES = 40  # before a statement, in which its comment must begin
_VARIABLE_TYPES = {"SPIN": False, "BINARY": True}
_EXACT_ASYMMETRY = 1e-13  # what rounding in double precision leaves


def statements(instance: Instance, mark: str) -> bytes:
    """Comments that give an energy's kind of variables, and any offset or sense."""
    data = instance.data
    if not isinstance(data, Quadratic):
        return b""
    offset = f"{mark} planted offset: {json.dumps(data.offset)}\n" * bool(data.offset)
    kind = f"{mark} vartype={'BINARY' if data.is_binary else 'SPIN'}\n"
    return (kind + offset + f"{mark} planted sense: max\n" * (data.sense > 0)).encode()


def energy_of(edges: Edges, reading: Reading) -> Quadratic:
    settings = reading.settings
    is_binary = reading.problem.answer == "bits"
    edges = _with_statements(edges, reading)
    if edges.is_binary not in (None, is_binary):
        kind = "qubo" if edges.is_binary else "ising"
        raise InvalidInput(f"by its own word this file is for the problem `{kind}`; read it so")
    for name in ("min_weight", "weights", "loops"):
        if getattr(settings, name) is not None:
            raise InvalidInput(f"{name}: this is for graphs, and would change the energy")
    edges = _as_terms(edges, is_binary, reading)
    if not abs(edges.offset) <= limits.WEIGHT:
        raise InvalidInput(f"the offset must be a number within ±{limits.WEIGHT:g}")
    is_greatest = (settings.sense or edges.sense) == "max"
    offset = f", with an offset of {edges.offset:.10g}" * bool(edges.offset)
    aim = "greatest energy is sought" if is_greatest else "least energy is sought"
    reading.notes.append(f"the {aim}{offset}")
    terms = Quadratic.from_rows(edges.n, edges.pairs, edges.all_weights)
    return replace(terms, is_binary=is_binary, offset=edges.offset, sense=1 if is_greatest else -1)


def _with_statements(edges: Edges, reading: Reading) -> Edges:
    """It finds the words first and their comment's mark after, which is quick in a large file."""
    data = reading.data
    for found in itertools.chain(*(re.finditer(pattern, data) for pattern in _STATEMENTS)):
        before = data[max(found.start() - _MARK_BYTES, 0) : found.start()]
        if not re.search(rb"(^|[\r\n])[ \t]*[#c%][ \t]*\Z", before):
            continue
        value = found[2].decode(errors="replace")
        if found[1] == b"sense" and value in ("min", "max"):
            edges = replace(edges, sense="max" if value == "max" else "min")
        elif found[1] == b"vartype" and value.upper() in _VARIABLE_TYPES:
            edges = replace(edges, is_binary=_VARIABLE_TYPES[value.upper()])
        elif found[1] == b"offset" and is_number(value):
            edges = replace(edges, offset=as_number(value))
        else:
            raise reading.error_at(found.start(), f"{value!r:.40} is no {found[1].decode()}")
    return edges


def _as_terms(edges: Edges, is_binary: bool, reading: Reading) -> Edges:
    """A QUBO's matrix is xᵀQx. An Ising model's symmetric matrix has each coupling once."""
    notes = reading.notes
    weights = edges.all_weights
    is_mirrored = is_listed_both_ways(edges.pairs, weights)
    if is_binary and edges.layout == "sized" and not is_mirrored:
        raise InvalidInput(
            "under `N M`, a row off the diagonal may count twice, as in Biq Mac's files, or once;"
            " for once give `format=edgelist`, and for twice use spaces and number from 1"
        )
    is_triangle = edges.layout in ("triangle", "biq mac") and not _has_both_triangles(edges)
    if is_binary and is_triangle:
        notes.append(
            "read as a triangle of a symmetric Q, as Biq Mac and OR-Library have it, so a row off"
            " the diagonal counts twice; with `format=edgelist` each row is one term"
            if edges.layout == "biq mac"
            else "read as a triangle of a symmetric Q, so an entry off the diagonal counts twice"
        )
        return replace(edges, weights=np.where(edges.is_loop, weights, 2 * weights))
    if edges.layout in ("terms", "sized") or not is_mirrored or reading.settings.repeats == "sum":
        both = "; pairs are listed both ways, and both rows count" * is_mirrored
        what = "row" if edges.layout != "matrix" else "entry of the matrix"
        notes.append(f"each {what} is one term, and one with i = j is linear{both}")
    elif is_binary:
        notes.append("the energy is xᵀQx, in which both triangles of the matrix count")
    elif not is_listed_both_ways(edges.pairs, weights, _EXACT_ASYMMETRY):
        raise InvalidInput(
            "the matrix is nearly symmetric, but not quite; make it so to count each coupling once,"
            " or give `repeats=sum` to count both triangles"
        )
    else:
        notes.append(
            "the matrix is symmetric, so each coupling counts once; the diagonal is the field"
        )
        return edges.select(edges.pairs[:, 0] <= edges.pairs[:, 1])
    return edges


def _has_both_triangles(edges: Edges) -> bool:
    """Whether some pair is listed in each direction."""
    first, second = edges.pairs.T
    above, below = (pair_keys(edges.pairs[side]) for side in (first < second, first > second))
    return bool(len(above) and len(below) and np.isin(below, above).any())
