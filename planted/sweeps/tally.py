"""Trials as rows of numbers, and tallies of them that add up exactly.

A job's result must not depend on the order in which workers report, and sums of floats do. So each
value is cut into four limbs of 29 bits on fixed grids. Sums of up to 2²⁴ limbs are exact, and a
tally is a vector of floats that can be merged by plain addition.

These layouts are part of the stored format. Each job stores the names of its own metrics, so
a problem's list of them may change.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from planted.kernels.arrays import Doubles

# What a sweep averages for every problem.
SHARED_METRICS = ("seconds", "significant", "optimal", "overlap", "diff", "exact", "success")
OBJECTIVE = (
    "objective"  # in a sweep over files: the problem's own, or 0 for a set that is no clique
)
ERROR = "error"  # with external solvers: whether one crashed, or could not be read

# A row is these columns, then the job's metrics, with NaN for those that a solver lacks.
POINT, SOLVER, VALUE, SEED, TIMEOUT, FIRST_METRIC = range(6)
NO_VALUE = -1.0  # of the varied parameter, outside threshold searches

_LIMB_BITS = 29  # a double's 53, less 24 for the number of trials
_GRIDS = 2.0 ** (_LIMB_BITS * np.arange(1, -3, -1))
_PER_METRIC = 1 + 2 * len(_GRIDS)

Cell = tuple[int, int, float]  # point, solver, value
Tallies = dict[Cell, Doubles]


def row_width(names: Sequence[str]) -> int:
    return FIRST_METRIC + len(names)


def _limbs(values: Doubles) -> Doubles:
    limbs = np.empty((*values.shape, len(_GRIDS)))
    for place, grid in enumerate(_GRIDS):
        limbs[..., place] = np.trunc(values / grid) * grid
        values = values - limbs[..., place]
    return limbs


def count(rows: Doubles, rivals: int, names: Sequence[str]) -> Tallies:
    """Tally rows, in which each run of `rivals` solvers met the same instance.

    A tally holds trials and timeouts, the wins over each rival, and for each metric its count and
    the limbs of its sum and of its sum of squares.
    """
    if not len(rows):
        return {}
    metrics = rows[:, FIRST_METRIC:]
    is_known = ~np.isnan(metrics)
    known = np.where(is_known, metrics, 0)
    won = known[:, names.index("success")]
    wins = won[:, None] * (1 - np.repeat(won.reshape(-1, rivals), rivals, axis=0))
    sums = np.concatenate([is_known[..., None], *_limbs(np.stack([known, known**2]))], axis=2)
    each = np.column_stack(
        [np.ones(len(rows)), rows[:, TIMEOUT], wins, sums.reshape(len(rows), -1)]
    )
    if len(rows) == 1:  # as each claim's answer is
        point, solver, value = rows[0, :SEED].tolist()
        return {(int(point), int(solver), value): each[0]}
    order = np.lexsort(rows[:, :SEED].T)
    cells = rows[order, :SEED]
    firsts = np.flatnonzero(np.r_[True, (cells[1:] != cells[:-1]).any(axis=1)])
    totals = zip(cells[firsts].tolist(), np.add.reduceat(each[order], firsts), strict=True)
    return {(int(point), int(solver), value): total for (point, solver, value), total in totals}


def with_wins(total: Doubles, wins: Sequence[int], names: Sequence[str]) -> Doubles:
    return np.concatenate([total[:2], wins, total[len(total) - _PER_METRIC * len(names) :]])


def merge(tallies: Tallies, more: Tallies) -> None:
    for cell, total in more.items():
        tallies[cell] = tallies[cell] + total if cell in tallies else total


@dataclass(frozen=True)
class Summary:
    """A tally, read."""

    trials: int
    successes: int
    timeouts: int
    wins: Sequence[int]
    means: dict[str, float]
    standard_errors: dict[str, float]

    @property
    def judged(self) -> int:
        """The trials that could succeed: none, on a file that has neither target nor truth."""
        return self.trials if "success" in self.means else 0

    @property
    def errors(self) -> int:
        return round(self.means.get(ERROR, 0) * self.trials)


def summarise(total: Doubles | None, names: Sequence[str]) -> Summary:
    if total is None:
        return Summary(0, 0, 0, [], {}, {})
    head, body = np.split(total, [len(total) - _PER_METRIC * len(names)])
    means = {}
    errors = {}
    for name, (size, *limbs) in zip(names, body.reshape(len(names), -1).tolist(), strict=True):
        if size:
            means[name] = mean = math.fsum(limbs[: len(_GRIDS)]) / size
            variance = math.fsum(limbs[len(_GRIDS) :]) / size - mean * mean
            if size > 1:
                errors[name] = math.sqrt(max(variance, 0) / (size - 1))
    trials, timeouts, *wins = map(int, head)
    successes = round(means.get("success", 0) * trials)
    return Summary(trials, successes, timeouts, wins, means, errors)
