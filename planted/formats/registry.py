"""The register of formats. To add one, write its module and list it here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from planted.core.errors import InvalidInput
from planted.formats import (
    adjacency,
    containers,
    dimacs,
    dimacs_binary,
    dimod_json,
    edgelist,
    gexf,
    gml,
    graph6,
    graphml,
    gset,
    matrix_market,
    metis,
    native,
    or_library,
    pajek,
    qbsolv,
    sif,
    sparse6,
    two_body,
    unsupported,
    workbook,
)
from planted.formats.contract import Content, Reading
from planted.instance import Instance
from planted.specs.reading import ReadSettings


@dataclass(frozen=True)
class Format:
    name: str
    read: Callable[[Reading], Content]
    recognises: Callable[[bytes], bool] | None = None  # by the file's own header
    write: Callable[[Instance], Iterator[bytes]] | None = None
    suffixes: tuple[str, ...] = ()  # which decide only where there is no header
    is_text: bool = True
    choices: tuple[str, ...] = ()  # those of `CHOICES` that mean something in this format


CHOICES = ("columns", "weight", "labels", "member")
_TABLE = ("columns", "weight")
_MARKUP = ("weight", "labels")

FORMATS = {
    format.name: format
    for format in (
        Format("dimacs-binary", dimacs_binary.read, dimacs_binary.recognises, is_text=False),
        Format(
            "xlsx",
            workbook.read,
            containers.is_workbook,
            is_text=False,
            choices=(*_TABLE, "member"),
        ),
        Format("mtx", matrix_market.read, matrix_market.recognises, matrix_market.write),
        Format("qbsolv", qbsolv.read, qbsolv.recognises, qbsolv.write),
        Format("dimacs", dimacs.read, dimacs.recognises, dimacs.write),
        Format("gml", gml.read, gml.recognises, choices=_MARKUP),
        Format("graphml", graphml.read, graphml.recognises, graphml.write, choices=_MARKUP),
        Format("gexf", gexf.read, gexf.recognises, choices=_MARKUP),
        Format("pajek", pajek.read, pajek.recognises),
        Format("dimod", dimod_json.read, dimod_json.recognises),
        Format("or-library", or_library.read, or_library.recognises, choices=("member",)),
        Format("json", native.read, native.recognises, native.write),
        Format("graph6", graph6.read, graph6.recognises, suffixes=(".g6",)),
        Format("sparse6", sparse6.read, sparse6.recognises, suffixes=(".s6",)),
        Format("metis", metis.read, suffixes=(".graph", ".metis")),
        Format("sif", sif.read, suffixes=(".sif",)),
        Format("gset", gset.read, write=gset.write),
        Format("matrix", adjacency.read),
        Format("edgelist", edgelist.read, write=edgelist.write, choices=_TABLE),
        Format("two-body", edgelist.read, write=two_body.write),
    )
}


def named(name: str) -> Format:
    if name not in FORMATS:
        raise InvalidInput(
            f"format: {name!r:.40} is not supported; choose from {', '.join(FORMATS)}"
        )
    return FORMATS[name]


def binary_format(data: bytes, asked: str | None) -> Format | None:
    """The format of bytes that are not to be read as text, if they have one."""
    if asked and not named(asked).is_text:
        return named(asked)
    for format in FORMATS.values():
        # `format=dimacs` covers its binary form too.
        if not format.is_text and format.name.startswith(asked or ""):
            if format.recognises and format.recognises(data):
                return format
    unsupported.refuse_binary(data)
    return None


def text_format(data: bytes, settings: ReadSettings) -> Format:
    """As asked; or by the file's own header; or by its suffix; or else a table."""
    if settings.format:
        return named(settings.format)
    if data.startswith(edgelist.OURS):
        return FORMATS["edgelist"]
    for format in FORMATS.values():
        if format.is_text and format.recognises and format.recognises(data):
            return format
    filename = settings.filename.lower().removesuffix(".gz")  # a browser may have unpacked it
    unsupported.refuse_text(data, filename)
    for format in FORMATS.values():
        if filename.endswith(format.suffixes):
            return format
    is_table = settings.columns or settings.weight not in (None, "none")
    return FORMATS["gset" if gset.recognises(data) and not is_table else "edgelist"]
