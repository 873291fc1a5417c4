"""Python's own graphs and arrays as files, so that they take the same path as any upload."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from planted import limits
from planted.errors import InvalidInput


class File(NamedTuple):
    data: bytes
    name: str = ""
    format: str | None = None


def as_file(source: Any, format: str | None) -> File:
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


def _json(document: dict[str, Any]) -> File:
    return File(json.dumps(document, separators=(",", ":")).encode(), "", "json")


def _from_networkx(graph: Any) -> File:
    number = {vertex: place for place, vertex in enumerate(graph.nodes, 1)}
    rows = list(graph.edges(data="weight", default=1))
    return _json(
        {
            "n": len(number),
            "labels": [str(vertex) for vertex in number],
            "edges": [[number[u], number[v]] for u, v, _ in rows],
            "weights": [float(weight) for _, _, weight in rows],
        }
    )


def _from_equations(variables: Any, right_sides: Any) -> File:
    import numpy as np

    variables, right_sides = np.asarray(variables), np.asarray(right_sides, float)
    if variables.ndim != 2 or variables.dtype.kind not in "iu" or not right_sides.all():
        raise InvalidInput("expected an m × arity array of integers, and m right-hand sides of ±1")
    n = int(variables.max(initial=0)) + 1
    limits.require_at_most(n, limits.VERTICES, "variables")
    rows, labels = (variables.astype(np.int64) + 1).tolist(), [str(i) for i in range(n)]
    return _json({"n": n, "labels": labels, "equations": rows, "weights": right_sides.tolist()})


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
    isolated: Any = []
    if rows == columns and format != "edgelist":
        matrix = sparse.coo_array(array, dtype=float)
        matrix = sparse.coo_array(
            sparse.triu(matrix) if not (matrix - matrix.T).count_nonzero() else matrix
        )
        matrix.sum_duplicates()
        ends, weights = (
            np.column_stack(matrix.coords)[matrix.data != 0],
            matrix.data[matrix.data != 0],
        )
        isolated = np.flatnonzero(np.bincount(ends.ravel(), minlength=rows) == 0).tolist()
    elif is_sparse or columns not in (2, 3) or (array[:, :2] % 1).any():
        raise InvalidInput(f"a {rows} × {columns} array is neither square nor rows of whole u, v")
    elif array.dtype.kind == "f" and np.abs(array[:, :2]).max(initial=0) > 2**53:
        raise InvalidInput("ids this large are not exact as floats; give an array of integers")
    else:
        ends, weights = array[:, :2], array[:, 2].astype(float) if columns == 3 else np.ones(rows)
    cells = (ends if ends.dtype.kind in "iu" else ends.astype(np.int64)).T.tolist() + (
        [weights.tolist()] if (weights != 1).any() else []
    )
    lines = map(" ".join(["{}"] * len(cells)).format, *cells)
    head = ["# planted edge list.", *(f'# isolated: "{vertex}"' for vertex in isolated)]
    return File("\n".join([*head, *lines, ""]).encode(), "", "edgelist")
