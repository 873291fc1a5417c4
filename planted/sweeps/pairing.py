"""Comparing solvers that meet the same instances at different times, as external ones do.

Each solver leaves an outcome for each unit: 0 until it has reported, and then
1 + 2·point + success. This layout is part of the stored format.
"""

from collections.abc import Sequence

import numpy as np

from planted.kernels.arrays import Doubles
from planted.sweeps import tally
from planted.sweeps.plan import Plan

OUTCOME = np.dtype("<u2")  # which holds the most points that a sweep may have


def outcomes_of(plan: Plan, rows: Doubles, solver: int) -> bytes:
    own = rows[rows[:, tally.SOLVER] == solver]
    successes = np.nan_to_num(own[:, tally.FIRST_METRIC + plan.metrics.index("success")])
    return np.asarray(1 + 2 * own[:, tally.POINT] + successes, OUTCOME).tobytes()


def with_wins(plan: Plan, tallies: tally.Tallies, outcomes: Sequence[bytes]) -> tally.Tallies:
    """The tallies, with each solver's wins over each other in the units that both have reported."""
    length = max(map(len, outcomes))
    table = np.array([np.frombuffer(each.ljust(length, b"\0"), OUTCOME) for each in outcomes])
    wins = np.zeros((len(plan.points), len(table), len(table)), int)
    for winner, own in enumerate(table):
        for loser, other in enumerate(table):
            is_win = (own == other + 1) & (other % 2 == 1)
            wins[:, winner, loser] = np.bincount(other[is_win] // 2, minlength=len(plan.points))
    return {
        (point, solver, value): tally.with_wins(total, wins[point, solver].tolist(), plan.metrics)
        for (point, solver, value), total in tallies.items()
    }
