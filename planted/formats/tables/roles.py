"""Which columns are the vertices, and which is the weight.

The vertices are, by the first rule that applies:

1. those that `columns=` asks for;
2. the only two columns, or those that the header names, as `source` and `target` do;
3. among the columns that may hold names, the two that draw on the same names. The first two keep
   their place unless others plainly do that better;
4. but three numbers with no header are `u v weight`, unless the first is a clock or a row number.

A column may not hold names if it is an index, a time or a measure. Where two choices are as good,
the table is refused.
"""

import itertools
import re

from planted.core.attributes import choose_weight, names_time, place_of, weight_rank, words_of
from planted.core.errors import InvalidInput
from planted.formats.tables.columns import Columns
from planted.formats.tables.layout import split_titles
from planted.formats.tables.titles import named_ends, twin_titles

Pair = tuple[int, int]

# Sharing is the share of one column's names that the other has too. These were chosen on the
# tables of tests/library/test_tables.py.
_PLAINLY = 2  # times as much sharing as another pair has
_LEAST_SHARING = 0.25  # small weights meet the ids of a two-mode table by chance, but less often
_MOST_SHARING = 0.75  # which weights do not reach by chance
_LEAST_ROWS = 20  # in fewer, numbers coincide too easily
_MOST_RATINGS = 12  # a column with no more distinct numbers looks like ratings or counts
_INDEX_TITLES: tuple[list[str], ...] = (
    [],
    ["id"],
    ["index"],
    ["row"],
    ["edge"],
    ["edge", "id"],
    ["unnamed", "0"],
)


def vertex_columns(columns: Columns) -> Pair:
    if (asked := columns.table.reading.settings.columns) is not None:
        return _asked_ends(columns, asked)
    if columns.width == 2:
        if ["weight"] in map(words_of, columns.titles):
            raise _unsure(columns, [(0, 1)])
        return 0, 1
    if columns.has_header:
        for pair in named_ends(columns.titles[: len(columns.judged)], is_certain=True):
            is_span = words_of(columns.titles[pair[0]]) in (["start"], ["from"])
            if not (is_span and all(columns.attributes[column].is_time for column in pair)):
                return pair
    usable = [column for column in columns.judged if _may_hold_names(columns, column)]
    if len(usable) < 2:  # then ids have only looked like times or measures
        usable = [column for column in columns.judged if not _is_titled_otherwise(columns, column)]
        if len(usable) < 2 or len({columns.attributes[c].is_numeric for c in usable[:2]}) > 1:
            raise _unsure(columns, [(0, 1)])
    if len(usable) == 2:
        return usable[0], usable[1]
    if not columns.has_header and all(columns.attributes[c].is_numeric for c in usable[:3]):
        return _among_numbers(columns, *usable[:3])
    twins = [pair for pair in twin_titles(columns.titles) if set(pair) <= set(usable)]
    sharing = {pair: columns.sharing(*pair) for pair in itertools.combinations(usable, 2)}
    if twins:
        wordy = [pair for pair in _leaders(sharing) if not columns.attributes[pair[0]].is_numeric]
        return _only_one(columns, twins + wordy)
    return _by_sharing(columns, usable, sharing)


def are_named(columns: Columns) -> bool:
    return columns.has_header and bool(named_ends(columns.titles, is_certain=True))


def _asked_ends(columns: Columns, asked: str) -> Pair:
    places = [_place(columns, title, "columns") for title in split_titles(asked)]
    if len(places) != 2 or places[0] == places[1]:
        raise InvalidInput(f"columns: give two different columns, as `1,2`, not {asked!r:.60}")
    return places[0], places[1]


def _place(columns: Columns, asked: str, parameter: str) -> int:
    """By its title, or else by its number from 1."""
    if asked not in columns.titles and re.fullmatch(r"\d{1,9}", asked, re.ASCII):
        if not 1 <= int(asked) <= columns.width:
            raise InvalidInput(f"{parameter}: there is no column {asked}, but 1 to {columns.width}")
        return int(asked) - 1
    return place_of(asked, columns.titles, parameter)


def _is_titled_otherwise(columns: Columns, column: int) -> bool:
    """Whether its title calls it an index, a time or a weight."""
    title = columns.titles[column]
    is_weight = columns.attributes[column].is_numeric and weight_rank(title) is not None
    return words_of(title) in _INDEX_TITLES or names_time(title) or is_weight


def _may_hold_names(columns: Columns, column: int) -> bool:
    _, is_numeric, is_measure, is_time = columns.attributes[column]
    if is_measure or _is_titled_otherwise(columns, column):
        return False
    if is_time:  # two such columns side by side may be long ids, as on social networks
        beside = columns.attributes[max(column - 1, 0) : column + 2]
        return is_numeric and column < 2 and sum(other.is_time for other in beside) > 1
    return True


def _leaders(sharing: dict[Pair, float]) -> list[Pair]:
    """The pairs that share much, and not plainly less than the best. The best comes first."""
    least = max(_LEAST_SHARING, max(sharing.values()) / _PLAINLY)
    return sorted((pair for pair in sharing if sharing[pair] >= least), key=lambda p: -sharing[p])


def _by_sharing(columns: Columns, usable: list[int], sharing: dict[Pair, float]) -> Pair:
    first = usable[0], usable[1]
    rest = {pair: share for pair, share in sharing.items() if usable[0] not in pair}
    has_words = not any(columns.attributes[column].is_numeric for column in usable[1:3])
    if columns.counts_rows(usable[0]) and (has_words or max(rest.values()) > sharing[first]):
        return _by_sharing(columns, usable[1:], rest) if len(rest) > 1 else next(iter(rest))
    leaders = _leaders(sharing)
    if leaders and sharing[leaders[0]] > _PLAINLY * sharing[first]:
        return _only_one(columns, leaders)
    if sharing[first]:
        # Vertices are more varied than their attributes, such as two teams' goals.
        rivals = [pair for pair in leaders if columns.variety(*pair) > columns.variety(*first)]
        return _only_one(columns, [first, *rivals]) if columns.has_header else first
    # A table of two modes, such as people and events, which no third column of words may rival.
    for column in usable[2:]:
        if not columns.attributes[column].is_numeric and columns.variety(column) > 1:
            raise _unsure(columns, [first, (usable[0], column)])
    return first


def _among_numbers(columns: Columns, a: int, b: int, c: int) -> Pair:
    """`a b weight` is so common that it stands unless much speaks for `id b c` or `time b c`."""
    customary = columns.sharing(a, b)
    shifted = columns.sharing(b, c)
    if shifted >= 1 / _PLAINLY and columns.is_clock(a, (b, c)):
        return b, c
    is_varied = columns.variety(c) > max(_MOST_RATINGS, columns.variety(b) / _PLAINLY)
    is_long = len(columns.table) >= _LEAST_ROWS
    if not is_long or shifted <= customary or not (is_varied or shifted >= _MOST_SHARING):
        return a, b
    is_plain = shifted > _PLAINLY * customary
    # The children of a tree also count the rows, but they share more with their parents.
    if columns.counts_rows(a) and is_plain:
        return b, c
    if columns.counts_rows(a) or (is_plain and shifted >= _MOST_SHARING):
        raise _unsure(columns, [(b, c), (a, b)])
    return a, b


def _only_one(columns: Columns, pairs: list[Pair]) -> Pair:
    """Under a header, pairs that are one graph by other names count as the first of them."""
    first = min(pairs)
    others = [pair for pair in pairs if pair != first]
    if others and not (
        columns.has_header and all(columns.are_same_graph(first, p) for p in others)
    ):
        raise _unsure(columns, pairs)
    return first


def _unsure(columns: Columns, pairs: list[Pair]) -> InvalidInput:
    def spelled(column: int) -> str:
        title = columns.titles[column]
        is_plain = re.fullmatch(r"[\w .-]{1,40}", title) and columns.titles.count(title) == 1
        return title if is_plain else str(column + 1)

    choices = [f"`columns={spelled(a)},{spelled(b)}`" for a, b in list(dict.fromkeys(pairs))[:3]]
    return InvalidInput(
        f"it is not plain which columns are the vertices; give {' or '.join(choices)}, or others."
        " If names hold spaces, quote them or split the columns by tabs"
    )


def weight_column(columns: Columns, ends: Pair) -> int | None:
    """A weight is a number that is no id or time. `choose_weight` settles it under a header."""
    reading = columns.table.reading
    if (asked := reading.settings.weight) is not None:
        column = None if asked == "none" else _place(columns, asked, "weight")
        if column in ends:
            raise InvalidInput(f"weight: column {asked:.60} holds vertices; also give `columns=`")
        return column
    others = [column for column in columns.judged if column not in ends]
    if columns.has_header:
        others = [column for column in others if words_of(columns.titles[column])]
        attributes = [columns.attributes[column] for column in others]
        place = choose_weight(attributes, None, is_needed=reading.needs_exact_weights)
        return None if place is None else others[place]
    # With no header it is the first number after the vertices, or else a measure before them.
    later = [c for c in others if c > ends[1] and not columns.attributes[c].is_time]
    numeric = [column for column in later if columns.attributes[column].is_numeric]
    measures = [column for column in others if columns.attributes[column].is_measure]
    if candidates := numeric or measures:
        return candidates[0]
    # Words where the weights belong are then refused by name, rather than taken for 1.
    return later[0] if later and reading.needs_exact_weights else None
