"""Each solver's options. A model's parameters fill in those that the request leaves out."""

from pydantic import Field

from planted.core.spec import Spec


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
