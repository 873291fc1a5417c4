"""Results as tables."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from planted.core.cells import as_text
from planted.core.errors import InvalidInput
from planted.kernels.arrays import Doubles
from planted.specs.results import SweepResult
from planted.specs.tables import Rows, csv_pieces
from planted.sweeps.plan import Plan
from planted.sweeps.tally import POINT, SEED, SOLVER, VALUE


def _records_csv(result: SweepResult, records: list[dict[str, Any]]) -> str:
    columns = list(dict.fromkeys(name for record in records for name in record))
    rows = ([_safe(record.get(name)) for name in columns] for record in records)
    return "".join(csv_pieces(result, columns, [rows]))


def _safe(cell: object) -> object:
    return as_text(cell) if isinstance(cell, str) else cell


def points_csv(result: SweepResult) -> str:
    return _records_csv(result, result.rows())


def thresholds_csv(result: SweepResult) -> str:
    if result.thresholds is None:
        raise InvalidInput("only a threshold job has thresholds")
    records = [found.params | found.model_dump(exclude={"params"}) for found in result.thresholds]
    return _records_csv(result, records)


def trials_csv(plan: Plan, batches: Iterable[Doubles], result: SweepResult) -> Iterator[str]:
    """A row for each trial. Solving its model, or its file, with its `seed` replays it."""
    hides_seeds = result.seed is None
    pieces = (_trial_rows(plan, batch, hides_seeds) for batch in batches)
    return csv_pieces(
        result, [*plan.params(0, 0.0), "solver", "seed", "timeout", *plan.metrics], pieces
    )


def _trial_rows(plan: Plan, batch: Doubles, hides_seeds: bool) -> Rows:
    places = list(map(tuple, batch[:, [POINT, VALUE]].tolist()))
    params = {
        (point, value): [_safe(cell) for cell in plan.params(int(point), value).values()]
        for point, value in set(places)
    }
    titles = [contender.title for contender in plan.contenders]
    solvers = [titles[int(solver)] for solver in batch[:, SOLVER].tolist()]
    columns = [_cells(column) for column in batch[:, SEED:].T]
    if hides_seeds:
        columns[0] = [None] * len(batch)
    return ((*params[place], *rest) for place, *rest in zip(places, solvers, *columns, strict=True))


def _cells(column: Doubles) -> list[Any]:
    """Whole numbers without a point, and nothing for a metric that the solver lacks."""
    if np.array_equal(column, np.rint(column)):
        return list(column.astype(np.int64).tolist())
    return list(np.where(np.isnan(column), np.array(None), column).tolist())
