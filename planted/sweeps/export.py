"""Results as CSV. Their only text is solvers' labels, which cannot start as a formula does."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from planted.kernels.arrays import Doubles
from planted.specs.results import SweepResult
from planted.sweeps.plan import Plan
from planted.sweeps.tally import POINT, SEED, SOLVER, VALUE


def _csv(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def points_csv(result: SweepResult) -> str:
    rows = result.rows()
    columns = list(dict.fromkeys(name for row in rows for name in row))
    return _csv([columns, *([row.get(name) for name in columns] for row in rows)])


def trials_csv(plan: Plan, batches: Iterable[Doubles]) -> Iterator[str]:
    """A row for each trial. Solving its model with its `seed` replays it."""
    names = plan.params(0, 0.0)
    yield _csv([[*names, "solver", "seed", "timeout", *plan.metrics]])
    titles = [contender.title for contender in plan.contenders]
    for batch in batches:
        places = [
            plan.params(int(p), value).values() for p, value in batch[:, [POINT, VALUE]].tolist()
        ]
        solvers = [titles[int(solver)] for solver in batch[:, SOLVER].tolist()]
        columns = [_cells(column) for column in batch[:, SEED:].T]
        yield _csv((*place, *rest) for place, *rest in zip(places, solvers, *columns, strict=True))


def _cells(column: Doubles) -> list[Any]:
    """Whole numbers without a point, and nothing for a metric that the solver lacks."""
    if np.array_equal(column, np.rint(column)):
        return list(column.astype(np.int64).tolist())
    return list(np.where(np.isnan(column), np.array(None), column).tolist())
