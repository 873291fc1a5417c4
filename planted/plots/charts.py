"""Sweeps as curves with bands, as heat maps, or as thresholds against a parameter."""

import textwrap
from collections import defaultdict

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from planted.core.errors import InvalidInput
from planted.plots.axes import (
    DASHES,
    axis_title,
    draw_theory_lines,
    is_logarithmic,
    label_of,
    series_style,
    use_log_scale,
    value_and_band,
)
from planted.plots.canvas import render
from planted.plots.choices import ChartChoice, ImageFormat
from planted.plots.heat_maps import draw_heat_maps
from planted.problems import PROBLEMS
from planted.specs.results import Point, SweepResult
from planted.specs.sweeps import Experiment, ThresholdRequest

_MOST_SERIES = 24  # in a legend, which would otherwise crowd out the plot
_MOST_LANDMARKS = 6  # likewise
_LEAST_HEAT_MAP_SIDE = 5  # values of the second parameter; with fewer, curves are easier to read
_TITLE_WIDTH = 70
_HEADROOM = 1.5  # the factor above and below the thresholds, on a logarithmic axis
_RATE_LIMITS = (-0.03, 1.03)


def chart(
    request: Experiment, result: SweepResult, format: ImageFormat, choice: ChartChoice
) -> bytes:
    """By default: the success rate, along the parameter with the most values."""
    metric = choice.metric or request.metric
    means = {name for point in result.points for name in point.means}
    known = means | {"rate", "time_to_solution"}
    if means and metric not in known:
        raise InvalidInput(f"metric: choose from {', '.join(sorted(known))}")
    kind, varied = _kind_and_parameters(request, choice)
    if metric in ("rate", "time_to_solution", "success") or kind == "thresholds":
        landmarks = [landmark for landmark in result.theory if landmark.for_success]
        result = result.model_copy(update={"theory": landmarks})
    theory = PROBLEMS[str(request.model["problem"])].load("theory").Theory

    def draw(figure: Figure) -> None:
        figure.supxlabel(f"success: {result.success.in_words()}", size=9, color="0.35")
        figure.suptitle(textwrap.fill(request.title or _default_title(request), _TITLE_WIDTH))
        if kind == "heatmap":
            draw_heat_maps(figure, result, metric, *varied[:2])
            return
        axes = figure.subplots()
        if isinstance(request, ThresholdRequest) and kind == "thresholds":
            _thresholds(axes, request, result, varied[0])
        elif varied:
            _curves(axes, result, metric, varied[0], theory.legends.get(metric, "theory"))
        else:
            _bars(axes, result.points, metric)
        _, labels = axes.get_legend_handles_labels()
        if 0 < len(labels) <= _MOST_SERIES:
            figure.legend(loc="outside right center")

    return render(draw, format)


def _kind_and_parameters(request: Experiment, choice: ChartChoice) -> tuple[str, list[str]]:
    """The kind of chart, and the parameters that vary in it, the horizontal one first."""
    sizes = {name: len(values) for name, values in request.axes().items() if len(values) > 1}
    varied = sorted(sizes, key=lambda name: -sizes[name])
    kind = choice.kind
    if isinstance(request, ThresholdRequest):
        kind = kind or ("thresholds" if varied else "curves")
        varied = varied if kind == "thresholds" else [request.vary]
    elif kind == "thresholds":
        raise InvalidInput("kind: only a threshold job has thresholds")
    is_plane = len(varied) > 1 and sizes[varied[1]] >= _LEAST_HEAT_MAP_SIDE
    kind = kind or ("heatmap" if is_plane else "curves")
    if choice.x is not None and choice.x not in varied:
        raise InvalidInput(f"x: choose a parameter that varies: {', '.join(varied) or 'none does'}")
    if len(varied) < {"curves": 0, "thresholds": 1, "heatmap": 2}[kind]:
        raise InvalidInput(f"kind: too few parameters vary for `{kind}`")
    return kind, sorted(varied, key=lambda name: name != choice.x)


def _default_title(request: Experiment) -> str:
    given = {name: value for name, value in request.model.items() if value is not None}
    return f"{request.model['problem']}: {label_of(given, 'problem', *request.grid)}"


def _bars(axes: Axes, points: list[Point], metric: str) -> None:
    for place, point in enumerate(points):
        value, low, high = value_and_band(point, metric)
        axes.plot([point.solver] * 2, [low, high], color=series_style(place)["color"])
        axes.plot([point.solver], [value], **series_style(place))
    axes.set(xlabel="solver", ylabel=axis_title(metric), xlim=(-0.5, len(points) - 0.5))


def _curves(axes: Axes, result: SweepResult, metric: str, x: str, legend: str) -> None:
    """`legend` is the name of the line that theory predicts."""
    series: dict[str, list[Point]] = defaultdict(list)
    for point in sorted(result.points, key=lambda point: point.params[x]):
        series[label_of(point.params, x, lead=point.solver)].append(point)
    for place, (label, points) in enumerate(series.items()):
        places = [point.params[x] for point in points]
        values, lows, highs = np.array([value_and_band(point, metric) for point in points]).T
        if result.thresholds is None:
            axes.plot(places, values, label=label, **series_style(place))
            axes.fill_between(
                places, lows, highs, color=series_style(place)["color"], alpha=0.18, lw=0
            )
        else:  # a search's points each have few trials, and a line through them would mislead
            axes.plot(places, values, label=label, ls="", **series_style(place))
            axes.vlines(places, lows, highs, color=series_style(place)["color"], alpha=0.25)
    for place, found in enumerate(result.thresholds or []):
        if found.low and found.high:
            axes.axvspan(found.low, found.high, color=series_style(place)["color"], alpha=0.2, lw=0)
    predicted = {
        tuple((p.params[x], p.theory[metric]) for p in each if metric in p.theory)
        for each in series.values()
    }
    for place, line in enumerate(sorted(filter(None, predicted))):
        axes.plot(*zip(*line, strict=True), "k-", lw=0.9, label=None if place else legend)
    places = [point.params[x] for point in result.points]
    marks = {(m.name, round(m.value, 9)): m for m in result.theory if m.parameter == x}.values()
    inside = [mark for mark in marks if places and min(places) <= mark.value <= max(places)]
    for place, mark in enumerate(inside if len(inside) <= _MOST_LANDMARKS else []):
        is_shared = sum(other.name == mark.name for other in marks) == 1
        label = label_of({} if is_shared else mark.params, lead=mark.name)
        axes.axvline(mark.value, color="0.35", lw=1, ls=DASHES[place % len(DASHES)], label=label)
    if result.thresholds is None and is_logarithmic(places):
        use_log_scale(axes, "x", places)
    axes.set(xlabel=x, ylabel=axis_title(metric))
    if metric == "rate":
        axes.set_ylim(*_RATE_LIMITS)
    axes.grid(alpha=0.2)


def _thresholds(axes: Axes, request: ThresholdRequest, result: SweepResult, x: str) -> None:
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
    axes.set(xlabel=x, ylabel=f"{request.vary} at {request.level:.0%} success")
    axes.grid(alpha=0.2)
