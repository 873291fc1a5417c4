"""An instance's arrays as bytes, for storage: numpy's `.npz`, with no pickle.

The names and meanings of these arrays are part of the stored format.
"""

import io
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.data.graph import DenseGraph, Graph, SparseGraph
from planted.data.quadratic import Quadratic
from planted.data.system import XorSystem
from planted.instance import Instance
from planted.kernels.vector import aligned_zeros
from planted.specs.results import InstanceInfo


def describe(instance: Instance, instance_id: str) -> InstanceInfo:
    return InstanceInfo(
        id=instance_id,
        name=instance.name,
        problem=instance.problem,
        n=instance.n,
        m=instance.m,
        format=instance.format,
        notes=list(instance.notes),
        preview=instance.preview,
        model=instance.model,
        arities=list(instance.arities) if isinstance(instance.data, XorSystem) else None,
        sense="max" if instance.sense != instance.definition.sense else None,
    )


def pack(instance: Instance) -> memoryview:
    data = instance.data
    arrays: dict[str, Any]
    if isinstance(data, XorSystem):
        arrays = {"arities": _narrowed(data.arities), "variables": data.variables}
        arrays["weights"] = _narrowed(data.weights)
        if isinstance(data, Quadratic):
            arrays["energy"] = np.array([data.is_binary, data.offset, data.sense], float)
    elif isinstance(data, DenseGraph):
        arrays = {"bits": data.bits}
    else:
        firsts = np.searchsorted(data.edges[:, 0], np.arange(data.n + 1, dtype=np.int32))
        arrays = {"later_counts": _narrowed(np.diff(firsts)), "later": data.edges[:, 1].copy()}
    if instance.labels is not None:
        arrays["labels"] = np.frombuffer(json.dumps(instance.labels).encode(), np.uint8)
    if instance.hidden is not None:
        arrays["truth"] = instance.hidden
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    return packed.getbuffer()


def unpack(info: InstanceInfo, packed: bytes) -> Instance:
    arrays = _arrays(packed)
    return Instance(
        info.problem,
        _data(info.n, arrays),
        json.loads(arrays["labels"].tobytes()) if "labels" in arrays else None,
        info.format,
        tuple(info.notes),
        info.model,
        arrays.get("truth"),
        name=info.name,
    )


def unpack_data(n: int, packed: bytes) -> XorSystem | Graph:
    return _data(n, _arrays(packed))


def _arrays(packed: bytes) -> dict[str, NDArray[Any]]:
    with np.load(io.BytesIO(packed), allow_pickle=False) as stored:
        return dict(stored)


def _data(n: int, arrays: dict[str, NDArray[Any]]) -> XorSystem | Graph:
    if "variables" in arrays:
        starts = np.concatenate([[0], arrays["arities"].cumsum(dtype=np.int32)]).astype(np.int32)
        rows = n, starts, arrays["variables"], arrays["weights"].astype(float)
        if "energy" not in arrays:
            return XorSystem(*rows)
        is_binary, offset, sense = arrays["energy"].tolist()
        return Quadratic(*rows, bool(is_binary), offset, 1 if sense > 0 else -1)
    if "bits" in arrays:
        matrix = aligned_zeros(arrays["bits"].shape, np.uint64)
        matrix[:] = arrays["bits"]
        return DenseGraph(matrix)
    owners = np.repeat(np.arange(n, dtype=np.int32), arrays["later_counts"])
    return SparseGraph(n, np.column_stack([owners, arrays["later"]]))


def _narrowed(values: NDArray[Any]) -> NDArray[Any]:
    """As single bytes, if that loses nothing."""
    narrow = values.clip(-127, 127).astype(np.int8)
    return narrow if np.array_equal(narrow, values) else values
