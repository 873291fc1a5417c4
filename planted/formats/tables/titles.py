"""What a header's words say about which columns hold the vertices."""

import itertools
import re

from planted.core.attributes import names_time, weight_rank, words_of

_ENDS = (
    ("source", "target"), ("source", "destination"), ("source", "dest"), ("src", "dst"),
    ("src", "dest"), ("src", "tgt"), ("src", "trg"), ("from", "to"), ("tail", "head"),
    ("origin", "destination"), ("ego", "alter"), ("sender", "receiver"), ("sender", "recipient"),
    ("start", "end"),
)  # fmt: skip
_LETTERS = (["u", "v"], ["i", "j"])  # which are also names, so tell only the columns of a header
_FILLERS = {"node", "vertex", "name", "id"}
_TWINS = (
    ("1", "2"), ("a", "b"), ("x", "y"), ("0", "1"), ("i", "j"), ("from", "to"),
    ("source", "target"), ("src", "dst"),
)  # fmt: skip


def _plain(title: str) -> str:
    words = [word for word in words_of(title) if word not in _FILLERS]
    return re.sub(r"(node|id)+$", "", "".join(words))


def named_ends(header: list[str], *, is_certain: bool = False) -> list[tuple[int, int]]:
    """The pairs of columns with titles such as `source` and `target`, the most telling first."""
    titles = [_plain(title) for title in header]
    pairs = [*_ENDS, *(_LETTERS if is_certain else ())]
    return [(titles.index(a), titles.index(b)) for a, b in pairs if a in titles and b in titles]


def twin_titles(header: list[str]) -> list[tuple[int, int]]:
    """The pairs of columns with titles such as `gene1` and `gene2`, or `user_a` and `user_b`."""
    place_of = {tuple(words_of(title)): place for place, title in reversed(list(enumerate(header)))}
    pairs = []
    for words, place in place_of.items():
        if len(words) < 2 or weight_rank(header[place]) is not None or names_time(header[place]):
            continue
        for at, (first, second) in itertools.product(range(len(words)), _TWINS):
            twin = (*words[:at], second, *words[at + 1 :])
            if words[at] == first and twin in place_of:
                pairs.append((place, place_of[twin]))
    return sorted(pairs)
