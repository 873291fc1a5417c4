"""Edge lists, as programs and spreadsheets write them. `tables` finds their sense."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from planted.core import limits
from planted.core.attributes import choose_weight, note_attributes
from planted.core.cells import describe
from planted.core.errors import InvalidInput
from planted.formats import adjacency, konect, scanner
from planted.formats.contract import Edges, Reading, counted, pair_up
from planted.formats.energies import statements
from planted.formats.fields import Fields
from planted.formats.names import number_names, with_all_ids
from planted.formats.table import Table
from planted.formats.tables import ambiguities, roles
from planted.formats.tables.columns import Columns, spread
from planted.formats.tables.layout import WIDEST_HEADER, Layout, find_layout
from planted.formats.tables.separator import find_separator
from planted.formats.writing import edge_batches, lines, numbers
from planted.instance import Instance
from planted.kernels.arrays import Doubles, IndexRows

# Under this first line nothing is guessed, and isolated vertices are listed in comments.
OURS = b"# planted edge list."
_ISOLATED = re.compile(rb'^# isolated: ("[^\r\n]*")\r?$', re.MULTILINE)
_DECLARED_EDGES = re.compile(
    rb"^#[^\r\n]*?Nodes: *+\d++ ++Edges: *+(\d{1,15})", re.MULTILINE
)  # SNAP's
_HEAD_BYTES = 4096
_ATTRIBUTE = rb"""[{ ]['"](%s)['"]: *+(?:np\.\w++\()?([^,})\r\n]*+)"""  # in networkx's dictionary
_SAMPLE_ROWS = 100
_SHOWN_ROWS = 3
_SHOWN_CELLS = 8
_NEEDS_QUOTES = re.compile(r'^$|^[#%(]|[\s"]')
_ASK = "if this is not an edge list, give `format=`"


def read(reading: Reading, separator: int | None = None) -> Edges:
    if reading.data.startswith(OURS) and not reading.settings.columns:
        return _read_ours(reading)
    separator = separator or find_separator(reading.data)
    table = Table(reading, comments=b"#%", separator=separator, has_quotes=True)
    first_rows = [table.row(row, _SHOWN_CELLS) for row in range(min(len(table), _SHOWN_ROWS))]
    try:
        return _read_table(table)
    except InvalidInput as error:
        if not re.search("`(columns|weight|header|format)=", str(error)):
            raise
        shown = "; ".join(" | ".join(f"{cell:.30}" for cell in row) for row in first_rows)
        raise InvalidInput(
            f"{error}. The first rows are: {shown}" if shown else str(error)
        ) from None


def _read_table(table: Table) -> Edges:
    reading = table.reading
    settings = reading.settings
    if not (settings.columns or settings.format == "edgelist"):
        if (square := adjacency.find_square(table)) and adjacency.is_matrix(table, square):
            return adjacency.read_square(table, square)
    is_energy = reading.problem.data == "terms"
    is_csv = len(table) and table.separator != scanner.WHITESPACE
    if is_energy and is_csv and settings.header is None and table.row(0) == ["0", "1", "2"]:
        raise InvalidInput("the first row may be a term, or pandas's titles; give `header=`")
    layout = find_layout(table)
    if layout.size is not None:
        below = table.rows(0)
        below.reading = replace(reading, notes=[])
        edges = _read_rows(below, layout)
        if edges.n <= layout.size:
            reading.notes.extend(["the first row is read as the size, `N M`", *below.reading.notes])
            edges = with_all_ids(edges, layout.size) or edges
            return edges if settings.format else replace(edges, layout="sized")
        layout = Layout(layout.first_row - 1)
    return konect.complete(_read_rows(table, layout), reading)


def _read_rows(table: Table, layout: Layout) -> Edges:
    reading = table.reading
    if layout.size is None:
        _note_layout(table, layout)
    table = table.rows(layout.first_row)
    if not len(table):
        raise InvalidInput(f"the file lists no edges; {_ASK}")
    _check_declared_count(reading, len(table))
    if layout.header and not reading.settings.columns:
        adjacency.refuse_misshapen(table, layout.header)
    opening = table.row(0, 3)
    has_dictionaries = len(opening) == 3 and opening[2].startswith("{")
    width = 2 if has_dictionaries else _width(table, layout.header)
    columns = Columns(table, layout.header, width)
    ends = roles.vertex_columns(columns)
    table.require(table.widths > max(ends), table.firsts, "a name is missing")
    fields = pair_up(table.firsts + ends[0], table.firsts + ends[1]).ravel()
    if table.separator != scanner.WHITESPACE or b'""' in reading.data:
        table.require(table.ends[fields] > table.starts[fields], fields, "a name is missing")
    vertices, names = number_names(table, fields, literal=False)
    if (
        len(names) <= 2 < width - 1
        and len(table) > 2
        and not (reading.settings.columns or roles.are_named(columns))
    ):
        raise InvalidInput("this looks like a matrix that is not square; if not, give `columns=`")
    pairs = vertices.reshape(-1, 2)
    header = [columns.titles[end] for end in ends] if layout.header else None
    is_settled = bool(layout.size or layout.header) or reading.settings.header is not None
    listing = ambiguities.Listing(table, header, pairs, names, fields)
    ambiguities.check(listing, is_first_row_settled=is_settled)
    weights = _dictionary_weights(table) if has_dictionaries else _column_weights(columns, ends)
    return Edges(len(names), pairs, weights, names)


def _note_layout(table: Table, layout: Layout) -> None:
    is_header_a_row = bool(layout.header and layout.first_row) and not layout.is_in_comment
    if titles := layout.first_row - is_header_a_row:
        table.reading.notes.append(f"{counted(titles, 'title row')} skipped")
    if layout.header:
        table.reading.notes.append(f"header row skipped: {', '.join(layout.header):.200}")


def _width(table: Table, header: list[str] | None) -> int:
    """Ragged rows are refused, since they mean another format or names with spaces."""
    firsts = table.firsts
    widths = table.widths
    table.require(widths >= 2, firsts, f"expected two names, and found only {{}}; {_ASK}")
    filled = table.filled_widths()
    if header and table.separator != scanner.WHITESPACE:
        message = f"this row has more than the header's {len(header)} columns"
        table.require((filled <= len(header)) | (len(header) == WIDEST_HEADER), firsts, message)
    elif (filled != filled[0]).any():
        message = f"this row does not have {widths[0]} columns, as the first does; quote names that"
        table.require(widths == widths[0], firsts, f"{message} hold a separator, or {_ASK}")
    if len(table) == 1 and filled[0] > 3 and not re.search(rb"[\r\n]", table.reading.data):
        raise table.error(0, "all is on one line (`curl -d` strips line ends; use `--data-binary`)")
    return max(int(filled.max()), 2)


def _check_declared_count(reading: Reading, listed: int) -> None:
    if found := _DECLARED_EDGES.search(reading.data, 0, _HEAD_BYTES):
        declared = int(found[1])
        if listed < declared and (declared != 2 * listed or reading.data.startswith(OURS)):
            message = f"the file is cut short: this comment declares {declared:,} edges"
            raise reading.error_at(found.end(), f"{message}, and {listed:,} follow")


def _column_weights(columns: Columns, ends: tuple[int, int]) -> Doubles | None:
    table = columns.table
    notes = table.reading.notes
    column = roles.weight_column(columns, ends)
    if ends != (0, 1):
        notes.append(f"vertices read from columns {ends[0] + 1} and {ends[1] + 1}")
    ignored = [
        f"{columns.titles[each] or each + 1}{' (times)' * columns.attributes[each].is_time}"
        for each in columns.judged
        if each not in (*ends, column)
    ]
    if ignored:
        notes.append(f"columns ignored: {', '.join(ignored):.200}")
    if column is None:
        return None
    if columns.has_header or column != 2:
        notes.append(f"weights read from column {column + 1}")
    is_present = table.widths > column
    if table.reading.needs_exact_weights:
        table.require(is_present, table.firsts, "the weight is missing")
    weights = np.ones(len(table))
    weights[is_present] = table.weights(table.firsts[is_present] + column)
    return weights


def _dictionary_weights(table: Table) -> Doubles | None:
    """networkx ends each row with a dictionary, in which an edge without a weight weighs 1."""
    reading = table.reading
    table.require(table.widths > 2, table.firsts, "this row lacks the {...} that the first has")
    opens = table.starts[table.firsts + 2]
    closes = table.ends[table.firsts + table.widths - 1]
    table.require(table.bytes[closes - 1] == ord("}"), table.firsts, "the { here is never closed")
    filled = np.flatnonzero(closes - opens > 2)
    values: dict[str, list[str]] = {}
    any_attribute = re.compile(_ATTRIBUTE % rb"[^'\"]{1,100}+")
    for row in filled[spread(len(filled), _SAMPLE_ROWS)].tolist():
        for key, value in any_attribute.findall(reading.data, opens[row], closes[row]):
            values.setdefault(key.decode(), []).append(value.decode())
    if b"'weight':" in reading.data:  # on however few rows
        values.setdefault("weight", [])
    attributes = [describe(title, cells) for title, cells in values.items()]
    place = choose_weight(
        attributes, reading.settings.weight, is_needed=reading.needs_exact_weights
    )
    note_attributes(attributes, place, reading.notes)
    if place is None:
        return None
    chosen = re.compile(_ATTRIBUTE % re.escape(attributes[place].title.encode()))
    spans = np.array([found.span(2) for found in chosen.finditer(reading.data)], np.int32)
    spans = spans.reshape(-1, 2)
    rows = np.searchsorted(opens, spans[:, 0]) - 1
    is_inside = (rows >= 0) & (spans[:, 1] <= closes[rows])
    found = Fields(reading, *spans[is_inside].T.copy())
    weights = np.ones(len(table))
    weights[rows[is_inside]] = found.weights(np.arange(len(found.starts), dtype=np.int32))
    return weights


def _read_ours(reading: Reading) -> Edges:
    table = Table(reading, comments=b"#%", has_quotes=True)
    _check_declared_count(reading, len(table))
    width = 3 if len(table) and table.widths[0] == 3 else 2
    table.require(table.widths == width, table.firsts, f"expected {width} columns")
    fields = pair_up(table.firsts, table.firsts + 1).ravel()
    vertices, names = number_names(table, fields, literal=True)
    pairs = vertices.reshape(-1, 2)
    comments_end = int(table.starts[0]) if len(table) else len(reading.data)
    names = _with_isolated(reading.data[:comments_end], names, pairs)
    if reading.settings.weight not in (None, "none", "3"):
        raise InvalidInput("weight: planted's own edge lists have their weights in column 3")
    has_weights = width == 3 and reading.settings.weight != "none"
    weights = table.weights(table.firsts + 2) if has_weights else None
    return Edges(len(names), pairs, weights, names)


def _with_isolated(comments: bytes, names: list[str], pairs: IndexRows) -> list[str]:
    """Add the isolated vertices. If all names are integers, renumber `pairs` to their order."""
    try:
        isolated = [json.loads(found[1]) for found in _ISOLATED.finditer(comments)]
        "".join(isolated).encode()  # which half of a surrogate pair fails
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
    yield OURS + f" Nodes: {instance.n} Edges: {instance.m}\n".encode()
    yield statements(instance, "#")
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
