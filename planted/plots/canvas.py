"""The look that all pictures share, and their rendering to bytes."""

import io
import threading
from collections.abc import Callable

import matplotlib
from matplotlib.figure import Figure

from planted.plots.choices import ImageFormat

# Okabe and Ito's colours, which colour-blind readers can tell apart; markers repeat the message.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
MARKERS = "osD^vPX*<>"

_LOCK = threading.Lock()  # matplotlib's settings and fonts are global


def render(draw: Callable[[Figure], None], format: ImageFormat) -> bytes:
    with _LOCK, matplotlib.rc_context():
        matplotlib.rcParams.update(
            {
                "font.size": 10,
                "axes.spines.top": False,
                "axes.spines.right": False,
                "legend.frameon": False,
                "legend.fontsize": 9,
                "text.parse_math": False,  # users' titles are text
                "svg.hashsalt": "planted",
            }
        )
        figure = Figure(figsize=(7.5, 4.2), dpi=130, layout="constrained")
        draw(figure)
        image = io.BytesIO()
        figure.savefig(image, format=format, metadata={"Date": None} if format == "svg" else None)
        return image.getvalue()
