"""A sweep over two parameters, as one heat map for each solver and setting of the rest."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure

from planted.core.errors import InvalidInput
from planted.core.spec import Number
from planted.plots.axes import (
    axis_title,
    draw_theory_lines,
    is_logarithmic,
    label_of,
    solver_label,
    use_log_scale,
    value_and_band,
)
from planted.plots.quantities import parameter_title
from planted.specs.results import Point, SweepResult
from planted.specs.sweeps import Experiment

_MOST_PANELS = 12
_MOST_COLUMNS = 3
_PANEL_INCHES = (3.6, 3.4)
_MARGIN_INCHES = (2.5, 1)  # for the colour bar, and for the titles


def draw_heat_maps(
    figure: Figure, request: Experiment, result: SweepResult, metric: str, x: str, y: str
) -> None:
    panels = _panels(result, metric, x, y)
    shown = list(panels.items())[:_MOST_PANELS]
    columns = min(len(shown), 2 if len(shown) == 4 else _MOST_COLUMNS)
    rows = math.ceil(len(shown) / columns)
    width, height = np.multiply(_PANEL_INCHES, (columns, rows)) + _MARGIN_INCHES
    figure.set_size_inches(width, height)
    for place, (label, points) in enumerate(shown):
        axes = figure.add_subplot(rows, columns, place + 1)
        mesh = _draw_panel(axes, request, result, points, metric, x, y, has_legend=not place)
        more = len(panels) - len(shown) if place == len(shown) - 1 else 0
        axes.set(title=label + f" ({more} more not shown)" * bool(more))
    figure.colorbar(mesh, ax=figure.axes, label=axis_title(metric))


def draw_heat_map(
    axes: Axes, request: Experiment, result: SweepResult, metric: str, x: str, y: str
) -> None:
    if (count := len(_panels(result, metric, x, y))) > 1:
        raise InvalidInput(f"ax: this is {count} heat maps; leave it out, or give kind='curves'")
    mesh = _draw_panel(axes, request, result, result.points, metric, x, y, has_legend=True)
    axes.figure.colorbar(mesh, ax=axes, label=axis_title(metric))


def _panels(result: SweepResult, metric: str, x: str, y: str) -> dict[str, list[Point]]:
    panels: dict[str, list[Point]] = defaultdict(list)
    for point in result.points:
        panels[label_of(point.params, x, y, lead=solver_label(point, metric))].append(point)
    return panels


def _draw_panel(
    axes: Axes,
    request: Experiment,
    result: SweepResult,
    points: list[Point],
    metric: str,
    x: str,
    y: str,
    *,
    has_legend: bool,
) -> QuadMesh:
    """Its colours span the whole result's values, so that panels can be compared."""
    values = [v for point in result.points if not math.isnan(v := value_and_band(point, metric)[0])]
    low, high = (0, 1) if metric == "rate" or not values else (min(values), max(values))
    xs, ys = (sorted({float(point.params[name]) for point in points}) for name in (x, y))
    cells = {
        (point.params[x], point.params[y]): value_and_band(point, metric)[0] for point in points
    }
    grid = [[cells[across, up] for across in xs] for up in ys]
    mesh = axes.pcolormesh(
        _edges(xs), _edges(ys), grid, cmap="viridis", vmin=low, vmax=high, rasterized=True
    )
    if is_logarithmic(xs):
        use_log_scale(axes, "x", xs)
    if is_logarithmic(ys):
        use_log_scale(axes, "y", ys)
    rest = {k: v for k, v in points[0].params.items() if k not in (x, y)}.items()
    marks = [m for m in result.theory if m.parameter == y and rest <= m.params.items()]
    draw_theory_lines(axes, marks, x, "white")
    if has_legend and axes.get_legend_handles_labels()[1]:
        axes.legend(frameon=True, facecolor="0.25", labelcolor="white")
    axes.set(xlabel=parameter_title(request, x), ylabel=parameter_title(request, y))
    return mesh


def _edges(centres: Sequence[Number]) -> Any:
    is_log = is_logarithmic(centres)
    places = np.log(centres) if is_log else np.array(centres, float)
    padded = np.pad(places, 1, "reflect", reflect_type="odd")
    edges = (padded[1:] + padded[:-1]) / 2
    return np.exp(edges) if is_log else edges
