"""The random model of a planted bisection, in every form of its parameters."""

import math
from typing import Any, ClassVar, Literal, Self

from pydantic import model_validator

from planted.core.model import Model
from planted.core.spec import NonNegative, Probability


class BisectionModel(Model):
    """Two random halves, with edge probability p inside a half and q across."""

    seed_fields = ("a", "b", "degree", "p", "q", "snr")
    axis_titles: ClassVar = {
        "n": "vertices n",
        "p": "edge probability inside, p",
        "q": "edge probability across, q",
        "degree": "mean degree",
        "snr": "signal-to-noise ratio",
    }

    problem: Literal["bisection"]
    p: Probability | None = None
    """The probability of an edge inside a half."""
    q: Probability | None = None
    """The probability of an edge across."""
    a: NonNegative | None = None
    """p = a/n."""
    b: NonNegative | None = None
    """q = b/n."""
    degree: NonNegative | None = None
    """(a + b)/2."""
    snr: NonNegative | None = None
    """(a − b)²/(2(a + b)), with a ≥ b."""

    @property
    def rates(self) -> tuple[float, float]:
        """p and q."""
        if self.degree is not None and self.snr is not None:
            gap = math.sqrt(self.snr * self.degree)
            return (self.degree + gap) / self.n, max(self.degree - gap, 0) / self.n
        if self.a is not None and self.b is not None:
            return self.a / self.n, self.b / self.n
        return self.p or 0.0, self.q or 0.0

    @property
    def expected_count(self) -> float:
        return sum(self.rates) / 2 * math.comb(self.n, 2)

    @property
    def told(self) -> dict[str, Any]:
        return dict(zip("pq", self.rates, strict=True))

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._require_one_form("p and q", "a and b", "degree and snr")
        if (self.snr or 0) > (self.degree or 0):
            raise ValueError(f"snr = {self.snr} is more than degree = {self.degree} allows")
        if max(self.rates) > 1:
            raise ValueError(f"these give an edge probability of {max(self.rates):.3g}, above 1")
        self._require_graph_fits(sum(self.rates) / 2)
        return self
