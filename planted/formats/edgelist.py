"""Edge lists, as programs and spreadsheets write them. What could be read two ways is refused."""

import json
import re
from collections.abc import Iterator

import numpy as np

from planted.core import limits
from planted.core.errors import InvalidInput
from planted.formats import scanner
from planted.formats.ambiguities import check_names
from planted.formats.columns import Layout, find_layout, find_separator
from planted.formats.contract import Edges, Reading, edge_batches, lines, numbers, pair_up
from planted.formats.names import number_names
from planted.formats.table import Table, is_number
from planted.instance import Instance
from planted.kernels.arrays import Doubles, IndexRows, Int32s

# Under this first line nothing is guessed, and isolated vertices are listed in comments.
_OURS = b"# planted edge list."
_ISOLATED = re.compile(rb'^# isolated: ("[^\r\n]*")\r?$', re.MULTILINE)
_DECLARED = re.compile(
    rb"^#[^\r\n]*Nodes: *\d+ +Edges: *(\d{1,15})|\A% (?:a?sym)[^\r\n]*\s+% (\d{1,15}) \d+ \d+",
    re.MULTILINE,
)
_ATTRIBUTE_WEIGHT = re.compile(rb"""['"]weight['"]: *(?:np\.\w+\()?([^,})\r\n]*)""")
_NEEDS_QUOTES = re.compile(r'^$|^[#%]|[\s"]')
_SAMPLE_ROWS = 100  # that tell a column of words from one of numbers
_ASK = "if this is not an edge list, give `format=`"


def read(reading: Reading) -> Edges:
    is_ours = reading.data.startswith(_OURS)
    if reading.data.startswith(b"% bip"):
        raise InvalidInput("line 1: this bipartite file numbers both sides from 1; rename one side")
    separator = scanner.WHITESPACE if is_ours else find_separator(reading.data)
    table = Table(reading, comments=b"#%", separator=separator, has_quotes=True)
    layout = Layout() if is_ours else find_layout(table, reading)
    firsts = table.firsts[layout.first_row :]
    if not len(firsts) and not is_ours:
        raise InvalidInput(f"the file lists no edges; {_ASK}")
    opening = table.row(layout.first_row, 3) if len(firsts) else []
    has_attributes = len(opening) == 3 and opening[2].startswith("{")
    width = _check_rows(table, layout, separator, has_attributes)
    _check_declared_count(reading, len(firsts))

    fields = pair_up(firsts + layout.source, firsts + layout.target).ravel()
    if not is_ours and (separator != scanner.WHITESPACE or b'""' in reading.data):
        table.require(table.ends[fields] > table.starts[fields], fields, "a name is missing")
    vertices, names = number_names(table, fields, literal=is_ours)
    pairs = vertices.reshape(-1, 2)
    if is_ours:
        names = _with_isolated(reading, names, pairs)
    else:
        check_names(table, layout, separator, pairs, names, fields)
    weights = _weights(table, layout, firsts, width, has_attributes)
    return Edges(len(names), pairs, weights, names)


def _check_rows(table: Table, layout: Layout, separator: int, has_attributes: bool) -> int:
    """Refuse ragged rows, which mean another format or names with spaces. Returns the width."""
    firsts = table.firsts[layout.first_row :]
    widths = table.widths[layout.first_row :]
    if not len(firsts):
        return 2
    needed = max(layout.source, layout.target) + 1
    table.require(widths >= needed, firsts, f"expected two names, and found only {{}}; {_ASK}")
    if has_attributes:
        table.require(widths > 2, firsts, "this row lacks the {...} that the first has")
        return 3
    filled = widths
    if separator != scanner.WHITESPACE:
        filled = widths.copy()
        while (
            is_empty := table.ends[firsts + filled - 1] == table.starts[firsts + filled - 1]
        ).any():
            filled -= is_empty
    if layout.header and separator != scanner.WHITESPACE:
        message = f"this row has more than the header's {len(layout.header)} columns"
        table.require(filled <= len(layout.header), firsts, message)
    elif not (filled == filled[0]).all():
        message = f"this row does not have {widths[0]} columns, as the first does; quote names that"
        table.require(widths == widths[0], firsts, f"{message} hold a separator, or {_ASK}")
    width = int(filled.max())
    if len(firsts) == 1 and width > 3 and not re.search(rb"[\r\n]", table.reading.data):
        raise table.error(0, "all is on one line (`curl -d` strips line ends; use `--data-binary`)")
    if len(firsts) >= 3 and width - len(firsts) in (0, 1) and _is_matrix(table, firsts, width):
        raise table.error(firsts[0], "this looks like an adjacency matrix, which is not supported")
    return width


def _is_matrix(table: Table, firsts: Int32s, width: int) -> bool:
    """Square, with an empty diagonal or an equal first row and column; names may lead the rows."""
    size = len(firsts)
    if table.widths[-size:].min() < width:
        return False
    cells = firsts + (width - size)
    places = np.arange(size, dtype=np.int32)
    across, down, diagonal = (
        [table.text(field) for field in fields.tolist()]
        for fields in (cells[0] + places, cells, cells + places)
    )
    is_hollow = all(is_number(cell) and not cell.strip("0.e+") for cell in diagonal)
    return all(map(is_number, across)) and (is_hollow or (across == down and size > 3))


def _check_declared_count(reading: Reading, listed: int) -> None:
    """SNAP and KONECT give the count in a comment."""
    if found := _DECLARED.search(reading.data, 0, 4096):
        declared = int(found[1] or found[2])
        if listed < declared and (declared != 2 * listed or reading.data.startswith(_OURS)):
            message = f"the file is cut short: this comment declares {declared:,} edges"
            raise reading.error_at(found.end(), f"{message}, and {listed:,} follow")


def _weights(
    table: Table, layout: Layout, firsts: Int32s, width: int, has_attributes: bool
) -> Doubles | None:
    reading = table.reading
    column = layout.weight
    if has_attributes:
        return _attribute_weights(table, firsts)
    if column is not None and not _holds_weights(table, layout.first_row, column, width):
        column = None
    titles = layout.header or []
    if ignored := sorted(set(range(min(width, 20))) - {layout.source, layout.target, column}):
        named = [titles[i] if i < len(titles) and titles[i] else str(i + 1) for i in ignored]
        reading.notes.append(f"columns ignored: {', '.join(named):.200}")
    if column is None:
        return None
    if titles:
        reading.notes.append(f"weights read from column {column + 1}")
    is_present = table.widths[layout.first_row :] > column
    if reading.needs_exact_weights:
        table.require(is_present, firsts, "the weight is missing")
    weights = np.ones(len(firsts))
    weights[is_present] = table.weights(firsts[is_present] + column)
    return weights


def _holds_weights(table: Table, first_row: int, column: int, width: int) -> bool:
    if column >= width or table.reading.settings.weight == "none":
        return False
    rows = (table.row(row) for row in range(first_row, min(first_row + _SAMPLE_ROWS, len(table))))
    cells = [row[column].replace("−", "-") for row in rows if len(row) > column]
    has_number = any(is_number(cell) or cell in ("+", "-") for cell in cells)
    return has_number or table.reading.needs_exact_weights


def _attribute_weights(table: Table, firsts: Int32s) -> Doubles | None:
    """networkx ends each row with a dictionary, in which an edge without a weight weighs 1."""
    reading = table.reading
    opens = table.starts[firsts + 2]
    closes = table.ends[firsts + table.widths[-len(firsts) :] - 1]
    table.require(table.bytes[closes - 1] == ord("}"), firsts, "the { here is never closed")
    if (closes - opens == 2).all() or reading.settings.weight == "none":
        return None
    reading.notes.append("edge attributes but `weight` ignored")
    spans = np.array(
        [found.span(1) for found in _ATTRIBUTE_WEIGHT.finditer(reading.data)], np.int32
    )
    spans = spans.reshape(-1, 2)
    rows = np.searchsorted(opens, spans[:, 0]) - 1
    is_inside = (rows >= 0) & (spans[:, 1] <= closes[rows])
    fields = firsts[rows[is_inside]] + 2
    table.starts[fields], table.ends[fields] = spans[is_inside].T
    weights = np.ones(len(firsts))
    weights[rows[is_inside]] = table.weights(fields)
    return weights


def _with_isolated(reading: Reading, names: list[str], pairs: IndexRows) -> list[str]:
    """Add the isolated vertices. If all names are integers, renumber `pairs` to their order."""
    try:
        isolated = [json.loads(found[1]) for found in _ISOLATED.finditer(reading.data)]
        "".join(isolated).encode()
    except ValueError:
        raise InvalidInput("an `# isolated:` line must hold one JSON string") from None
    names = list(dict.fromkeys(names + isolated))
    limits.require_at_most(len(names), limits.VERTICES, "vertices")
    if isolated and all(name.isascii() and name.isdecimal() for name in names):
        order = sorted(range(len(names)), key=lambda place: (len(names[place]), names[place]))
        pairs[:] = np.argsort(order)[pairs]
        return [names[place] for place in order]
    return names


def write(instance: Instance) -> Iterator[bytes]:
    batches = edge_batches(instance, "edgelist")
    names = instance.names(np.arange(instance.n))
    yield _OURS + f" Nodes: {instance.n} Edges: {instance.m}\n".encode()
    isolated = np.flatnonzero(instance.data.degrees == 0).tolist()
    yield "".join(f"# isolated: {json.dumps(names[vertex])}\n" for vertex in isolated).encode()
    cells = [
        '"' + name.replace('"', '""') + '"' if _NEEDS_QUOTES.search(name) else name
        for name in names
    ]
    spelling = np.array(cells, object)
    for pairs, weights in batches:
        ends = spelling[pairs.T].tolist()
        yield (
            lines("%s %s\n", *ends)
            if weights is None
            else lines("%s %s %s\n", *ends, numbers(weights))
        )
