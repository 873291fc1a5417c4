"""Instances from files, and files from instances."""

import codecs
import gzip
import io
import itertools
import zlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from planted.core import limits
from planted.core.errors import InvalidInput, TooLarge
from planted.data.graph import Graph
from planted.data.system import XorSystem
from planted.formats import dimacs_binary, meaning, native, registry
from planted.formats.contract import Content, Edges, Equations, Reading, require_size
from planted.instance import Instance
from planted.sources import Arrays
from planted.specs.reading import ReadSettings

GZIP_MAGIC = b"\x1f\x8b"


def read_instance(data: bytes, settings: ReadSettings) -> Instance:
    """Read a file exactly, or raise `InvalidInput` with the cause and line."""
    data = _unpack(data).removeprefix(codecs.BOM_UTF8)
    if not data or data.isspace():
        raise InvalidInput("the file is empty")
    format = settings.format
    if format == "dimacs" and dimacs_binary.recognises(data):
        format = "dimacs-binary"
    chosen = registry.named(format) if format else registry.detect(data, settings.filename)
    reading = Reading(data, settings)
    if chosen.is_text and (null := data.find(b"\0")) >= 0:
        raise reading.error_at(null, "this is not UTF-8 text, nor a format that `format=` names")
    return _instance(chosen.read(reading), reading, chosen.name)


def build_instance(arrays: Arrays, settings: ReadSettings) -> Instance:
    """The same instance as `arrays.as_file()` would give, with no text on the way."""
    return _instance(native.from_arrays(arrays), Reading(b"", settings), "json")


def _instance(content: Content, reading: Reading, format: str) -> Instance:
    settings = reading.settings
    built = _build(content, reading)
    if not built.n:
        raise InvalidInput("the file has no vertices or variables")
    if settings.weights == "sign" and isinstance(built, XorSystem):
        built = replace(built, weights=np.sign(built.weights))
        reading.notes.append("weights reduced to their signs")
    labels = None if isinstance(content, Graph) else content.labels
    return Instance(settings.problem, built, labels, format, tuple(reading.notes))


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


def _build(content: Content, reading: Reading) -> Graph | XorSystem:
    settings = reading.settings
    if isinstance(content, Equations):
        if reading.problem.data != "equations":
            raise InvalidInput("this file holds equations, not a graph; read it as problem `xor`")
        if settings.min_weight is not None or settings.weight:
            raise InvalidInput("`min_weight` and `weight` are for edges; this file has equations")
        return content.system
    if isinstance(content, Graph):
        if not reading.needs_exact_weights:
            return content
        require_size(content.n, content.m)
        content = Edges(content.n, content.edges)
    if settings.weight == "none":
        content = replace(content, weights=None)
    if reading.problem.data == "graph":
        return meaning.simple_graph(content, reading)
    system = meaning.pair_equations(content, reading)
    return replace(system, weights=reading.problem.edge_sign * system.weights + 0.0)
