"""What `read` and `upload` take: a file, or one of Python's own graphs and arrays."""

import csv
import itertools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from planted.core import limits
from planted.core.attributes import (
    Attribute,
    choose_names,
    choose_weight,
    name_attributes,
    note_attributes,
)
from planted.core.cells import could_be_terms, describe
from planted.core.errors import InvalidInput
from planted.problems import PROBLEMS
from planted.specs.reading import ReadSettings

_SAMPLE = 100  # values that tell an attribute of numbers from one of words

if TYPE_CHECKING:  # a client that only sends files never loads numpy
    import numpy as np
    from numpy.typing import NDArray


class File(NamedTuple):
    data: bytes
    name: str = ""
    format: str | None = None
    header: bool | None = None


class Arrays(NamedTuple):
    """A graph or system that needs no parsing."""

    labels: list[str]
    rows: "NDArray[np.int32]"  # the vertices or variables of each edge or equation, from 0
    weights: "NDArray[np.float64] | None"
    is_system: bool = False
    notes: tuple[str, ...] = ()
    offset: float = 0.0  # of an energy

    def as_file(self) -> File:
        """In our own JSON, to be sent to a service."""
        import numpy as np

        if self.weights is not None and not np.isfinite(np.append(self.weights, self.offset)).all():
            raise InvalidInput("weights: one is not a finite number")
        document: dict[str, object] = {
            "n": len(self.labels),
            "labels": self.labels,
            "equations" if self.is_system else "edges": (self.rows + 1).tolist(),
            "weights": None if self.weights is None else self.weights.tolist(),
        }
        if self.offset:
            document["offset"] = self.offset
        return File(msgspec.json.encode(document), "", "json")


def problem_of(source: Any) -> str:
    """That of a dimod model, which is the only source that knows its own."""
    if not _is_dimod(source):
        raise InvalidInput(f"problem: choose from {', '.join(PROBLEMS)}")
    answer = "bits" if source.vartype.name == "BINARY" else "spins"
    return next(p.name for p in PROBLEMS.values() if (p.data, p.answer) == ("terms", answer))


def take(source: Any, settings: ReadSettings) -> tuple[bytes | Arrays, ReadSettings]:
    """A file's bytes or a graph's arrays, and the settings that still apply. `source` is one of:

    - a path, or a file's bytes;
    - a networkx or igraph graph, whose vertices keep their names;
    - a dimod binary quadratic model, or a mapping from pairs to weights;
    - a pandas frame, which is read as a table or a matrix with names;
    - a square scipy or numpy matrix, whose vertices are named from 0;
    - an array with a row `u, v` or `u, v, weight` for each edge;
    - for XOR, a pair of arrays: variables (m × arity, from 0) and right-hand sides (±1).
    """
    try:
        taken = _take(source, settings)
    except InvalidInput:
        raise
    except (TypeError, ValueError) as error:
        kind = type(source).__name__
        raise InvalidInput(f"this {kind} has a bad weight or row: {error}") from None
    changes: dict[str, object]
    if isinstance(taken, File):
        header = taken.header if settings.header is None else settings.header
        name = settings.filename or taken.name
        changes = {"format": taken.format or settings.format, "filename": name, "header": header}
        return taken.data, settings.model_copy(update=changes)
    changes = (
        {"format": "json"}
        if taken.is_system
        else {"format": "json", "weight": None, "labels": None}
    )
    return taken, settings.model_copy(update=changes)


def read_path(path: str | os.PathLike[str]) -> File:
    try:
        return File(Path(path).read_bytes(), Path(path).name)
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from None


def _take(source: Any, settings: ReadSettings) -> File | Arrays:
    if isinstance(source, bytes):
        return File(source)
    if isinstance(source, str | os.PathLike):
        return read_path(source)
    if _is_dimod(source):
        return _from_dimod(source, settings)
    if isinstance(source, Mapping):
        return _from_terms(source)
    if hasattr(source, "to_csv") and hasattr(source, "columns"):
        return _from_frame(source, settings)
    if hasattr(source, "nodes"):
        return _from_networkx(source, settings)
    if hasattr(source, "get_edgelist"):
        return _from_igraph(source, settings)
    if isinstance(source, tuple) and len(source) == 2:
        return _from_equations(*source)
    return _from_array(source, settings)


def _is_dimod(source: Any) -> bool:
    """Its other models, and its networkx graphs, hold terms that would be lost."""
    if hasattr(source, "vartype") and not hasattr(source, "to_numpy_vectors"):
        raise InvalidInput(f"make this {type(source).__name__} a dimod BinaryQuadraticModel first")
    return hasattr(source, "vartype")


def _from_terms(terms: Mapping[Any, Any]) -> Arrays:
    import numpy as np

    if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in terms):
        raise InvalidInput("a mapping must go from pairs (u, v) to their weights")
    number_of: dict[object, int] = {}
    ends = [number_of.setdefault(end, len(number_of)) for pair in terms for end in pair]
    rows = np.array(ends, np.int32).reshape(-1, 2)
    return Arrays(list(map(str, number_of)), rows, np.array(list(terms.values()), float))


def _from_dimod(model: Any, settings: ReadSettings) -> Arrays:
    import numpy as np

    if (problem := problem_of(model)) != settings.problem:
        raise InvalidInput(f"problem: this model's variables make it `{problem}`")
    variables = list(model.variables)
    linear, (heads, tails, couplings), offset = model.to_numpy_vectors(variables)
    held = np.flatnonzero(linear)
    rows = np.concatenate([np.column_stack([held, held]), np.column_stack([heads, tails])])
    weights = np.concatenate([linear[held], couplings]).astype(float)
    return Arrays(list(map(str, variables)), rows.astype(np.int32), weights, offset=float(offset))


def _from_frame(frame: Any, settings: ReadSettings) -> File:
    """An index is kept if it names the rows of a matrix, or has a name of its own."""
    rows, columns = frame.shape
    is_matrix = rows == columns and set(frame.index) == set(frame.columns)
    is_numbered = list(frame.columns) == list(range(columns))
    if is_matrix and is_numbered:
        return _from_array(frame.loc[frame.columns].to_numpy(), settings)
    text = frame.to_csv(
        sep="\t",
        index=is_matrix or any(name is not None for name in frame.index.names),
        header=not is_numbered,
        quoting=csv.QUOTE_NONNUMERIC,
    )
    if is_matrix:
        return File(text.encode(), format="matrix")
    return File(text.encode(), format="edgelist", header=not is_numbered)


def _from_networkx(graph: Any, settings: ReadSettings) -> Arrays:
    number_of = {vertex: number for number, vertex in enumerate(graph.nodes)}
    ends: list[int] = []
    records = []
    for u, v, attributes in graph.edges(data=True):
        ends += number_of[u], number_of[v]
        records.append(attributes)
    # Its vertices are names already, so an attribute names them only on request.
    vertices = [attributes for _, attributes in graph.nodes(data=True)] if settings.labels else []
    ids = [str(vertex) for vertex in number_of]
    return _from_attributes(ids, ends, _columns(vertices), _columns(records), settings)


def _columns(records: list[dict[Any, Any]]) -> dict[str, list[Any]]:
    keys = dict.fromkeys(itertools.chain.from_iterable(records))
    return {str(key): [record.get(key) for record in records] for key in keys}


def _from_igraph(graph: Any, settings: ReadSettings) -> Arrays:
    ids = [str(vertex) for vertex in range(graph.vcount())]
    vertices = {title: graph.vs[title] for title in graph.vs.attributes()}
    edges = {title: graph.es[title] for title in graph.es.attributes()}
    ends = list(itertools.chain.from_iterable(graph.get_edgelist()))
    return _from_attributes(ids, ends, vertices, edges, settings)


def _from_attributes(
    ids: list[str],
    ends: list[int],
    vertices: Mapping[str, list[Any]],
    edges: Mapping[str, list[Any]],
    settings: ReadSettings,
) -> Arrays:
    """Each attribute has a value for every vertex or edge, which may be None."""
    import numpy as np

    notes: list[str] = []
    candidates = {
        title: [None if name is None else str(name) for name in vertices[title]]
        for title in name_attributes(list(vertices), settings.labels)
    }
    labels = choose_names(ids, candidates, notes, is_asked=settings.labels is not None)
    attributes = [_describe(title, values) for title, values in edges.items()]
    place = choose_weight(attributes, settings.weight, is_needed=settings.needs_exact_weights)
    note_attributes(attributes, place, notes)
    weights = None
    if place is not None:
        values = edges[attributes[place].title]
        weights = np.array([1.0 if value is None else float(value) for value in values])
    return Arrays(labels, np.array(ends, np.int32).reshape(-1, 2), weights, notes=tuple(notes))


def _describe(title: str, values: list[Any]) -> Attribute:
    present = (value for value in values if value is not None)
    return describe(title, [str(value) for value in itertools.islice(present, _SAMPLE)])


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


def _from_array(source: Any, settings: ReadSettings) -> File:
    import numpy as np
    from scipy import sparse

    format = settings.format
    is_sparse = sparse.issparse(source)
    array = source if is_sparse else np.asarray(source)
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise InvalidInput(f"cannot take this {type(source).__name__} as a graph of numbers")
    rows, columns = array.shape
    is_energy = PROBLEMS[settings.problem].data == "terms"
    is_small_square = rows == columns <= 3 and not is_sparse
    if is_small_square and format is None and (not is_energy or could_be_terms(array)):
        raise InvalidInput("this array may be edges or a matrix; give format='edgelist' or 'mtx'")
    if rows == columns and format != "edgelist":
        return _from_coefficients(array) if is_energy else _from_matrix(array)
    if is_sparse or columns not in (2, 3) or (array[:, :2] % 1).any():
        raise InvalidInput(f"a {rows} × {columns} array is neither square nor rows of whole u, v")
    if array.dtype.kind == "f" and np.abs(array[:, :2]).max(initial=0) > 2**53:
        raise InvalidInput("ids this large are not exact as floats; give an array of integers")
    weights = array[:, 2].astype(float) if columns == 3 else np.ones(rows)
    return _edge_list(array[:, :2], weights, isolated=[])


def _from_coefficients(array: Any) -> File:
    """Whole, since its problem decides what its two triangles mean."""
    import numpy as np
    from scipy import sparse

    matrix = sparse.coo_array(array, dtype=float)
    n = matrix.shape[0]
    rows, columns = (np.add(places, 1).tolist() for places in matrix.coords)
    head = ["%%MatrixMarket matrix coordinate real general", f"{n} {n} {matrix.nnz}"]
    lines = map("{} {} {}".format, rows, columns, matrix.data.tolist())
    return File("\n".join([*head, *lines, ""]).encode(), "", "mtx")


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
