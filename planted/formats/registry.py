"""The register of formats. To add one, write its module and list it here."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from planted.core.errors import InvalidInput
from planted.formats import (
    dimacs,
    dimacs_binary,
    edgelist,
    gml,
    graph6,
    graphml,
    gset,
    matrix_market,
    metis,
    native,
)
from planted.formats.contract import Content, Reading
from planted.instance import Instance


@dataclass(frozen=True)
class Format:
    name: str
    read: Callable[[Reading], Content]
    recognises: Callable[[bytes], bool] | None = None  # by the file's own header
    write: Callable[[Instance], Iterator[bytes]] | None = None
    suffixes: tuple[str, ...] = ()  # which decide only where there is no header
    is_text: bool = True


FORMATS = {
    format.name: format
    for format in (
        Format("dimacs-binary", dimacs_binary.read, dimacs_binary.recognises, is_text=False),
        Format("mtx", matrix_market.read, matrix_market.recognises, matrix_market.write),
        Format("dimacs", dimacs.read, dimacs.recognises, dimacs.write),
        Format("gml", gml.read, gml.recognises),
        Format("graphml", graphml.read, graphml.recognises),
        Format("json", native.read, native.recognises, native.write),
        Format("graph6", graph6.read, graph6.recognises, suffixes=(".g6",)),
        Format("metis", metis.read, suffixes=(".graph", ".metis")),
        Format("gset", gset.read, write=gset.write),
        Format("edgelist", edgelist.read, write=edgelist.write),
    )
}

_UNSUPPORTED = {
    "a zip archive or Excel workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "bzip2, xz or zstd compression": rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd",
    "a tar archive": rb".{257}ustar",
    "UTF-16 text (save it as UTF-8)": rb"\xff\xfe|\xfe\xff",
    "a numpy, MATLAB, HDF5, Parquet or PDF file": rb"\x93NUMPY|MATLAB \d|\x89HDF|PAR1|%PDF",
    "Pajek": rb"(?:\s*+%[^\n]*+)*+\s*+\*(?i:vertices|network)",
    "GEXF": rb"\s*<.*?gexf[\s>]",
    "HTML, or XML other than GraphML": rb"\s*<(?:\?xml|!|html)",
    "Graphviz DOT": rb"(?:\s*+//[^\n]*+)*+\s*+(?:strict\s+)?(?:di)?graph\b[^\n{]*+\s*+\{",
    "sparse6 or digraph6": rb">>(?:sparse|digraph)6<<",
    "LEDA": rb"\s*LEDA\.GRAPH",
    "UCINET DL": rb"\s*(?i:dl\s+n\s*=)",
    "a Git LFS pointer, not the file itself,": rb"version https://git-lfs",
}


def named(name: str) -> Format:
    if name not in FORMATS:
        raise InvalidInput(
            f"format: {name!r:.40} is not supported; choose from {', '.join(FORMATS)}"
        )
    return FORMATS[name]


def detect(data: bytes, filename: str) -> Format:
    for format in FORMATS.values():
        if format.recognises and format.recognises(data):
            return format
    for kind, opening in _UNSUPPORTED.items():
        if re.match(opening, data[:4096], re.DOTALL):
            raise InvalidInput(f"{kind} is not supported; the formats are {', '.join(FORMATS)}")
    for format in FORMATS.values():
        if filename.lower().removesuffix(".gz").endswith(format.suffixes):
            return format
    return FORMATS["gset" if gset.recognises(data) else "edgelist"]
