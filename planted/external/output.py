"""From what a solver printed or returned to an answer. Raises `InvalidInput` if it is none."""

import json
import re
from collections.abc import Mapping
from typing import Any

from planted.core.errors import InvalidInput
from planted.core.spec import parse, plain
from planted.problems import PROBLEMS
from planted.specs.claims import Briefing, ClaimAnswer
from planted.specs.results import Solution

_REMARK = re.compile(r"[cso](\s|$)|#")  # DIMACS's comment, status and objective; or a comment
_VALUES = re.compile(r"v(\s|$)")


def from_text(text: str, briefing: Briefing, seconds: float) -> ClaimAnswer:
    """Numbers, DIMACS `v` lines or JSON. Vertices are numbered from 1, as in the file."""
    printed = [line.strip() for line in text.splitlines()]
    lines = [line for line in printed if line and not _REMARK.match(line)]
    if not lines:
        raise InvalidInput("it printed nothing")
    if any(map(_VALUES.match, lines)):
        values = _from_value_lines(_last_solution(printed), briefing)
    elif lines[0].startswith(("{", "[")):
        values = _from_json(" ".join(lines), briefing)
    else:
        values = _numbers(" ".join(lines), briefing)
        if len(lines[0].split()) == 1 < len(lines[-1].split()) and values[0] == len(values) - 1:
            raise InvalidInput("its first line looks like a count; start that line with `c `")
    return _answer(values, briefing, seconds)


def from_value(value: object, briefing: Briefing, seconds: float) -> ClaimAnswer:
    """A sequence, a value for each vertex in a mapping, or a result of ours.

    In a clique, text is a vertex's name, and an integer is its row in the matrix, from 0.
    """
    values = _listed(plain(value) if isinstance(value, Solution) else value, briefing)
    if _is_subset(briefing):
        if _is_mask(values, briefing.n):
            values = [row for row, is_member in enumerate(values) if is_member]
        values = [each if isinstance(each, str) else _row(each, briefing.n) + 1 for each in values]
    return _answer(values, briefing, seconds)


def _is_subset(briefing: Briefing) -> bool:
    return PROBLEMS[briefing.problem].answer == "subset"


def _is_mask(values: list[Any], n: int) -> bool:
    """Of two vertices, [0, 1] is both of them."""
    is_binary = len(values) == n and all(value in (0, 1) for value in values)
    return is_binary and (n > 2 or isinstance(values[0], bool))


def _row(value: Any, n: int) -> int:
    if not isinstance(value, int | float) or value % 1 or not 0 <= value < n:
        raise InvalidInput(f"{value!r:.60} is neither a name nor a row from 0 to {n - 1}")
    return int(value)


def _listed(value: Any, briefing: Briefing) -> list[Any]:
    if isinstance(value, Mapping):
        field = "vertices" if _is_subset(briefing) else "assignment"
        if value.keys() == set(range(briefing.n)):
            value = [value[row] for row in range(briefing.n)]
        elif (value := value.get(field)) is None:
            raise InvalidInput(f"it has no `{field}`")
    if isinstance(value, str | bytes) or not hasattr(value, "__iter__"):
        raise InvalidInput(f"expected a list or an array, not {value!r:.60}")
    return list(plain(value if hasattr(value, "tolist") else list(value)))


def _from_json(text: str, briefing: Briefing) -> list[Any]:
    try:
        return _listed(json.loads(text), briefing)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InvalidInput(f"it starts as JSON, but is none: {error}") from None


def _numbers(text: str, briefing: Briefing) -> list[Any]:
    words = text.replace(",", " ").split()
    if len(words) == 1 and len(words[0]) == briefing.n and not _is_subset(briefing):
        if set(words[0]) <= {"0", "1"} and briefing.n > 1:
            return [bit == "1" for bit in words[0]]
    for word in words:
        if not re.fullmatch(r"[-+]?[0-9]{1,18}(\.0*(e\+00)?)?", word):
            raise InvalidInput(f"{word!r:.60} is no whole number; start other lines with `c `")
    return [int(word.partition(".")[0]) for word in words]


def _last_solution(lines: list[str]) -> str:
    """An anytime solver prints many. One ends at an `o` or `s` line, or at its literals' 0."""
    solution: list[str] = []
    has_ended = False
    for line in lines:
        if _VALUES.match(line):
            if has_ended:
                solution = []
            solution.append(line[1:])
            has_ended = line.endswith(" 0") and bool(re.search("[-2-9]", "".join(solution)))
        elif line.startswith(("o ", "s ")):
            has_ended = True
    return " ".join(solution)


def _from_value_lines(text: str, briefing: Briefing) -> list[Any]:
    """Literals, of which a positive one is true, and perhaps a closing 0. Or else plain values."""
    values = _numbers(text, briefing)
    literals = values[:-1] if values[-1:] == [0] else values
    if _is_subset(briefing):
        return [literal for literal in literals if literal >= 0]
    return literals if len(literals) == briefing.n else values


def _spins(values: list[Any], true: int) -> list[Any]:
    """±1, from ±1, from bits or from literals."""
    if not all(isinstance(value, int | float) for value in values):
        return values
    kinds = set(values)
    if kinds <= {1, -1} and not any(isinstance(value, bool) for value in values[:1]):
        return [int(value) for value in values]
    if kinds <= {0, 1}:
        return [true if bit else -true for bit in values]
    if {abs(literal) for literal in kinds} == set(range(1, len(values) + 1)):
        return [true if literal > 0 else -true for literal in sorted(values, key=abs)]
    raise InvalidInput("expected a value for each variable: all ±1, all 0 and 1, or literals")


def _answer(values: list[Any], briefing: Briefing, seconds: float) -> ClaimAnswer:
    problem = PROBLEMS[briefing.problem]
    if _is_subset(briefing):
        return parse(ClaimAnswer, {"vertices": values, "seconds": seconds})
    values = _spins(values, problem.true_spin)
    if problem.answer == "bits":
        values = [0 if spin == -1 else spin for spin in values]
    return parse(ClaimAnswer, {"assignment": values, "seconds": seconds})


def unreadable(error: Exception | str, seconds: float | None) -> ClaimAnswer:
    return ClaimAnswer(error=f"its answer could not be read: {error}", seconds=seconds)
