"""Instances from files, and files from instances."""

import codecs
import gzip
import io
import itertools
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from planted import limits
from planted.errors import InvalidInput, TooLarge
from planted.formats import dimacs_binary, registry
from planted.formats.contract import Content, Edges, Equations, Reading, counted, require_size
from planted.graph import Graph, graph_from_pairs, pair_keys, sorted_distinct
from planted.instance import Instance
from planted.specs.base import Problem
from planted.system import XorSystem

GZIP_MAGIC = b"\x1f\x8b"


def read_instance(
    data: bytes,
    problem: Problem,
    *,
    format: str | None = None,
    filename: str = "",
    weights: Literal["sign"] | None = None,
    header: bool | None = None,
) -> Instance:
    """Read a file exactly, or raise `InvalidInput` with the cause and line."""
    if problem not in get_args(Problem) or weights not in (None, "sign"):
        raise InvalidInput(f"problem is one of {get_args(Problem)}, and weights 'sign' or absent")
    data = _unpack(data).removeprefix(codecs.BOM_UTF8)
    if not data or data.isspace():
        raise InvalidInput("the file is empty")
    if format == "dimacs" and dimacs_binary.recognises(data):
        format = "dimacs-binary"
    chosen = registry.named(format) if format else registry.detect(data, filename)
    reading = Reading(data, problem, header)
    if chosen.is_text and (null := data.find(b"\0")) >= 0:
        raise reading.error_at(null, "this is not UTF-8 text, nor a format that `format=` names")
    content = chosen.read(reading)
    built = _system(content, reading) if reading.wants_weights else _graph(content, reading)
    if not built.n:
        raise InvalidInput("the file has no vertices or variables")
    if weights == "sign" and isinstance(built, XorSystem):
        built = replace(built, weights=np.sign(built.weights))
        reading.notes.append("weights reduced to their signs")
    labels = None if isinstance(content, Graph) else content.labels
    return Instance(problem, built, labels, chosen.name, tuple(reading.notes))


def write_instance(instance: Instance, format: str) -> Iterator[bytes]:
    """The file in pieces. If the format cannot hold the instance, this call itself raises."""
    if (write := registry.named(format).write) is None:
        writable = ", ".join(name for name, each in registry.FORMATS.items() if each.write)
        raise InvalidInput(f"format: {format} is only read; choose from {writable}")
    pieces = write(instance)
    return itertools.chain([next(pieces)], pieces)


def _unpack(data: bytes) -> bytes:
    limits.require_at_most(len(data), limits.FILE_BYTES, "bytes")
    if not data.startswith(GZIP_MAGIC):
        return data
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(data)) as packed:
            while piece := packed.read(1 << 22):
                if unpacked.tell() + unpacked.write(piece) > limits.FILE_BYTES:
                    raise TooLarge(f"the file unpacks to more than {limits.FILE_BYTES:,} bytes")
    except (EOFError, OSError, zlib.error) as error:
        raise InvalidInput(f"the gzip file is cut short or damaged: {error}") from None
    return unpacked.getvalue()


def _graph(content: Content, reading: Reading) -> Graph:
    if isinstance(content, Equations):
        raise InvalidInput("this file holds equations, not a graph; read it as problem `xor`")
    if isinstance(content, Graph):
        return content
    graph = graph_from_pairs(content.n, content.pairs)
    if loops := _loops(content):
        reading.notes.append(f"{counted(loops, 'loop')} dropped")
    if repeats := len(content.pairs) - loops - graph.m:
        reading.notes.append(f"{counted(repeats, 'repeated or reversed edge')} merged")
    if content.weights is not None and (content.weights != 1).any():
        reading.notes.append("weights ignored")
    return graph


def _system(content: Content, reading: Reading) -> XorSystem:
    if isinstance(content, Equations):
        if reading.problem == "maxcut":
            raise InvalidInput("this file holds equations, not a graph; read it as problem `xor`")
        return content.system
    if isinstance(content, Graph):
        require_size(content.n, content.m)
        content = Edges(content.n, content.edges)
    if loops := _loops(content):
        reading.notes.append(f"{counted(loops, 'loop')} kept, which no answer can change")
    if repeats := len(content.pairs) - len(sorted_distinct(pair_keys(content.pairs))):
        reading.notes.append(f"{counted(repeats, 'repeated or reversed edge')} counted each time")
    weights = np.ones(len(content.pairs)) if content.weights is None else content.weights
    sign = -1 if reading.problem == "maxcut" else 1
    return XorSystem.from_rows(content.n, content.pairs, sign * weights + 0.0)


def _loops(edges: Edges) -> int:
    return int(np.count_nonzero(edges.pairs[:, 0] == edges.pairs[:, 1]))
