"""Which chart a sweep gets, and its frame: the title, the legend and the rule of success."""

import textwrap

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from planted.core.errors import InvalidInput
from planted.plots import curves
from planted.plots.axes import label_of
from planted.plots.canvas import render
from planted.plots.choices import ChartChoice, ChartKind, ImageFormat, default_metric
from planted.plots.heat_maps import draw_heat_map, draw_heat_maps
from planted.plots.profiles import PROFILED, draw_profile
from planted.plots.quantities import Quantity
from planted.problems import PROBLEMS
from planted.specs.results import SweepResult
from planted.specs.sweeps import SweepRequest, ThresholdRequest, parse_experiment

_MOST_SERIES = 24  # in a legend, which would otherwise crowd out the plot
_LEAST_HEAT_MAP_SIDE = 5  # values of the second parameter; with fewer, curves are easier to read
_TITLE_WIDTH = 70
_LEAST_VARIED = {"curves": 0, "profile": 0, "thresholds": 1, "heatmap": 2}


def chart(result: SweepResult, format: ImageFormat, choice: ChartChoice) -> bytes:
    return render(Chart(result, choice).draw_figure, format, result)


class Chart:
    """By default: the success rate, along the parameter with the most values."""

    def __init__(self, result: SweepResult, choice: ChartChoice) -> None:
        self._request = request = parse_experiment(result.request or {})
        self._instances = request.instances if isinstance(request, SweepRequest) else []
        self._metric = choice.metric or default_metric(result)
        means = {name for point in result.points for name in point.means}
        known = means | {"rate", "time_to_solution", *["gap"] * bool(self._instances)}
        if means and self._metric not in known:
            raise InvalidInput(f"metric: choose from {', '.join(sorted(known))}")

        sizes = {name: len(values) for name, values in request.axes().items() if len(values) > 1}
        self._varied = sorted(sizes, key=lambda name: -sizes[name])
        self._kind = choice.kind or self._default_kind(choice.x, sizes)
        if isinstance(request, ThresholdRequest) and self._kind == "curves":
            self._varied = [request.vary, *self._varied]
        self._check_kind()
        self._x = None
        if x := choice.x or next(iter(self._varied), None):
            self._x = Quantity(request, x, self._varied)
            if self._x.is_formula and self._kind != "curves":
                raise InvalidInput(f"x: choose a parameter that varies: {', '.join(self._varied)}")
            if self._x.is_formula:
                self._x.follow([point.params for point in result.points])

        if self._metric in ("rate", "time_to_solution", "success") or self._kind == "thresholds":
            landmarks = [landmark for landmark in result.theory if landmark.for_success]
            result = result.model_copy(update={"theory": landmarks})
        self._result = result

    def _default_kind(self, x: str | None, sizes: dict[str, int]) -> ChartKind:
        if self._instances:
            return "profile" if self._metric in PROFILED and x is None else "curves"
        if x is not None and x not in sizes:
            return "curves"
        if isinstance(self._request, ThresholdRequest):
            return "thresholds" if sizes else "curves"
        is_plane = len(sizes) > 1 and sizes[self._varied[1]] >= _LEAST_HEAT_MAP_SIDE
        return "heatmap" if is_plane else "curves"

    def _check_kind(self) -> None:
        is_search = isinstance(self._request, ThresholdRequest)
        if self._kind == "thresholds" and not is_search:
            raise InvalidInput("kind: only a threshold job has thresholds")
        if self._kind == "profile" and (is_search or self._metric not in PROFILED):
            raise InvalidInput(f"kind: a profile is of a sweep's {' or '.join(PROFILED)}")
        if len(self._varied) < _LEAST_VARIED[self._kind] or (is_search and self._kind == "heatmap"):
            raise InvalidInput(f"kind: too few parameters vary for `{self._kind}`")

    def draw_figure(self, figure: Figure) -> None:
        if self._result.is_judged:
            figure.supxlabel(f"success: {self._result.success.in_words()}", size=9, color="0.35")
        figure.suptitle(textwrap.fill(self._request.title or self._default_title(), _TITLE_WIDTH))
        if self._kind == "heatmap":
            draw_heat_maps(figure, self._request, self._result, self._metric, *self._plane())
        elif self._draw(figure.subplots()):
            figure.legend(loc="outside right center")

    def draw_axes(self, axes: Axes) -> None:
        """Within a user's own figure, whose caption says the rest."""
        if self._kind == "heatmap":
            draw_heat_map(axes, self._request, self._result, self._metric, *self._plane())
        elif self._draw(axes):
            axes.legend()

    def _plane(self) -> list[str]:
        return sorted(self._varied, key=lambda name: not self._x or name != self._x.parameter)[:2]

    def _draw(self, axes: Axes) -> bool:
        """Returns whether it wants a legend."""
        request = self._request
        if self._kind == "profile":
            draw_profile(axes, self._result, self._metric)
        elif self._x is None:
            curves.draw_intervals(axes, self._result.points, self._metric)
        elif isinstance(request, ThresholdRequest) and self._kind == "thresholds":
            curves.draw_thresholds(axes, request, self._result, self._x.parameter)
        else:
            curves.draw_curves(axes, self._result, self._metric, self._x, self._theory_legend())
        return 0 < len(axes.get_legend_handles_labels()[1]) <= _MOST_SERIES

    def _theory_legend(self) -> str:
        if self._instances:
            return ""
        theory = PROBLEMS[str(self._request.model["problem"])].load("theory").Theory
        return str(theory.legends.get(self._metric, "theory"))

    def _default_title(self) -> str:
        request = self._request
        if count := len(self._instances):
            return f"{count:,} instance{'s' * (count > 1)}, {request.time_limit:g} s for each trial"
        given = {name: value for name, value in request.model.items() if value is not None}
        fixed = label_of(given, "problem", *request.grid)
        return ": ".join(filter(None, [str(request.model["problem"]), fixed]))
