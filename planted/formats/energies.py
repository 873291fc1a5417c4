"""What a file's rows mean as an Ising model or a QUBO. Conventions differ by factors of two, so
`notes` always says which was used."""

import json
import re
from dataclasses import replace

import numpy as np

from planted.core import limits
from planted.core.cells import as_number, is_number
from planted.core.errors import InvalidInput
from planted.data.quadratic import Quadratic
from planted.formats.contract import Edges, Reading, is_listed_both_ways
from planted.instance import Instance

# Our own comments, for what a format has no place for.
_STATEMENT = re.compile(rb"^[#c%] planted (offset|sense): *(\S+)\s*?$", re.MULTILINE)
_HEAD_BYTES = 4096


def statements(instance: Instance, mark: str) -> bytes:
    """Comments that give an energy's offset and sense, where they are not the usual ones."""
    data = instance.data
    if not isinstance(data, Quadratic):
        return b""
    offset = f"{mark} planted offset: {json.dumps(data.offset)}\n" * bool(data.offset)
    return (offset + f"{mark} planted sense: max\n" * (data.sense > 0)).encode()


def energy_of(edges: Edges, reading: Reading) -> Quadratic:
    settings = reading.settings
    is_binary = reading.problem.answer == "bits"
    if edges.is_binary not in (None, is_binary):
        kind = "qubo" if edges.is_binary else "ising"
        raise InvalidInput(f"by its own word this file is for the problem `{kind}`; read it so")
    for name in ("min_weight", "weights", "loops"):
        if getattr(settings, name) is not None:
            raise InvalidInput(f"{name}: this is for graphs, and would change the energy")
    edges = _as_terms(_with_statements(edges, reading), is_binary, reading)
    if not abs(edges.offset) <= limits.WEIGHT:
        raise InvalidInput(f"the offset must be a number within ±{limits.WEIGHT:g}")
    is_greatest = (settings.sense or edges.sense) == "max"
    offset = f", with an offset of {edges.offset:.10g}" * bool(edges.offset)
    aim = "greatest energy is sought" if is_greatest else "least energy is sought"
    reading.notes.append(f"the {aim}{offset}")
    terms = Quadratic.from_rows(edges.n, edges.pairs, edges.all_weights)
    return replace(terms, is_binary=is_binary, offset=edges.offset, sense=1 if is_greatest else -1)


def _with_statements(edges: Edges, reading: Reading) -> Edges:
    for found in _STATEMENT.finditer(reading.data, 0, _HEAD_BYTES):
        value = found[2].decode(errors="replace")
        if found[1] == b"sense" and value in ("min", "max"):
            edges = replace(edges, sense="max" if value == "max" else "min")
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
    is_triangle = edges.layout in ("triangle", "biq mac") and not is_mirrored
    if is_binary and is_triangle:
        notes.append(
            "read as a triangle of a symmetric Q, as Biq Mac and OR-Library have it, so a row off"
            " the diagonal counts twice; with `format=edgelist` each row is one term"
            if edges.layout == "biq mac"
            else "read as a triangle of a symmetric Q, so an entry off the diagonal counts twice"
        )
        return replace(edges, weights=np.where(edges.is_loop, weights, 2 * weights))
    if edges.layout == "terms" or not is_mirrored or reading.settings.repeats == "sum":
        both = "; pairs are listed both ways, and both rows count" * is_mirrored
        what = "row" if edges.layout != "matrix" else "entry of the matrix"
        notes.append(f"each {what} is one term, and one with i = j is linear{both}")
    elif is_binary:
        notes.append("the energy is xᵀQx, in which both triangles of the matrix count")
    else:
        notes.append(
            "the matrix is symmetric, so each coupling counts once; the diagonal is the field"
        )
        return edges.select(edges.pairs[:, 0] <= edges.pairs[:, 1])
    return edges
