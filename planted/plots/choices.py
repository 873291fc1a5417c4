"""What a user may choose about a picture. This alone does not load matplotlib."""

from typing import Literal

from pydantic import BaseModel, Field

ImageFormat = Literal["svg", "png"]


class ChartChoice(BaseModel):
    metric: str | None = Field(None, description="`rate`, `time_to_solution`, or any in `means`.")
    x: str | None = Field(None, description="By default the parameter with the most values.")
    kind: Literal["curves", "heatmap", "thresholds"] | None = None
