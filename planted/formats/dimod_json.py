"""A binary quadratic model of dimod's, as its `to_serializable` gives it."""

import re
from dataclasses import replace
from typing import Annotated, Any, Literal, cast

import msgspec
import numpy as np

from planted.core import limits
from planted.core.errors import InvalidInput
from planted.formats import native
from planted.formats.contract import Edges, Reading, pair_up
from planted.sources import Arrays

_TYPE = re.compile(rb'"type"\s*:\s*"BinaryQuadraticModel"')
_Index = Annotated[int, msgspec.Meta(ge=0, le=limits.VERTICES)]


class _Model(msgspec.Struct):
    variable_labels: list[Any]
    variable_type: Literal["SPIN", "BINARY"]
    offset: float
    linear_biases: list[float]
    quadratic_biases: list[float]
    quadratic_head: list[_Index]
    quadratic_tail: list[_Index]


def recognises(data: bytes) -> bool:
    return native.recognises(data) and _TYPE.search(data) is not None


def read(reading: Reading) -> Edges:
    limits.require_at_most(len(reading.data), limits.MARKUP_BYTES, "bytes of dimod's JSON")
    model: _Model = native.decode(reading, reading.data, _Model, "dimod's JSON")
    n = len(model.variable_labels)
    ends = model.quadratic_head, model.quadratic_tail
    if len(model.linear_biases) != n or any(
        len(each) != len(model.quadratic_biases) for each in ends
    ):
        raise InvalidInput("dimod's JSON: its lists differ in length")
    pairs = pair_up(*map(np.array, ends))
    if pairs.max(initial=-1) >= n or (pairs[:, 0] == pairs[:, 1]).any():
        raise InvalidInput("dimod's JSON: an interaction is not of two of its variables")
    linear = np.array(model.linear_biases, float)
    held = np.flatnonzero(linear)
    arrays = Arrays(
        [str(_as_python_has(label)) for label in model.variable_labels],
        np.concatenate([pair_up(held, held), pairs]),
        np.concatenate([linear[held], model.quadratic_biases]),
        offset=model.offset,
    )
    return replace(
        cast(Edges, native.from_arrays(arrays)), is_binary=model.variable_type == "BINARY"
    )


def _as_python_has(label: Any) -> Any:
    """JSON has made lists of its tuples."""
    return tuple(map(_as_python_has, label)) if isinstance(label, list) else label
