"""A metric with its 95% band along one parameter, and thresholds against a parameter."""

import contextlib
from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from planted.core.errors import InvalidInput
from planted.plots.axes import (
    DASHES,
    TIMES,
    axis_title,
    draw_theory_lines,
    is_logarithmic,
    label_of,
    series_style,
    solver_label,
    use_log_scale,
    value_and_band,
)
from planted.plots.quantities import Quantity, parameter_title
from planted.specs.results import Landmark, Point, SweepResult
from planted.specs.sweeps import ThresholdRequest

_MOST_LANDMARKS = 6  # more would crowd out the plot
_SAME_PLACE_DIGITS = 4  # landmarks that agree in these have collapsed into one
_HEADROOM = 1.5  # the factor above and below the thresholds, on a logarithmic axis
_RATE_LIMITS = (-0.03, 1.03)
_GROUP_WIDTH = 0.6  # of the solvers' intervals at one instance
_MOST_NAMED = 40  # instances along an axis
_LEAST_LOG_TIMES = 20  # the ratio of the longest to the shortest


def draw_intervals(axes: Axes, points: list[Point], metric: str) -> None:
    """Where no parameter varies: an interval for each solver, and for each instance if any."""
    solvers = list(dict.fromkeys(solver_label(point, metric) for point in points))
    names = [label_of(point.params) for point in points[:: len(solvers)]]
    is_grouped = "instance" in points[0].params
    for place, solver in enumerate(solvers):
        bands = [value_and_band(point, metric) for point in points[place :: len(solvers)]]
        values, lows, highs = np.array(bands).T
        offset = _GROUP_WIDTH * ((place + 0.5) / len(solvers) - 0.5) if is_grouped else place
        places = np.arange(len(values)) + offset
        axes.vlines(places, lows, highs, color=series_style(place)["color"])
        axes.plot(
            places, values, ls="", label=solver if is_grouped else None, **series_style(place)
        )
    ticks = names if is_grouped else solvers
    if len(ticks) <= _MOST_NAMED:
        slant: dict[str, Any] = {"rotation": 45, "ha": "right"} if is_grouped else {}
        axes.set_xticks(range(len(ticks)), ticks, parse_math=False, **slant)
    axes.set(xlabel="instance" if is_grouped else "solver", xlim=(-0.5, len(ticks) - 0.5))
    _label_vertical(axes, points, metric)


def draw_curves(axes: Axes, result: SweepResult, metric: str, x: Quantity, legend: str) -> None:
    """`legend` is the name of the line that theory predicts."""
    series: dict[str, list[tuple[float, Point]]] = defaultdict(list)
    for point in result.points:
        label = label_of(point.params, x.parameter, lead=solver_label(point, metric))
        series[label].append((x.at(point.params), point))
    colours = {}
    for place, (label, line) in enumerate(series.items()):
        line.sort(key=lambda pair: pair[0])
        places = [across for across, _ in line]
        values, lows, highs = np.array([value_and_band(point, metric) for _, point in line]).T
        colour = colours[label.replace(" (self-timed)", "")] = series_style(place)["color"]
        if result.thresholds is None:
            axes.plot(places, values, label=label, **series_style(place))
            axes.fill_between(places, lows, highs, color=colour, alpha=0.18, lw=0)
        else:  # a search's points each have few trials, and a line through them would mislead
            axes.plot(places, values, label=label, ls="", **series_style(place))
            axes.vlines(places, lows, highs, color=colour, alpha=0.25)
    for found in result.thresholds or []:
        colour = colours.get(label_of(found.params, lead=found.solver))
        if found.low and found.high and colour:
            low, high = (x.at(found.params | {x.parameter: end}) for end in (found.low, found.high))
            axes.axvspan(low, high, color=colour, alpha=0.2, lw=0)
    predicted = {
        tuple((across, point.theory[metric]) for across, point in line if metric in point.theory)
        for line in series.values()
    }
    for place, prediction in enumerate(sorted(filter(None, predicted))):
        axes.plot(*zip(*prediction, strict=True), "k-", lw=0.9, label=None if place else legend)
    places = [across for line in series.values() for across, _ in line]
    _draw_landmarks(axes, result.theory, x, places)
    first_line = [across for across, _ in next(iter(series.values()), [])]
    if result.thresholds is None and is_logarithmic(first_line) and min(places) > 0:
        use_log_scale(axes, "x", places)
    axes.set(xlabel=x.title)
    _label_vertical(axes, result.points, metric)


def _draw_landmarks(axes: Axes, theory: list[Landmark], x: Quantity, places: list[float]) -> None:
    marks: dict[tuple[str, float], Landmark] = {}
    for mark in theory:
        if mark.parameter == x.parameter:
            with contextlib.suppress(InvalidInput):  # the formula has no value there
                across = x.at(mark.params | {mark.parameter: mark.value})
                marks[mark.name, float(f"{across:.{_SAME_PLACE_DIGITS}g}")] = mark
    inside = [(name, at) for name, at in marks if places and min(places) <= at <= max(places)]
    for place, (name, across) in enumerate(inside if len(inside) <= _MOST_LANDMARKS else []):
        is_shared = sum(other == name for other, _ in marks) == 1
        label = label_of({} if is_shared else marks[name, across].params, lead=name)
        axes.axvline(across, color="0.35", lw=1, ls=DASHES[place % len(DASHES)], label=label)


def _label_vertical(axes: Axes, points: list[Point], metric: str) -> None:
    axes.set(ylabel=axis_title(metric))
    if metric == "rate":
        axes.set_ylim(*_RATE_LIMITS)
    elif metric in TIMES:
        times = [time for point in points if (time := value_and_band(point, metric)[0]) > 0]
        if times and max(times) > _LEAST_LOG_TIMES * min(times):
            use_log_scale(axes, "y", times)
    axes.grid(alpha=0.2)


def draw_thresholds(axes: Axes, request: ThresholdRequest, result: SweepResult, x: str) -> None:
    series = defaultdict(list)
    for found in sorted(result.thresholds or [], key=lambda found: found.params[x]):
        if found.value is not None:
            row = found.params[x], found.value, found.low, found.high
            series[label_of(found.params, x, lead=found.solver)].append(row)
    slopes = {
        label_of(fit.params, lead=fit.solver): fit for fit in result.exponents or [] if x == "n"
    }
    for place, (label, rows) in enumerate(series.items()):
        places, values, lows, highs = np.array(rows).T
        if fit := slopes.get(label):
            label += f"\nslope {fit.exponent:.2f} ± {fit.high - fit.exponent:.2f}"
        axes.errorbar(
            places,
            values,
            [values - lows, highs - values],
            label=label,
            capsize=2,
            **series_style(place),
        )
    heights = [row[1] for rows in series.values() for row in rows]
    if x == "n" and heights:
        use_log_scale(axes, "x", request.axes()[x])
        axes.set_ylim(min(heights) / _HEADROOM, max(heights) * _HEADROOM)
        use_log_scale(axes, "y", axes.get_ylim())
    draw_theory_lines(axes, result.theory, x, "0.35")
    vertical = f"{parameter_title(request, request.vary)} at {request.level:.0%} success"
    axes.set(xlabel=parameter_title(request, x), ylabel=vertical)
    axes.grid(alpha=0.2)
