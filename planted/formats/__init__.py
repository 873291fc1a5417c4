"""Instances from files, and files from instances.

A file is unpacked, decoded, and given to its format's reader. `meaning` then makes the problem's
data of what the reader found.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from planted.core.errors import InvalidInput
from planted.core.text import as_utf8
from planted.data.graph import Graph
from planted.data.system import XorSystem
from planted.formats import containers, meaning, native, registry
from planted.formats.contract import Content, Edges, Equations, Oversight, Reading
from planted.formats.writing import begun
from planted.instance import PREVIEW_ROWS, Instance, first_edges
from planted.sources import Arrays
from planted.specs.reading import ReadSettings

_NAME_CHARACTERS = 255  # as in file systems


def read_instance(
    data: bytes, settings: ReadSettings, oversight: Oversight | None = None
) -> Instance:
    """Read a file exactly, or raise `InvalidInput` with the cause and line."""
    name = settings.filename
    reading = containers.unpack(Reading(data, settings, oversight=oversight or Oversight()))
    del data  # which may be large, and is no longer needed if it was packed
    settings = reading.settings
    if (format := registry.binary_format(reading.data, settings.format)) is None:
        reading = replace(reading, data=as_utf8(reading.data, settings.encoding, reading.notes))
        if not reading.data or reading.data.isspace():
            raise InvalidInput("the file is empty")
        if (null := reading.data.find(b"\0")) >= 0:
            message = "this is no text, nor a format that `format=` names; or give its `encoding=`"
            raise reading.error_at(null, message)
        format = registry.text_format(reading.data, settings)
    _refuse_idle_choices(settings, format)
    return _instance(format.read(reading), reading, format.name, name)


def build_instance(arrays: Arrays, settings: ReadSettings) -> Instance:
    """The same instance as `arrays.as_file()` would give, with no text on the way."""
    _refuse_idle_choices(settings, registry.named("json"))
    reading = Reading(b"", settings, list(arrays.notes))
    return _instance(native.from_arrays(arrays), reading, "json", settings.filename)


def write_instance(instance: Instance, format: str) -> Iterator[bytes]:
    """The file in pieces. If the format cannot hold the instance, this call itself raises."""
    writers = {name: each.write for name, each in registry.FORMATS.items() if each.write}
    if (write := writers.get(format)) is None:
        cause = "is only read" if format in registry.FORMATS else "is not supported"
        raise InvalidInput(f"format: {format!r:.40} {cause}; choose from {', '.join(writers)}")
    return begun(write(instance))


def _refuse_idle_choices(settings: ReadSettings, format: registry.Format) -> None:
    for name in registry.CHOICES:
        value = getattr(settings, name)
        if value is not None and name not in format.choices and (name, value) != ("weight", "none"):
            raise InvalidInput(f"{name}: a file in the format {format.name} has no such choice")


def _instance(content: Content, reading: Reading, format: str, name: str) -> Instance:
    reading.oversight.proceed()
    if reading.settings.weight == "none" and isinstance(content, Edges):
        content = replace(content, weights=None)
    data = meaning.problem_data(content, reading)
    if not data.n:
        raise InvalidInput("the file has no vertices or variables")
    reading.oversight.proceed()
    labels = None if isinstance(content, Graph) else content.labels
    return Instance(
        reading.settings.problem,
        data,
        labels,
        format,
        tuple(reading.notes),
        first_rows=_first_rows(content),
        name=name[-_NAME_CHARACTERS:] or None,
    )


def _first_rows(content: Content) -> XorSystem | None:
    if isinstance(content, Edges):
        weights = np.ones(PREVIEW_ROWS) if content.weights is None else content.weights
        pairs = content.pairs[:PREVIEW_ROWS].copy()
        return XorSystem.from_rows(content.n, pairs, weights[: len(pairs)].copy())
    return None if isinstance(content, Equations) else first_edges(content)
