"""Performance profiles (Dolan and Moré, 2002): how each solver fares over a set of instances.

For a time, a curve gives the share of instances on which the solver is within a factor τ of the
fastest. For the gap, it gives the share on which its gap is at most that.
"""

import math
from collections import defaultdict

import numpy as np
from matplotlib.axes import Axes

from planted.plots.axes import (
    DASHES,
    axis_title,
    label_of,
    series_style,
    solver_label,
    use_log_scale,
    value_and_band,
)
from planted.specs.models import OPTION
from planted.specs.results import Point, SweepResult

PROFILED = ("time_to_solution", "seconds", "gap")

_MARGIN = 1.3  # to the right of the last step
_LEAST_LOG_RATIO = 4
_TICK_SECONDS = 1e-9  # stands in for a time of zero


def profile(result: SweepResult, metric: str) -> tuple[dict[str, list[float]], bool]:
    """For each solver and setting of its options, its value on each instance: infinite where it
    has none. Only instances that can succeed have a time to solution.

    Also whether gaps are relative, as they are unless some best known value is zero."""
    is_relative = all(p.relative_gap is not None for p in result.points if p.gap is not None)

    def value(point: Point) -> float:
        if metric == "gap" and is_relative and point.relative_gap is not None:
            return 100 * point.relative_gap
        found = value_and_band(point, metric)[0]
        return math.inf if math.isnan(found) else found

    judged = [point for point in result.points if point.rate is not None]
    series = defaultdict(list)
    for point in judged if judged and metric == "time_to_solution" else result.points:
        options = {name: each for name, each in point.params.items() if name.startswith(OPTION)}
        series[label_of(options, lead=solver_label(point, metric))].append(value(point))
    if metric == "gap":
        return series, is_relative
    times = np.maximum(list(series.values()), _TICK_SECONDS)
    fastest = times.min(axis=0)
    ratios = times / np.where(np.isinf(fastest), 1, fastest)
    return dict(zip(series, ratios.tolist(), strict=True)), is_relative


def draw_profile(axes: Axes, result: SweepResult, metric: str) -> None:
    series, is_relative = profile(result, metric)
    finite = [value for values in series.values() for value in values if math.isfinite(value)]
    least = 0.0 if metric == "gap" else 1.0
    left = min([least, *finite])
    right = _MARGIN * max([least, *finite]) or 1.0
    for place, (label, values) in enumerate(series.items()):
        steps = np.unique([left, *filter(math.isfinite, values), right])
        shares = np.searchsorted(np.sort(values), steps, "right") / len(values)
        dashes = ("-", *DASHES)[place % (len(DASHES) + 1)]
        axes.step(
            steps, shares, where="post", label=label, color=series_style(place)["color"], ls=dashes
        )
    if metric == "gap":
        axes.set(xlabel=axis_title(metric) + " (%)" * is_relative)
    else:
        axes.set(xlabel=f"{axis_title(metric).removesuffix(' (s)')}, as a multiple of the least")
        if right > _LEAST_LOG_RATIO:
            use_log_scale(axes, "x", [left, right])
    axes.set(ylabel="share of instances", ylim=(-0.03, 1.03))
    axes.grid(alpha=0.2)
