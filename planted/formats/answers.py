"""An answer as a file: each vertex's name, with its value or its membership."""

from collections.abc import Iterator

import numpy as np

from planted.core.cells import as_text
from planted.formats import graphml
from planted.formats.writing import BATCH, begun
from planted.instance import Instance
from planted.specs.results import SolveResult
from planted.specs.tables import csv_pieces, origin_json


def _values(result: SolveResult, instance: Instance | None) -> tuple[list[str], list[int]]:
    """Without its instance, a clique has only its members."""
    if result.assignment is not None:
        numbers = range(1, len(result.assignment) + 1)
        return result.labels or list(map(str, numbers)), list(result.assignment)
    members = dict.fromkeys(result.vertices or [])
    names = instance.names(np.arange(instance.n)) if instance else list(members)
    return names, [int(name in members) for name in names]


def answer_csv(result: SolveResult, instance: Instance | None) -> Iterator[str]:
    names, values = _values(result, instance)
    pieces = (
        zip(map(as_text, names[first : first + BATCH]), values[first : first + BATCH], strict=True)
        for first in range(0, len(names), BATCH)
    )
    return csv_pieces(result, ["vertex", "value"], pieces)


def answer_graphml(result: SolveResult, instance: Instance) -> Iterator[bytes]:
    """The instance's graph, in which each vertex has its `value`."""
    return begun(graphml.write(instance, _values(result, instance)[1], origin_json(result)))
