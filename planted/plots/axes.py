"""What the charts of a sweep share: labels, scales, and the lines of theory."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from matplotlib import ticker
from matplotlib.axes import Axes

from planted.core.spec import Number
from planted.plots.canvas import COLOURS, MARKERS
from planted.specs.models import OPTION
from planted.specs.results import Landmark, Point
from planted.sweeps.statistics import Z_95
from planted.sweeps.tally import OBJECTIVE

DASHES = ("--", ":", "-.", (0, (6, 2, 1, 2, 1, 2)))
TIMES = ("seconds", "time_to_solution")

_METRIC_TITLES = {
    "rate": "success rate",
    "time_to_solution": "time to solution (s)",
    "seconds": "mean time (s)",
    "gap": "gap to the best known value",
}

# Values get a logarithmic axis if they span this ratio, and their last step is twice their first.
_LEAST_LOG_RATIO = 4
# Such an axis has ticks at each decade past this span, at 1, 2 and 5 past that one, and else at
# every digit.
_MANY_DECADES = 3
_FEW_DECADES = 0.7


def label_of(params: dict[str, Any], *omitted: str, lead: str = "") -> str:
    parts = [
        str(value) if name == "name" else f"{name.removeprefix(OPTION)} = {value}"
        for name, value in params.items()
        if name not in (*omitted, "instance")
    ]
    return ", ".join(filter(None, [lead, *parts]))


def solver_label(point: Point, metric: str) -> str:
    return point.solver + " (self-timed)" * (point.external and metric in TIMES)


def axis_title(metric: str) -> str:
    return _METRIC_TITLES.get(metric) or "mean " + metric.replace("_", " ")


def value_and_band(point: Point, metric: str) -> tuple[float, float, float]:
    """A value and its 95% band; NaN where there is none yet."""
    if metric == "rate" and point.rate is not None:
        return point.rate, point.low, point.high
    if metric == "time_to_solution" and (time := point.time_to_solution) is not None:
        return time, point.time_to_solution_low or time, point.time_to_solution_high or time
    value = point.gap if metric == "gap" else point.means.get(metric)
    value = math.nan if value is None else value
    half = Z_95 * point.standard_errors.get(OBJECTIVE if metric == "gap" else metric, 0)
    return value, value - half, value + half


def series_style(place: int) -> dict[str, Any]:
    return {
        "color": COLOURS[place % len(COLOURS)],
        "marker": MARKERS[place % len(MARKERS)],
        "ms": 4,
    }


def is_logarithmic(values: Iterable[Number]) -> bool:
    ordered = sorted(set(values))
    if len(ordered) < 3 or ordered[0] <= 0:
        return False
    first_step = ordered[1] - ordered[0]
    last_step = ordered[-1] - ordered[-2]
    return ordered[-1] >= _LEAST_LOG_RATIO * ordered[0] and last_step > 2 * first_step


def use_log_scale(axes: Axes, which: Literal["x", "y"], values: Sequence[Number]) -> None:
    axes.set(**{f"{which}scale": "log"})
    axis = getattr(axes, f"{which}axis")
    decades = math.log10(max(values) / min(values))
    multiples: Sequence[int] = range(1, 10)
    if decades > _FEW_DECADES:
        multiples = (1,) if decades > _MANY_DECADES else (1, 2, 5)
    axis.set_major_locator(ticker.LogLocator(subs=tuple(multiples)))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(ticker.NullFormatter())


def draw_theory_lines(axes: Axes, marks: list[Landmark], x: str, colour: str) -> None:
    """Landmarks of the vertical parameter, along the horizontal one, within the present view."""
    lines = defaultdict(list)
    for mark in sorted(marks, key=lambda mark: mark.params[x]):
        lines[mark.name, label_of(mark.params, x)].append((mark.params[x], mark.value))
    names = list(dict.fromkeys(name for name, _ in lines))
    bottom, top = axes.get_ylim()
    labelled = set()
    for (name, _), line in lines.items():
        if any(bottom <= value <= top for _, value in line):
            dashes = DASHES[names.index(name) % len(DASHES)]
            label = None if name in labelled else name
            axes.plot(*zip(*line, strict=True), color=colour, lw=1.2, ls=dashes, label=label)
            labelled.add(name)
    axes.set_ylim(bottom, top)
