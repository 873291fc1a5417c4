"""A sweep's result in the hands of its user: to draw, to put in a data frame, and to keep."""

import csv
import io
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import PrivateAttr

from planted.core.cells import from_text
from planted.core.errors import InvalidInput
from planted.core.spec import fields_for, parse
from planted.plots.choices import ChartChoice, ChartKind, image_format
from planted.specs.keywords import FilePath
from planted.specs.results import SweepResult
from planted.specs.tables import ORIGIN_COLUMNS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TrialRows = list[dict[str, Any]]

_TEXT_COLUMNS = ("instance", "name", "solver")


class Result(SweepResult):
    """What `sweep` and `threshold` return: the API's result, with its trials behind it."""

    _trials: TrialRows | Callable[[], Iterable[str]] | None = PrivateAttr(None)

    @classmethod
    def of(
        cls, result: SweepResult, trials: TrialRows | Callable[[], Iterable[str]] | None
    ) -> "Result":
        """`trials` may be a function that gives trials.csv, which is then fetched on first use."""
        made = cls.model_construct(**{name: getattr(result, name) for name in cls.model_fields})
        made._trials = trials
        return made

    def trial_rows(self) -> TrialRows:
        """A flat row for each trial, for `pandas.DataFrame(result.trial_rows())`.

        >>> result = planted.sweep(model={"problem": "clique", "n": 50, "k": 20}, trials=2)
        >>> [row["size"] for row in result.trial_rows()]
        [20, 20]
        """
        if self._trials is None:
            raise InvalidInput("this result was saved without its trials")
        if callable(self._trials):
            self._trials = _parse_trials("".join(self._trials()))
        return self._trials

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        metric: str | None = None,
        x: str | None = None,
        kind: ChartKind | None = None,
    ) -> "Axes":
        """Draw into `ax`, in its own style; or else into a new figure of pyplot's.

        `x` may be a formula, such as `k/sqrt(n)`. docs/sweeps.md describes the keywords.
        """
        from planted.plots.canvas import FIGURE, drawing
        from planted.plots.charts import Chart

        chart = Chart(self, _choice(locals()))
        with drawing(is_styled=ax is None):
            if ax is not None:
                chart.draw_axes(ax)
                return ax
            from matplotlib import pyplot

            figure = pyplot.figure(**FIGURE)
            chart.draw_figure(figure)
            return figure.axes[0]

    def save_plot(
        self,
        path: FilePath,
        *,
        metric: str | None = None,
        x: str | None = None,
        kind: ChartKind | None = None,
    ) -> None:
        """As a .pdf, .svg or .png file, which also records the version, seed and request."""
        from planted.plots.charts import chart

        Path(path).write_bytes(chart(self, image_format(Path(path)), _choice(locals())))

    def save(self, path: FilePath) -> None:
        """As JSON: the API's result, with its `trials`. `planted.load` reads it back."""
        document = self.model_dump(mode="json")
        if self._trials is not None:
            document["trials"] = self.trial_rows()
        Path(path).write_text(json.dumps(document) + "\n", encoding="utf-8")

    def __getstate__(self) -> dict[Any, Any]:
        if self._trials is not None:
            self.trial_rows()  # a connection cannot be pickled
        return super().__getstate__()


def _choice(arguments: dict[str, Any]) -> ChartChoice:
    return parse(ChartChoice, fields_for(ChartChoice, arguments))


def _parse_trials(text: str) -> TrialRows:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # for the request's cell
    header, *rows = csv.reader(io.StringIO(text, newline=""))
    columns = header[: -len(ORIGIN_COLUMNS)]
    readers = [from_text if name in _TEXT_COLUMNS else _number for name in columns]
    return [
        {name: read(cell) for name, read, cell in zip(columns, readers, row, strict=False)}
        for row in rows
    ]


def _number(cell: str) -> float | None:
    """Whole where it can be, so that a seed stays exact in a column of its own."""
    if not cell:
        return None
    return int(number) if (number := float(cell)).is_integer() else number
