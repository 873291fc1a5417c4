"""What a command has found, wherever it ran, and how that is shown and saved."""

import contextlib
import csv
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from planted.core.cells import as_text
from planted.core.errors import PlantedError
from planted.plots.choices import image_format
from planted.specs.results import SolveResult, SweepResult
from planted_service import wording

OUTPUTS = (
    "plot",
    "csv",
    "graphml",
    "trials_csv",
    "thresholds_csv",
    "results",
    "output",
    "truth",
)  # flags

_MOST_NAMES = 200


@dataclass(frozen=True)
class Outcome:
    result: SolveResult | SweepResult | None
    export: Callable[[str], Iterable[bytes]]  # by the name of the API's route, such as plot.svg
    is_interrupted: bool = False
    metric: str = "rate"


def say(message: str) -> None:
    print(message, file=sys.stderr)


def say_how_read(preview: Sequence[Sequence[str | float]], notes: Iterable[str]) -> None:
    rows = (" ".join(_printable(str(cell)) for cell in row) for row in preview)
    say(f"read as: {'; '.join(rows) or 'no edges'}")
    for note in notes:
        say(f"note: {_safe(note)}")


def _safe(text: str) -> str:
    """So that no file or solver can steer the terminal."""
    return text if text.isprintable() else repr(text)


@contextlib.contextmanager
def naming(file: object) -> Iterator[None]:
    """Say which of many files an error is about."""
    try:
        yield
    except PlantedError as error:
        error.args = (f"{file}: {error}",)
        raise


def say_notes(name: str, notes: Iterable[str]) -> None:
    for note in notes:
        say(_safe(f"note: {name}: {note}"))


def print_table(rows: list[list[str]]) -> None:
    rows = [list(map(_safe, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(
            "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        )


def _printable(name: str) -> str:
    return name if name.isprintable() and " " not in name else repr(name)


def _print_solve(result: SolveResult) -> None:
    print(wording.verdict(result))
    if result.vertices:
        more = " ..." * (len(result.vertices) > _MOST_NAMES)
        print("vertices:", " ".join(map(_printable, result.vertices[:_MOST_NAMES])) + more)
    print_table(
        [[name, wording.number(value)] for name, value in result.metrics.model_dump().items()]
    )
    if result.solutions:
        objectives = ", ".join(f"{each.objective:.10g}" for each in result.solutions[:_MOST_NAMES])
        print(f"solutions: {objectives}" + "; every maximum one is there" * bool(result.complete))
    if result.assignment:
        say("(--json or --csv gives the assignment)")


def _solve_rows(result: SolveResult) -> Iterable[Iterable[object]]:
    if result.assignment is None:
        return [["vertex"], *([as_text(name)] for name in result.vertices or [])]
    names = result.labels or map(str, range(1, len(result.assignment) + 1))
    return [["vertex", "value"], *zip(map(as_text, names), result.assignment, strict=True)]


def present(outcome: Outcome, arguments: Namespace) -> None:
    if (result := outcome.result) is None:
        return
    if arguments.json:
        print(result.model_dump_json())
    elif isinstance(result, SolveResult):
        _print_solve(result)
    else:
        print_table(wording.table(result, arguments.metric or outcome.metric))
        if result.is_judged:
            print(f"success: {result.success.in_words()}")
        for fit in result.exponents or []:
            name = " ".join(
                [fit.solver, *(f"{name}={value}" for name, value in fit.params.items())]
            )
            print(f"{name}: threshold ~ n^{fit.exponent:.3f} ({fit.low:.3f} to {fit.high:.3f})")
    files = {}
    if isinstance(result, SweepResult):
        for remark in wording.remarks(result):
            say(_safe(remark))
        files = {"points.csv": arguments.csv, "trials.csv": arguments.trials_csv}
        files["thresholds.csv"] = arguments.thresholds_csv
    elif arguments.csv:
        with arguments.csv.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows(_solve_rows(result))
    files["answer.graphml"] = getattr(arguments, "graphml", None)
    if arguments.plot:
        files[f"plot.{image_format(arguments.plot)}"] = arguments.plot
    for name, path in files.items():
        if path:
            pieces = outcome.export(name)
            with path.open("wb") as file:
                file.writelines(pieces)
