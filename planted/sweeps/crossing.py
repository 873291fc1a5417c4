"""Where a success curve crosses a level, from as few trials as possible.

First the two ends of the range are tried until they lie on opposite sides of the level. Then a
posterior is kept over logistic curves, with unknown crossing and steepness, and each round of
trials goes a little to either side of the likeliest crossing. Those trials tell both where it is
and how steep it is there, and the curve's shape further out hardly matters.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from planted.kernels.arrays import Doubles
from planted.sweeps.statistics import wilson

Counts = Mapping[float, tuple[int, int]]  # for each value tried: successes and trials

# Chosen on the curves of tests/curves.py, for a coverage of 95% with few trials.
_FIRST_TRIALS = 9  # at each end: the fewest that can settle its side of 1/2
_SURE = 2.9  # standard errors; above 1.96 because the ends are looked at again and again
_LAPSE = 0.01  # the curve may level off this far from 0 and 1
_TAIL = 0.013  # under 2.5%, to pay for stopping as soon as the interval is narrow
_OFFSET = 0.6  # of trials from the crossing, in logits
_LEAST_OFFSET_DIVISOR = 6  # and at least a sixth of the interval
# Rounds grow with the trials so far, so that there are few of them and few are wasted.
_LEAST_ROUND = 3  # trials on each side
_ROUND_DIVISOR = 24
_STEP_WIDTH = 0.25  # a curve whose logit is shorter is a step between two whole values
_OUTWARD_ROUNDING = 0.3  # so that the two sides seldom round to one whole value
_SPARE_DIGITS = 1.5  # of a tried value, beyond those that the precision needs

# The posterior's grid: crossings by steepness.
_CROSSINGS = 96
_WIDTHS = np.geomspace(1e-5, 1, 48)  # of one logit, as shares of the range
_MOST_ZOOMS = 5
_NEGLIGIBLE = 1e-5  # of the posterior, at each end, which a zoom leaves out
_RESOLVED = 40  # cells; a posterior that covers this many needs no zoom


@dataclass(frozen=True)
class Finding:
    outcome: Literal["found", "searching", "imprecise", "no_crossing"]
    message: str
    interval: tuple[float, float, float] | None = None  # value, low, high
    wanted: tuple[tuple[float, int], ...] = ()  # values to try next, each with its trials


@dataclass(frozen=True, kw_only=True)
class ThresholdSearch:
    low: float
    high: float
    level: float
    precision: float
    is_whole: bool
    max_trials: int

    def examine(self, counts: Counts) -> Finding:
        """What the trials so far show, and which to run next."""
        spent = sum(trials for _, trials in counts.values())
        ends = (self.low, self.high)
        sides = [self._side(counts, end) for end in ends]
        left = self.max_trials - spent
        if sides[0] == sides[1] != 0:
            where = "above" if sides[0] > 0 else "below"
            message = f"no crossing: success is {where} {self.level:g} at both ends of the range"
            return Finding("no_crossing", message)
        if 0 in sides:
            return self._try_ends(
                [end for end in ends if not self._side(counts, end)], counts, left
            )
        value, low, high, width = self._fit(counts, sides[1])
        is_narrow = high - low <= 2 * self.precision * value
        if self.is_whole and (step := math.floor(low)) + 1 >= high:
            if not is_narrow or width < _STEP_WIDTH:
                low, high = step, step + 1  # whole values can tell no more
                is_narrow = True
        if is_narrow or left < 2:
            reached = f"±{(high - low) / 2 / value:.1%} after {spent:,} trials"
            return Finding("found" if is_narrow else "imprecise", reached, (value, low, high))
        each = min(max(_LEAST_ROUND, spent // _ROUND_DIVISOR), left // 2)
        offset = max(_OFFSET * width, (high - low) / _LEAST_OFFSET_DIVISOR)
        values = dict.fromkeys(
            [self._rounded(value - offset, -1), self._rounded(value + offset, 1)]
        )
        return Finding(
            "searching", "narrowing", (value, low, high), tuple((v, each) for v in values)
        )

    def _try_ends(self, unsure: list[float], counts: Counts, left: int) -> Finding:
        """Double the trials at each end that is not yet surely on one side of the level."""
        if left < 2:
            reason = f"success is too near {self.level:g} at {unsure[0]:g} to tell"
            return Finding("imprecise", f"{reason}; widen the range")
        tried = {end: counts[end][1] if end in counts else _FIRST_TRIALS for end in unsure}
        wanted = tuple((end, min(trials, left // 2)) for end, trials in tried.items())
        return Finding("searching", "trying the ends of the range", wanted=wanted)

    def _side(self, counts: Counts, value: float) -> int:
        """+1 if success there is surely above the level, −1 if below, and 0 if unsure."""
        low, high = wilson(*counts.get(value, (0, 0)), _SURE)
        return (low > self.level) - (high < self.level)

    def _rounded(self, value: float, direction: int) -> float:
        if self.is_whole:
            value = math.floor(value + 0.5 + _OUTWARD_ROUNDING * direction)
        else:
            value = float(f"{value:.{math.ceil(_SPARE_DIGITS - math.log10(self.precision))}g}")
        return float(min(max(value, self.low), self.high))

    def _fit(self, counts: Counts, direction: int) -> tuple[float, float, float, float]:
        """The posterior's median crossing and its interval, and the length of one logit there."""
        is_log = self.low > 0
        values = np.array(sorted(counts), float)
        successes, trials = np.array([counts[value] for value in values], float).T
        places = np.log(values) if is_log else values
        left, right = places[0], places[-1]
        widths = (right - left) * _WIDTHS
        centre = special.logit((self.level - _LAPSE) / (1 - 2 * _LAPSE))
        for _ in range(_MOST_ZOOMS):  # close in on where the posterior lies
            edges = np.linspace(left, right, _CROSSINGS + 1)
            distances = direction * (places - (edges[1:] + edges[:-1])[:, None] / 2)
            curves = special.expit(distances / widths[:, None, None] + centre)
            rates = _LAPSE + (1 - 2 * _LAPSE) * curves
            terms = np.log(rates) * successes + np.log1p(-rates) * (trials - successes)
            scores = terms.sum(axis=2)
            posterior = np.exp(scores - scores.max())
            below = _cumulative(posterior.sum(axis=0))
            first, last = np.searchsorted(below, [_NEGLIGIBLE, 1 - _NEGLIGIBLE])
            if last - first > _RESOLVED:
                break
            left, right = edges[max(first - 2, 0)], edges[min(last + 1, _CROSSINGS)]
        found = np.interp([0.5, _TAIL, 1 - _TAIL], below, edges)
        value, low, high = (np.exp(found) if is_log else found).tolist()
        width = float(widths[np.searchsorted(_cumulative(posterior.sum(axis=1))[1:], 0.5)])
        return value, low, high, width * value if is_log else width


def _cumulative(weights: Doubles) -> Doubles:
    return np.concatenate([[0], weights.cumsum() / weights.sum()])
