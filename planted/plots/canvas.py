"""The look that all pictures share, and their rendering to bytes."""

import contextlib
import io
import threading
from collections.abc import Callable, Iterator
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from planted.plots.choices import ImageFormat
from planted.specs.results import SolveResult, SweepResult
from planted.specs.tables import origin_json

# Okabe and Ito's colours, which colour-blind readers can tell apart; markers repeat the message.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
MARKERS = "osD^vPX*<>"

_LOCK = threading.Lock()  # matplotlib's settings and fonts are global
_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "svg.hashsalt": "planted",
    "pdf.fonttype": 42,  # TrueType, since many journals refuse the default, Type 3
}
FIGURE: dict[str, Any] = {"figsize": (7.5, 4.2), "dpi": 130, "layout": "constrained"}


@contextlib.contextmanager
def drawing(*, is_styled: bool = True) -> Iterator[None]:
    """Users' titles are text, whatever the style."""
    with _LOCK, matplotlib.rc_context({"text.parse_math": False, **(_STYLE if is_styled else {})}):
        yield


def render(
    draw: Callable[[Figure], None], format: ImageFormat, result: SolveResult | SweepResult
) -> bytes:
    """The file's description records the result's version, seed and request."""
    origin = origin_json(result)
    metadata: dict[str, dict[str, str | None]] = {
        "png": {"Description": origin},
        "svg": {"Description": origin, "Date": None},
        "pdf": {"Subject": origin, "CreationDate": None},
    }
    with drawing():
        figure = Figure(**FIGURE)
        draw(figure)
        image = io.BytesIO()
        figure.savefig(image, format=format, metadata=metadata[format])
        return image.getvalue()
