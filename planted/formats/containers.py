"""Compressed files and archives. They are unpacked in memory, and never onto a disk."""

import bz2
import contextlib
import gzip
import io
import itertools
import lzma
import re
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import IO, Any

from planted.core import limits
from planted.core.attributes import listed
from planted.core.errors import InvalidInput, TooLarge
from planted.formats.contract import Reading, counted

_STREAMS: dict[str, tuple[bytes, Callable[[IO[bytes]], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh\d(?:1AY|\x17rE)", bz2.open),
    "xz": (rb"\xfd7zXZ", lzma.open),
}
_ARCHIVES = {"zip": rb"PK\x03\x04|PK\x05\x06", "tar": rb"(?s:.{257})ustar[\0 ]"}
HEAD_BYTES = 263  # which tell every kind
_PACKED_SUFFIX = re.compile(r"\.(gz|bz2|xz)$", re.IGNORECASE)
_MOST_LAYERS = 4  # a compressed file in a compressed archive has three
_PIECE = 1 << 22
_DAMAGE = (
    EOFError, OSError, ValueError, OverflowError, RuntimeError, LookupError, struct.error,
    zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError,
)  # fmt: skip

# What the archives put beside a graph: documents, KONECT's metadata, and macOS's hidden files.
_BESIDE = re.compile(
    r"(^|/)(__MACOSX/|\.[^./][^/]*$|(read_?me|licen[cs]e|copying|citation|citing)[^/]*$"
    r"|(meta|ent|rel)\.[^/]*$)|\.(html?|md|rst|pdf|docx?|bib|png|jpe?g|svg)$",
    re.IGNORECASE,
)
_DESCRIBED_SUFFIXES = (".gml", ".graphml", ".gexf", ".net", ".paj", ".mtx")


def kind_of(head: bytes) -> str | None:
    openings = {kind: opening for kind, (opening, _) in _STREAMS.items()} | _ARCHIVES
    return next((kind for kind, opening in openings.items() if re.match(opening, head)), None)


def is_workbook(data: bytes) -> bool:
    """A workbook is a zip archive too, but has a reader of its own."""
    if kind_of(data) != "zip" or b"xl/workbook.xml" not in data:
        return False
    with damage_refused("zip"):
        return "xl/workbook.xml" in open_zip(data).namelist()


def unpack(reading: Reading) -> Reading:
    """The reading of the innermost file, whose settings have its name."""
    limits.require_at_most(len(reading.data), limits.FILE_BYTES, "bytes")
    for _ in range(_MOST_LAYERS + 1):
        kind = kind_of(reading.data)
        if kind is None or is_workbook(reading.data):
            return reading
        with damage_refused(kind):
            reading = _decompress(reading, kind) if kind in _STREAMS else _extract(reading, kind)
    raise InvalidInput(f"the file is packed more than {_MOST_LAYERS} times over")


@contextlib.contextmanager
def damage_refused(kind: str) -> Iterator[None]:
    try:
        yield
    except InvalidInput:
        raise
    except _DAMAGE as error:
        raise InvalidInput(f"the {kind} file is cut short or damaged: {error!s:.200}") from None


def open_zip(data: bytes) -> zipfile.ZipFile:
    # Counted first, since opening it makes an object of every entry.
    limits.require_at_most(data.count(b"PK\x01\x02"), limits.MEMBERS, "files in the archive")
    return zipfile.ZipFile(io.BytesIO(data))


def _decompress(reading: Reading, kind: str) -> Reading:
    _, opener = _STREAMS[kind]
    name = _PACKED_SUFFIX.sub("", reading.settings.filename)
    return _inner(reading, opener(io.BytesIO(reading.data)), name, reading.settings.member)


def _extract(reading: Reading, kind: str) -> Reading:
    if kind == "zip":
        archive = open_zip(reading.data)
        names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
        name, inner_member = _choose_member(names, reading)
        # Python unpacks the other methods a whole block at a time, however far that expands.
        if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InvalidInput(f"{name!r:.60} is not packed by deflate, as most zip files are")
        return _inner(reading, archive.open(name), name, inner_member)
    with tarfile.open(fileobj=io.BytesIO(reading.data), mode="r:") as tar:
        entries = list(itertools.islice(tar, limits.MEMBERS + 1))
        limits.require_at_most(len(entries), limits.MEMBERS, "files in the archive")
        files = {entry.name.removeprefix("./"): entry for entry in entries if entry.isfile()}
        name, inner_member = _choose_member(list(files), reading)
        return _inner(reading, tar.extractfile(files[name]), name, inner_member)


def _inner(reading: Reading, stream: Any, name: str, member: str | None) -> Reading:
    unpacked = io.BytesIO()
    with stream:
        while piece := stream.read(_PIECE):
            unpacked.write(piece)
            if unpacked.tell() > limits.FILE_BYTES:
                raise TooLarge(f"the file unpacks to more than {limits.FILE_BYTES:,} bytes")
            reading.oversight.admit(unpacked.tell())
            reading.oversight.proceed()
    settings = reading.settings.model_copy(update={"filename": name, "member": member})
    return replace(reading, data=unpacked.getvalue(), settings=settings)


def _choose_member(names: list[str], reading: Reading) -> tuple[str, str | None]:
    """The file to read, and what is left of `member=` for inside that file."""
    if (asked := reading.settings.member) is not None:
        found = [name for name in names if f"{asked}/".startswith(f"{name}/")]
        found = found or [name for name in names if PurePosixPath(name).name == asked]
        if len(found) != 1:
            raise InvalidInput(f"member: {asked!r:.60} is not one of {listed(names)}")
        is_inside = asked.startswith(f"{found[0]}/")
        return found[0], asked.removeprefix(f"{found[0]}/") if is_inside else None
    graphs = _graph_files(names)
    if len(graphs) != 1:
        raise InvalidInput(
            f"the archive holds {counted(len(graphs), 'file')} that may be the graph;"
            f" give `member=` with one of {listed(graphs or names)}"
        )
    reading.notes.append(f"{graphs[0]!r:.200} read from the archive")
    return graphs[0], None


def _graph_files(names: list[str]) -> list[str]:
    paths = {name: PurePosixPath(name) for name in names if not _BESIDE.search(name)}
    # SuiteSparse has the matrix at name/name.mtx, among right-hand sides and coordinates.
    if matrices := [name for name, path in paths.items() if path.name == f"{path.parent.name}.mtx"]:
        return matrices
    # Newman's and Pajek's collections describe name.gml in name.txt.
    described = {path.stem for path in paths.values() if path.suffix in _DESCRIBED_SUFFIXES}
    return [n for n, path in paths.items() if path.suffix != ".txt" or path.stem not in described]
