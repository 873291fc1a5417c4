"""What `read` and `upload` take: a file, or one of Python's own graphs and arrays."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from planted.core import limits
from planted.core.errors import InvalidInput

if TYPE_CHECKING:  # a client that only sends files never loads numpy
    import numpy as np
    from numpy.typing import NDArray


class File(NamedTuple):
    data: bytes
    name: str = ""
    format: str | None = None


class Arrays(NamedTuple):
    """A graph or system that needs no parsing."""

    labels: list[str]
    rows: "NDArray[np.int32]"  # the vertices or variables of each edge or equation, from 0
    weights: "NDArray[np.float64]"
    is_system: bool = False

    def as_file(self) -> File:
        """In our own JSON, to be sent to a service."""
        document = {
            "n": len(self.labels),
            "labels": self.labels,
            "equations" if self.is_system else "edges": (self.rows + 1).tolist(),
            "weights": self.weights.tolist(),
        }
        return File(json.dumps(document, separators=(",", ":")).encode(), "", "json")


def as_file(source: Any, format: str | None) -> File:
    taken = take(source, format)
    return taken if isinstance(taken, File) else taken.as_file()


def take(source: Any, format: str | None) -> File | Arrays:
    """`source` is one of:

    - a path, or a file's bytes;
    - a networkx graph, whose vertices keep their names, and whose edges may have a `weight`;
    - a square scipy or numpy matrix, whose vertices are named from 0;
    - an array with a row `u, v` or `u, v, weight` for each edge;
    - for XOR, a pair of arrays: variables (m × arity, from 0) and right-hand sides (±1).
    """
    if isinstance(source, bytes):
        return File(source, "", format)
    if isinstance(source, str | os.PathLike):
        try:
            return File(Path(source).read_bytes(), Path(source).name, format)
        except OSError as error:
            raise InvalidInput(f"cannot read {source}: {error.strerror}") from None
    try:
        if hasattr(source, "nodes"):
            return _from_networkx(source)
        if isinstance(source, tuple) and len(source) == 2:
            return _from_equations(*source)
        return _from_array(source, format)
    except InvalidInput:
        raise
    except (TypeError, ValueError) as error:
        raise InvalidInput(
            f"this {type(source).__name__} has a bad weight or row: {error}"
        ) from None


def _from_networkx(graph: Any) -> Arrays:
    import numpy as np

    number_of = {vertex: number for number, vertex in enumerate(graph.nodes)}
    ends: list[int] = []
    weights = []
    for u, v, weight in graph.edges(data="weight", default=1):
        ends += number_of[u], number_of[v]
        weights.append(float(weight))
    labels = [str(vertex) for vertex in number_of]
    return Arrays(labels, np.array(ends, np.int32).reshape(-1, 2), np.array(weights))


def _from_equations(variables: Any, right_sides: Any) -> Arrays:
    import numpy as np

    variables = np.asarray(variables)
    right_sides = np.array(right_sides, float)
    is_table = variables.ndim == 2 and variables.dtype.kind in "iu" and (variables >= 0).all()
    if not is_table or right_sides.shape != variables.shape[:1] or not right_sides.all():
        raise InvalidInput("expected an m × arity array of integers, and m right-hand sides of ±1")
    n = int(variables.max(initial=0)) + 1
    limits.require_at_most(n, limits.VERTICES, "variables")
    labels = [str(variable) for variable in range(n)]
    return Arrays(labels, variables.astype(np.int32), right_sides, is_system=True)


def _from_array(source: Any, format: str | None) -> File:
    import numpy as np
    from scipy import sparse

    is_sparse = sparse.issparse(source)
    array = source if is_sparse else np.asarray(source)
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise InvalidInput(f"cannot take this {type(source).__name__} as a graph of numbers")
    rows, columns = array.shape
    if rows == columns <= 3 and not is_sparse and format is None:
        raise InvalidInput("this array may be edges or a matrix; give format='edgelist' or 'mtx'")
    if rows == columns and format != "edgelist":
        return _from_matrix(array)
    if is_sparse or columns not in (2, 3) or (array[:, :2] % 1).any():
        raise InvalidInput(f"a {rows} × {columns} array is neither square nor rows of whole u, v")
    if array.dtype.kind == "f" and np.abs(array[:, :2]).max(initial=0) > 2**53:
        raise InvalidInput("ids this large are not exact as floats; give an array of integers")
    weights = array[:, 2].astype(float) if columns == 3 else np.ones(rows)
    return _edge_list(array[:, :2], weights, isolated=[])


def _from_matrix(array: Any) -> File:
    import numpy as np
    from scipy import sparse

    matrix = sparse.coo_array(array, dtype=float)
    if not (matrix - matrix.T).count_nonzero():
        matrix = sparse.coo_array(sparse.triu(matrix))
    matrix.sum_duplicates()
    is_edge = matrix.data != 0
    ends = np.column_stack(matrix.coords)[is_edge]
    degrees = np.bincount(ends.ravel(), minlength=array.shape[0])
    return _edge_list(ends, matrix.data[is_edge], np.flatnonzero(degrees == 0).tolist())


def _edge_list(ends: Any, weights: Any, isolated: list[int]) -> File:
    columns = (ends if ends.dtype.kind in "iu" else ends.astype("int64")).T.tolist()
    if (weights != 1).any():
        columns.append(weights.tolist())
    lines = map(" ".join(["{}"] * len(columns)).format, *columns)
    head = ["# planted edge list.", *(f'# isolated: "{vertex}"' for vertex in isolated)]
    return File("\n".join([*head, *lines, ""]).encode(), "", "edgelist")
