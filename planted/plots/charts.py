"""Sweeps as curves with bands, as heat maps, or as thresholds against a parameter."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from planted.errors import InvalidInput
from planted.plots.canvas import COLOURS, MARKERS, render
from planted.plots.choices import ChartChoice, ImageFormat
from planted.specs.base import Number
from planted.specs.results import Landmark, Point, SweepResult
from planted.specs.sweeps import Experiment, ThresholdRequest

_MOST_SERIES, _MOST_PANELS = 24, 12
_DASHES = ("--", ":", "-.", (0, (6, 2, 1, 2, 1, 2)))
_THEORY = {
    "overlap": "best possible, large n",
    "size": "first moment, or k",
    "operator_norm": "theory",
}


def chart(
    request: Experiment,
    result: SweepResult,
    format: ImageFormat,
    choice: ChartChoice,
) -> bytes:
    """By default: the success rate, along the parameter with the most values."""
    sizes = {name: len(values) for name, values in request.axes().items() if len(values) > 1}
    varied = sorted(sizes, key=lambda name: -sizes[name])
    metric, x, kind = choice.metric or request.metric, choice.x, choice.kind
    known = {"rate", "time_to_solution"}.union(*(point.means for point in result.points))
    if metric not in known and len(known) > 2:
        raise InvalidInput(f"metric: choose from {', '.join(sorted(known))}")
    if isinstance(request, ThresholdRequest):
        kind = kind or ("thresholds" if varied else "curves")
        varied = varied if kind == "thresholds" else [request.vary]
    elif kind == "thresholds":
        raise InvalidInput("kind: only a threshold job has thresholds")
    kind = kind or ("heatmap" if len(varied) > 1 and sizes[varied[1]] >= 5 else "curves")
    if x is not None and x not in varied:
        raise InvalidInput(f"x: choose a parameter that varies: {', '.join(varied) or 'none does'}")
    varied.sort(key=lambda name: name != x)
    if len(varied) < {"curves": 0, "thresholds": 1, "heatmap": 2}[kind]:
        raise InvalidInput(f"kind: too few parameters vary for `{kind}`")

    if metric in ("rate", "time_to_solution", "success") or kind == "thresholds":
        landmarks = [landmark for landmark in result.theory if landmark.for_success]
        result = result.model_copy(update={"theory": landmarks})

    def draw(figure: Figure) -> None:
        figure.supxlabel(f"success: {result.success.in_words()}", size=9, color="0.35")
        fixed = {
            k: v
            for k, v in request.model.items()
            if k not in ("problem", *request.grid) and v is not None
        }
        figure.suptitle(
            textwrap.fill(request.title or f"{request.model['problem']}: {_label(fixed)}", 70)
        )
        if kind == "heatmap":
            _heat_maps(figure, result, metric, *varied[:2])
        elif isinstance(request, ThresholdRequest) and kind == "thresholds":
            _thresholds(figure.subplots(), request, result, varied[0])
        elif varied:
            _curves(figure.subplots(), result, metric, varied[0])
        else:
            _bars(figure.subplots(), result.points, metric)
        if (
            kind != "heatmap"
            and 0 < len(figure.axes[0].get_legend_handles_labels()[1]) <= _MOST_SERIES
        ):
            figure.legend(loc="outside right center")

    return render(draw, format)


def _label(params: dict[str, Any], *omitted: str, lead: str = "") -> str:
    parts = [f"{name} = {value}" for name, value in params.items() if name not in omitted]
    return ", ".join(filter(None, [lead, *parts]))


def _name(metric: str) -> str:
    special = {"rate": "success rate", "time_to_solution": "time to solution (s)"}
    return special.get(metric) or "mean " + metric.replace("_", " ")


def _reading(point: Point, metric: str) -> tuple[float, float, float]:
    """A value and its 95% band; NaN where there is none yet."""
    if metric == "rate" and point.rate is not None:
        return point.rate, point.low, point.high
    value = point.time_to_solution if metric == "time_to_solution" else point.means.get(metric)
    value, half = math.nan if value is None else value, 1.96 * point.standard_errors.get(metric, 0)
    return value, value - half, value + half


def _style(place: int) -> dict[str, Any]:
    return {
        "color": COLOURS[place % len(COLOURS)],
        "marker": MARKERS[place % len(MARKERS)],
        "ms": 4,
    }


def _is_logarithmic(values: Iterable[Number]) -> bool:
    ordered = sorted(set(values))
    if len(ordered) < 3 or ordered[0] <= 0:
        return False
    return ordered[-1] >= 4 * ordered[0] and ordered[-1] - ordered[-2] > 2 * (
        ordered[1] - ordered[0]
    )


def _use_log(axes: Axes, which: Literal["x", "y"], values: Sequence[Number]) -> None:
    axes.set(**{f"{which}scale": "log"})
    axis, decades = getattr(axes, f"{which}axis"), math.log10(max(values) / min(values))
    multiples = (1,) if decades > 3 else (1, 2, 5) if decades > 0.7 else range(1, 10)
    axis.set_major_locator(ticker.LogLocator(subs=tuple(multiples)))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(ticker.NullFormatter())


def _bars(axes: Axes, points: list[Point], metric: str) -> None:
    for place, point in enumerate(points):
        value, low, high = _reading(point, metric)
        axes.plot([point.solver] * 2, [low, high], color=_style(place)["color"])
        axes.plot([point.solver], [value], **_style(place))
    axes.set(xlabel="solver", ylabel=_name(metric), xlim=(-0.5, len(points) - 0.5))


def _curves(axes: Axes, result: SweepResult, metric: str, x: str) -> None:
    series: dict[str, list[Point]] = defaultdict(list)
    for point in sorted(result.points, key=lambda point: point.params[x]):
        series[_label(point.params, x, lead=point.solver)].append(point)
    for place, (label, points) in enumerate(series.items()):
        places = [point.params[x] for point in points]
        values, lows, highs = np.array([_reading(point, metric) for point in points]).T
        if result.thresholds is None:
            axes.plot(places, values, label=label, **_style(place))
            axes.fill_between(places, lows, highs, color=_style(place)["color"], alpha=0.18, lw=0)
        else:  # a search's points each have few trials, and a line through them would mislead
            axes.plot(places, values, label=label, ls="", **_style(place))
            axes.vlines(places, lows, highs, color=_style(place)["color"], alpha=0.25)
    for place, found in enumerate(result.thresholds or []):
        if found.low and found.high:
            axes.axvspan(found.low, found.high, color=_style(place)["color"], alpha=0.2, lw=0)
    predicted = {
        tuple((p.params[x], p.theory[metric]) for p in each if metric in p.theory)
        for each in series.values()
    }
    for place, line in enumerate(sorted(filter(None, predicted))):
        axes.plot(*zip(*line, strict=True), "k-", lw=0.9, label=None if place else _THEORY[metric])
    places = [point.params[x] for point in result.points]
    marks = {(m.name, round(m.value, 9)): m for m in result.theory if m.parameter == x}.values()
    inside = [mark for mark in marks if places and min(places) <= mark.value <= max(places)]
    for place, mark in enumerate(inside if len(inside) <= 6 else []):
        is_shared = sum(other.name == mark.name for other in marks) == 1
        label = _label({} if is_shared else mark.params, lead=mark.name)
        axes.axvline(mark.value, color="0.35", lw=1, ls=_DASHES[place % 4], label=label)
    if result.thresholds is None and _is_logarithmic(places):
        _use_log(axes, "x", places)
    axes.set(xlabel=x, ylabel=_name(metric))
    if metric == "rate":
        axes.set_ylim(-0.03, 1.03)
    axes.grid(alpha=0.2)


def _theory_lines(axes: Axes, marks: list[Landmark], x: str, colour: str) -> None:
    """Landmarks of the vertical parameter, along the horizontal one, within the present view."""
    lines = defaultdict(list)
    for mark in sorted(marks, key=lambda mark: mark.params[x]):
        lines[mark.name, _label(mark.params, x)].append((mark.params[x], mark.value))
    names, (bottom, top) = list(dict.fromkeys(name for name, _ in lines)), axes.get_ylim()
    labelled = set()
    for (name, _), line in lines.items():
        if any(bottom <= value <= top for _, value in line):
            dashes, label = _DASHES[names.index(name) % 4], None if name in labelled else name
            axes.plot(*zip(*line, strict=True), color=colour, lw=1.2, ls=dashes, label=label)
            labelled.add(name)
    axes.set_ylim(bottom, top)


def _thresholds(axes: Axes, request: ThresholdRequest, result: SweepResult, x: str) -> None:
    series = defaultdict(list)
    for found in sorted(result.thresholds or [], key=lambda found: found.params[x]):
        if found.value is not None:
            row = found.params[x], found.value, found.low, found.high
            series[_label(found.params, x, lead=found.solver)].append(row)
    slopes = {
        _label(fit.params, lead=fit.solver): fit for fit in result.exponents or [] if x == "n"
    }
    for place, (label, rows) in enumerate(series.items()):
        places, values, lows, highs = np.array(rows).T
        if fit := slopes.get(label):
            label += f"\nslope {fit.exponent:.2f} ± {fit.high - fit.exponent:.2f}"
        axes.errorbar(
            places, values, [values - lows, highs - values], label=label, capsize=2, **_style(place)
        )
    heights = [row[1] for rows in series.values() for row in rows]
    if x == "n" and heights:
        _use_log(axes, "x", request.axes()[x])
        axes.set_ylim(min(heights) / 1.5, max(heights) * 1.5)
        _use_log(axes, "y", axes.get_ylim())
    _theory_lines(axes, result.theory, x, "0.35")
    axes.set(xlabel=x, ylabel=f"{request.vary} at {request.level:.0%} success")
    axes.grid(alpha=0.2)


def _heat_maps(figure: Figure, result: SweepResult, metric: str, x: str, y: str) -> None:
    panels: dict[str, list[Point]] = defaultdict(list)
    for point in result.points:
        panels[_label(point.params, x, y, lead=point.solver)].append(point)
    shown = list(panels.items())[:_MOST_PANELS]
    columns = min(len(shown), 2 if len(shown) == 4 else 3)
    rows = math.ceil(len(shown) / columns)
    figure.set_size_inches(2.5 + 3.6 * columns, 1 + 3.4 * rows)
    values = [v for point in result.points if not math.isnan(v := _reading(point, metric)[0])]
    low, high = (0, 1) if metric == "rate" or not values else (min(values), max(values))
    for place, (label, points) in enumerate(shown):
        axes = figure.add_subplot(rows, columns, place + 1)
        xs, ys = (sorted({point.params[name] for point in points}) for name in (x, y))
        cells = {(point.params[x], point.params[y]): _reading(point, metric)[0] for point in points}
        grid = [[cells[across, up] for across in xs] for up in ys]
        mesh = axes.pcolormesh(
            _edges(xs), _edges(ys), grid, cmap="viridis", vmin=low, vmax=high, rasterized=True
        )
        if _is_logarithmic(xs):
            _use_log(axes, "x", xs)
        if _is_logarithmic(ys):
            _use_log(axes, "y", ys)
        rest = {k: v for k, v in points[0].params.items() if k not in (x, y)}.items()
        marks = [m for m in result.theory if m.parameter == y and rest <= m.params.items()]
        _theory_lines(axes, marks, x, "white")
        if not place and axes.get_legend_handles_labels()[1]:
            axes.legend(frameon=True, facecolor="0.25", labelcolor="white")
        more = len(panels) - len(shown) if place == len(shown) - 1 else 0
        axes.set(xlabel=x, ylabel=y, title=label + f" ({more} more not shown)" * bool(more))
    figure.colorbar(mesh, ax=figure.axes, label=_name(metric))


def _edges(centres: Sequence[Number]) -> Any:
    is_log = _is_logarithmic(centres)
    places = np.log(centres) if is_log else np.array(centres, float)
    padded = np.pad(places, 1, "reflect", reflect_type="odd")
    edges = (padded[1:] + padded[:-1]) / 2
    return np.exp(edges) if is_log else edges
