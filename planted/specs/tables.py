"""CSV files that say where they came from."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from planted.specs.results import SolveResult, SweepResult

ORIGIN_COLUMNS = ("version", "job_seed", "request")  # the last of every file

Rows = Iterable[Sequence[Any]]


def csv_pieces(
    result: SolveResult | SweepResult, columns: list[str], pieces: Iterable[Rows]
) -> Iterator[str]:
    """The request is long, so only the first row has it."""

    def lines(rows: Rows) -> str:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(rows)
        return text.getvalue()

    yield lines([[*columns, *ORIGIN_COLUMNS]])
    requests = iter([json.dumps(result.request, separators=(",", ":"), ensure_ascii=False)])
    for rows in pieces:
        yield lines((*row, result.version, result.seed, next(requests, None)) for row in rows)


def origin_json(result: SolveResult | SweepResult) -> str:
    """The same, for a file that is no table."""
    return result.model_dump_json(include={"version", "seed", "request"})
