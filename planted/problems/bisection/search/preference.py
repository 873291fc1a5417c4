"""Which kind of split to return: one that is denser inside its sides, or one denser across.

Whoever asks for two communities wants the first. Yet a grid, a ring or a table of people and
events has a perfect split of the second kind, which says nothing about its communities.
"""

from collections.abc import Callable
from typing import NamedTuple

from planted.data.graph import Graph
from planted.kernels.arrays import Singles
from planted.methods import chance
from planted.problems.bisection.options import BisectionOptions
from planted.problems.bisection.shape import is_two_mode

# The sense of a split: where it is denser.
INSIDE = 1
ACROSS = -1

_LEAST_LEAD = 3.0  # nats, or odds of 20 to 1; pure noise seldom gives either kind as much


class Fit(NamedTuple):
    means: Singles
    rates: tuple[float, float]  # p and q, relative to the graph's density
    evidence: float

    @classmethod
    def symmetric(cls, means: Singles, theta: float, evidence: float) -> "Fit":
        return cls(means, (1 + theta, 1 - theta), evidence)

    @property
    def sense(self) -> int:
        return INSIDE if self.rates[0] >= self.rates[1] else ACROSS


def told_sense(options: BisectionOptions) -> int | None:
    if options.p is None or options.q is None or options.p == options.q:
        return None
    return INSIDE if options.p > options.q else ACROSS


def communities_first(graph: Graph, options: BisectionOptions, fit: Callable[[int], Fit]) -> Fit:
    """The fit in the told sense; or else communities, unless only the other kind has evidence."""
    if (sense := told_sense(options)) is not None:
        return fit(sense)
    communities = fit(INSIDE)
    if communities.evidence > chance.EVIDENCE or is_two_mode(graph):
        return communities
    across = fit(ACROSS)
    return across if across.evidence > max(communities.evidence, 0) + _LEAST_LEAD else communities
