"""Which of a graph's columns or attributes hold its weights and its names.

Tables, GML, GraphML, GEXF and Python's own graphs all follow these two rules.
"""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from planted.core.errors import InvalidInput

# The words that call a number the weight, most telling first. A title that is just the word beats
# one that holds it among others.
_WEIGHT_WORDS = (
    ("weight", "weights", "w", "wt"),
    ("score",),
    ("sign", "value", "strength", "rating", "cost", "count", "frequency", "freq", "correlation"),
)
_ID_WORDS = {"id", "ids", "suid", "uid", "key", "index", "idx", "row", "no", "nr", "unnamed"}
_TIME_WORDS = {"time", "timestamp", "ts", "t", "date", "datetime", "year", "month", "day", "epoch"}
_KIND_WORDS = {"type", "label", "name", "class", "category", "kind", "color", "colour", "directed"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")
_LONGEST_TITLE = 200  # characters of it that are looked at
_MOST_LISTED = 12  # titles in one message


def words_of(title: str) -> list[str]:
    """A title's words, however they are joined.

    >>> words_of("FromNodeId"), words_of("protein1_ID")
    (['from', 'node', 'id'], ['protein', '1', 'id'])
    """
    return [word.lower() for word in _WORD.findall(title, 0, _LONGEST_TITLE)]


def weight_rank(title: str) -> int | None:
    """How plainly a title calls its column the weight, from 0 down; None if it does not."""
    words = words_of(title)
    for tier, telling in enumerate(_WEIGHT_WORDS):
        if len(words) == 1 and words[0] in telling:
            return 3 * tier
        if set(words) & set(telling) - {"w"} and not set(words) & (_ID_WORDS | _KIND_WORDS):
            return 3 * tier + (1 if words[0] in ("combined", "total") else 2)
    return None


def names_time(title: str) -> bool:
    words = words_of(title)
    is_stamp = words[-1:] in (["at"], ["start"], ["end"])  # as in created_at
    return weight_rank(title) is None and (is_stamp or bool(set(words) & _TIME_WORDS))


class Attribute(NamedTuple):
    """A column or attribute of the edges, as a sample of its values shows it."""

    title: str
    is_numeric: bool
    is_measure: bool = False  # it has fractions or negative values, so is no code
    is_time: bool = False

    @property
    def may_be_weight(self) -> bool:
        """A weight is a number that is no id, time or kind."""
        if weight_rank(self.title) is not None:
            return self.is_numeric or weight_rank(self.title) == 0
        is_code = bool(set(words_of(self.title)) & (_ID_WORDS | _KIND_WORDS))
        return self.is_numeric and not (is_code or self.is_time or names_time(self.title))


def choose_weight(
    attributes: Sequence[Attribute], asked: str | None, *, is_needed: bool
) -> int | None:
    """The place of the weight: as asked, or by the most telling title, or as the only candidate.

    If the sizes of weights are not needed, a number that no title calls the weight is used only
    if it is plainly a measure, and several such are ignored.
    """
    titles = [attribute.title for attribute in attributes]
    if asked is not None:
        return None if asked == "none" else place_of(asked, titles, "weight")
    candidates = [place for place, each in enumerate(attributes) if each.may_be_weight]
    ranks = {
        place: rank for place in candidates if (rank := weight_rank(titles[place])) is not None
    }
    if ranks:
        candidates = [place for place, rank in ranks.items() if rank == min(ranks.values())]
    elif not is_needed:
        candidates = [place for place in candidates if attributes[place].is_measure]
    if len(candidates) == 1:
        return candidates[0]
    if candidates and is_needed:
        choices = [titles[place] for place in candidates]
        raise InvalidInput(
            f"any of {listed(choices)} may be the weight;"
            f" give `weight={choices[0]:.60}` or another, or `weight=none`"
        )
    return None


def note_attributes(attributes: Sequence[Attribute], weight: int | None, notes: list[str]) -> None:
    """Say which attribute was the weight, unless that is plain, and which were left out."""
    if weight is not None and attributes[weight].title != "weight":
        notes.append(f"weights read from {attributes[weight].title!r:.60}")
    if others := [each.title for place, each in enumerate(attributes) if place != weight]:
        notes.append(f"edge attributes ignored: {listed(others)}")


def choose_names(
    ids: list[str],
    candidates: Mapping[str, Sequence[str | None]],
    notes: list[str],
    *,
    is_asked: bool,
) -> list[str]:
    """The names of the vertices: the one candidate that tells them all apart, or else their ids."""
    usable: dict[str, list[str]] = {}
    for title, values in candidates.items():
        names = [value for value in values if value is not None]
        if len(set(names)) < len(ids):
            if is_asked:
                raise InvalidInput(f"labels: {title!r:.60} is missing or repeated on some vertices")
            notes.append(f"`{title:.60}` is missing or repeated, so does not name the vertices")
        elif names != ids and names not in usable.values():
            usable[title] = names
    if len(usable) > 1:
        raise InvalidInput(
            f"any of {listed(usable)} may name the vertices;"
            f" give `labels={next(iter(usable)):.60}` or another, or `labels=id`"
        )
    return next(iter(usable.values()), ids)


def name_attributes(titles: Sequence[str], asked: str | None) -> list[str]:
    """The vertex attributes to give `choose_names`."""
    if asked is None:
        return [title for title in titles if title.lower() in ("name", "label")]
    return [] if asked == "id" else [titles[place_of(asked, titles, "labels")]]


def place_of(asked: str, titles: Sequence[str], parameter: str) -> int:
    """By the exact title, or else by one that differs only in case."""
    places = [place for place, title in enumerate(titles) if title == asked] or [
        place for place, title in enumerate(titles) if title.casefold() == asked.casefold()
    ]
    if len(places) != 1:
        count = "several are" if places else "nothing is"
        known = f"; there are {listed(titles)}" if titles else ""
        raise InvalidInput(f"{parameter}: {count} called {asked!r:.60}{known}")
    return places[0]


def listed(titles: Iterable[str]) -> str:
    shown = [f"{title!r:.60}" for title in itertools.islice(titles, _MOST_LISTED + 1)]
    return ", ".join(shown[:_MOST_LISTED]) + (", …" if len(shown) > _MOST_LISTED else "")
