"""How a file is to be read. These are the parameters of an upload, in every interface."""

from typing import Literal

from pydantic import Field

from planted.core.spec import Spec
from planted.specs.names import ProblemName


class ReadSettings(Spec):
    problem: ProblemName = Field(examples=["clique"])
    format: str | None = None
    """By default it is told from the file's own header."""
    filename: str = ""
    """For a file that is sent as the body. Its suffix decides a format that has no header."""
    header: bool | None = None
    """Whether the first row of an edge list names its columns."""
    weight: Literal["none"] | None = None
    """`none` ignores the weights, so that every edge weighs 1."""
    weights: Literal["sign"] | None = None
    """`sign` keeps only the sign of each weight."""
    min_weight: float | None = None
    """Drop the edges whose weight is below this."""
    repeats: Literal["sum"] | None = None
    """`sum` counts both rows, even where every edge is listed in both directions."""
    loops: Literal["drop"] | None = None
    """`drop` leaves out the edges that join a vertex to itself."""
