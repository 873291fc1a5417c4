"""Each solver's options. A model's parameters fill in those that the request leaves out."""

from pydantic import Field

from planted import limits
from planted.specs.base import Probability, Spec


class XorOptions(Spec):
    q: float | None = Field(None, ge=0, le=0.5)
    """The noise, if known."""


class PowerOptions(XorOptions):
    c_alg: float = Field(3.0, gt=1, le=1e9)
    """Variables in more than this many times the mean number of equations are removed."""


class XorBeliefOptions(XorOptions):
    confidence: bool = False
    """Also return the probability that each value is right."""


class AnnealOptions(XorOptions):
    sweeps: int | None = Field(None, ge=4, le=10**9)
    """The length of each run. By default runs grow longer until they agree."""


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


class BisectionOptions(Spec):
    p: Probability | None = None
    """The probability of an edge inside a side, if known."""
    q: Probability | None = None
    """The probability of an edge across, if known."""


class SplitOptions(BisectionOptions):
    balanced: bool = False
    """Return exact halves, and prove them optimal where a certificate exists."""


class BisectionBeliefOptions(SplitOptions):
    confidence: bool = False
    """Also return the probability that each vertex is on its side."""
