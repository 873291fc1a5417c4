"""Formats that are not read. They are refused by name, so that none is taken for an edge list."""

import re
from typing import NoReturn

from planted.core.errors import InvalidInput

_HEAD_BYTES = 4096

_BINARY = {
    "zstd, 7z or RAR compression": rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a",
    "an old Excel workbook (save it as .xlsx)": rb"\xd0\xcf\x11\xe0",
    "a numpy, MATLAB, HDF5, Parquet or PDF file": rb"\x93NUMPY|MATLAB \d|\x89HDF|PAR1\x15|%PDF",
}
# For each: its suffixes, and how it opens.
_TEXT: dict[str, tuple[tuple[str, ...], bytes | None]] = {
    "HTML, or XML other than GraphML and GEXF,": ((), rb"\s*+<(?:\?xml|!|html)"),
    "Graphviz DOT": (
        (".gv",),
        rb"(?:\s*+//[^\n]*+)*+\s*+(?:strict\s+)?(?:di)?graph\b[^\n{]*+\s*+\{",
    ),
    "digraph6": ((".d6",), rb">>digraph6<<|&[?-~]++\s*+\Z"),
    "LEDA": ((), rb"\s*+LEDA\.GRAPH"),
    "UCINET DL": ((), rb"\s*+(?i:dl\s++(?:n|nr|format)\s*+=)"),
    "WCNF (weighted clauses, .wcnf)": (
        (".wcnf",),
        rb"(?:[c\d][^\n]*+\n)*+h(?: ++-?[1-9]\d*+)++ ++0\s",
    ),
    # A comment of one name, its neighbours with optional weights, and another such comment.
    "LGL": ((".lgl",), rb"# \S++\s*?\n(?:[^\s#]++(?:[ \t]++[-+.\deE]++)?\s*?\n)++# \S++\s*?\n"),
    "TGF": ((".tgf",), None),
    "an adjacency list": ((".adjlist",), rb"(?:\d++ ?:(?:[ \t,]++\d++)*+[ \t\r]*+\n){2}"),
    "a hypergraph": ((".hgr",), None),
    "a Git LFS pointer, not the file itself,": ((), rb"version https://git-lfs"),
}
# TGF lists its vertices, then a lone #, and then its edges.
_TGF = re.compile(rb"(?:[^#%\r\n][^\r\n]*+[\r\n]++)++#[ \t]*+[\r\n]++[^\s#]")


def refuse_binary(data: bytes) -> None:
    for kind, opening in _BINARY.items():
        if re.match(opening, data):
            _refuse(kind)


def refuse_text(data: bytes, filename: str) -> None:
    for kind, (suffixes, opening) in _TEXT.items():
        if filename.endswith(suffixes) or (opening and re.match(opening, data[:_HEAD_BYTES])):
            _refuse(kind)
    if b"#" in data and _TGF.match(data):
        _refuse("TGF")


def _refuse(kind: str) -> NoReturn:
    raise InvalidInput(
        f"{kind} is not supported; save the graph as an edge list or GraphML, or if it is"
        " in a format that planted reads, give `format=`"
    )
