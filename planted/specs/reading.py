"""How a file is to be read. These are the parameters of an upload, in every interface."""

from typing import Literal

from pydantic import ConfigDict, Field

from planted.core.spec import Spec
from planted.problems import PROBLEMS
from planted.specs.names import ProblemName


class ReadSettings(Spec):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    problem: ProblemName = Field(examples=["clique"])
    format: str | None = None
    """By default it is told from the file's own header."""
    filename: str = ""
    """For a file that is sent as the body. Its suffix decides a format that has no header."""
    header: bool | None = None
    """Whether the first row of an edge list names its columns."""
    columns: str | None = Field(None, max_length=1000)
    """The two columns of vertices in a table, as `A,B`: by header name, or by number from 1."""
    weight: str | None = Field(None, max_length=1000)
    """The column or edge attribute that holds the weight. With `none` every edge weighs 1."""
    labels: str | None = Field(None, max_length=1000)
    """The vertex attribute that holds the names, or `id`."""
    weights: Literal["sign"] | None = None
    """`sign` keeps only the sign of each weight."""
    min_weight: float | None = None
    """Drop the edges whose weight is below this."""
    repeats: Literal["sum"] | None = None
    """`sum` counts both rows, even where every edge is listed in both directions."""
    complement: bool = False
    """Join just the pairs that the file does not, so that cliques are its independent sets."""
    encoding: str | None = Field(None, max_length=100)
    """The text's encoding, if it is not UTF-8, UTF-16 or Windows-1252."""
    member: str | None = Field(None, max_length=1000)
    """The file inside an archive, the sheet of a workbook, or the number of a problem."""
    loops: Literal["drop"] | None = None
    """`drop` leaves out the edges that join a vertex to itself."""
    sense: Literal["min", "max"] | None = None
    """For `ising` and `qubo`. By default the least energy is wanted, unless the file says not."""

    @property
    def needs_exact_weights(self) -> bool:
        """Otherwise only a weight's sign matters, and one that is no number counts as 1."""
        return PROBLEMS[self.problem].data != "graph" or self.min_weight is not None
