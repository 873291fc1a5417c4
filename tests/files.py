"""Reading a file in a test, and comparing what was read."""

import io
import tarfile
import zipfile

import plain

from planted.data.system import XorSystem
from planted.formats import read_instance
from planted.specs.reading import ReadSettings


def read(text, problem="maxcut", **options):
    data = text.encode() if isinstance(text, str) else text
    return read_instance(data, ReadSettings(problem=problem, **options))


def content(instance, by_name=True):
    """Vertices, and edges or equations with their weights, in no particular order."""
    numbers = [str(i + 1) for i in range(instance.n)]
    names, data = (instance.labels or numbers) if by_name else numbers, instance.data
    if isinstance(data, XorSystem):
        sign = -1 if instance.problem == "maxcut" else 1
        rows = zip(plain.rows_of(data), sign * data.weights, strict=True)
    else:
        rows = ((pair, 1) for pair in data.edges.tolist())
    return sorted(names), sorted((sorted(names[v] for v in row), weight) for row, weight in rows)


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def edges(instance):
    """As `a-b:weight`, sorted, with no weight where it is 1."""
    _, rows = content(instance)
    return " ".join("-".join(names) + f":{weight:g}" * bool(weight != 1) for names, weight in rows)


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return file.getvalue()
