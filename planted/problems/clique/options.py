"""Each solver's options. A model's parameters fill in those that the request leaves out."""

from pydantic import Field

from planted.core import limits
from planted.core.spec import Probability, Spec


class CliqueOptions(Spec):
    k: int | None = Field(None, ge=0, le=limits.VERTICES)
    """The size of the hidden clique, if known."""
    p: Probability | None = None
    """The density of the rest of the graph. It is measured if absent."""


class QuasipolyOptions(CliqueOptions):
    delta: float = Field(0.1, ge=0, le=100)
    """Seeds have (2 + delta)·log n / log(1/p) vertices."""


class AmpOptions(CliqueOptions):
    rounds: int = Field(30, ge=1, le=10_000)
    """Rounds of message passing."""
