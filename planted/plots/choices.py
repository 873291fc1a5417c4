"""What a user may choose about a picture. This alone does not load matplotlib."""

from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, Field

from planted.core.errors import InvalidInput
from planted.specs.results import SweepResult

ImageFormat = Literal["svg", "png", "pdf"]
ChartKind = Literal["curves", "heatmap", "thresholds", "profile"]


class ChartChoice(BaseModel):
    metric: str | None = Field(
        None, description="`rate`, `time_to_solution`, `gap` (for instances), or any in `means`."
    )
    x: str | None = Field(
        None,
        max_length=100,
        description="By default the parameter with the most values. It may be a formula of the"
        " parameters, such as `k/sqrt(n)`, `c*delta^2` or `m/n^1.5`.",
    )
    kind: ChartKind | None = None


def image_format(path: str | Path) -> ImageFormat:
    formats: tuple[ImageFormat, ...] = get_args(ImageFormat)
    for format in formats:
        if Path(path).suffix.lower() == f".{format}":
            return format
    raise InvalidInput(f"the name of a plot must end in .png, .svg or .pdf, and {path} does not")


def default_metric(result: SweepResult) -> str:
    """The request's; but a sweep over instances shows what a performance profile can."""
    request = result.request or {}
    if (metric := str(request.get("metric", "rate"))) != "rate" or "instances" not in request:
        return metric
    if any(point.time_to_solution is not None for point in result.points):
        return "time_to_solution"
    return "gap" if any(point.gap is not None for point in result.points) else "seconds"
