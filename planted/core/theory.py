"""What theory says of a model, in whichever form its parameters were given.

All of it is for large n. A *landmark* is a place where theory expects a change, such as a
threshold. Parameters are taken as real numbers, so that a landmark can be found along any of them
by solving for where its condition changes sign.
"""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar

import numpy as np

from planted.core.success import Success

Fields = Mapping[str, Any]  # a model's parameters

# Landmarks are sought between probes: evenly spaced over a sweep's range, and geometrically spaced
# far beyond it, since a plot of thresholds may show more than the range.
_EVEN_PROBES = 12
_GEOMETRIC_PROBES = 24
_REACH = 8  # the factor by which the probes go past each end
_WIDEST_RATIO = 1e3  # of the range's ends, where it starts at zero
_HALVINGS = 30  # which leave six good digits, as are reported

OUTSIDE_DOMAIN = (ValueError, ArithmeticError)  # what a formula raises where it does not apply


def is_overlap_landmark(name: str) -> bool:
    """Such a landmark depends on the rule of success."""
    return name.startswith("overlap ")


class BaseTheory:
    """As it stands, it says nothing."""

    legends: ClassVar[Mapping[str, str]] = {}  # what plots call each predicted mean
    highest: ClassVar[Mapping[str, float]] = {}  # for parameters whose formulas outlast their range

    def margins(self, fields: Fields, overlap: float | None) -> dict[str, float]:
        """For each landmark, a number that is positive on its easy side.

        `overlap` is what the rule of success asks for, if anything.
        """
        return {}

    def means(self, fields: Fields) -> dict[str, float]:
        """The means that theory predicts, by the name of their metric."""
        return {}

    def bears_on(self, rule: Success, landmark: str) -> bool:
        """Whether the landmark is where theory expects that rule to begin to hold."""
        return rule.least_overlap is not None

    def landmarks(
        self, fields: Fields, parameter: str, low: float, high: float, overlap: float | None = None
    ) -> Iterator[tuple[str, float]]:
        """Each landmark's name and place along the parameter, within or near a range of it."""

        def margins_at(value: float, overlap: float | None) -> dict[str, float]:
            try:
                return self.margins({**fields, parameter: value}, overlap)
            except OUTSIDE_DOMAIN:
                return {}

        probes = [
            (value, margins_at(value, overlap)) for value in self._probes(parameter, low, high)
        ]
        for (start, before), (end, after) in itertools.pairwise(probes):
            for name in before:
                if name in after and (before[name] > 0) != (after[name] > 0):
                    # Only the overlap's own landmark needs density evolution, which is slow.
                    asked = overlap if is_overlap_landmark(name) else None
                    margins = functools.partial(margins_at, overlap=asked)
                    yield name, _change_of_sign(margins, name, start, end)

    def _probes(self, parameter: str, low: float, high: float) -> list[float]:
        lowest = max(low, high / _WIDEST_RATIO) / _REACH
        values = np.union1d(
            np.linspace(low, high, _EVEN_PROBES),
            np.geomspace(lowest, _REACH * high, _GEOMETRIC_PROBES),
        )
        if (highest := self.highest.get(parameter)) is not None:
            values = np.append(values[values < highest], highest)
        return list(values.tolist())


def _change_of_sign(
    margins_at: Callable[[float], dict[str, float]], name: str, left: float, right: float
) -> float:
    """By bisection, to six digits."""
    starts_positive = margins_at(left)[name] > 0
    for _ in range(_HALVINGS):
        middle = (left + right) / 2
        margin = margins_at(middle).get(name)
        if margin == 0:
            return float(f"{middle:.6g}")
        if (margin is not None and margin > 0) == starts_positive:
            left = middle
        else:
            right = middle
    return float(f"{left:.6g}")
