"""Each solver's options. A model's parameters fill in those that the request leaves out."""

from planted.core.spec import Probability, Spec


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
