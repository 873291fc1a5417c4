"""The random model of noisy XOR, in every form of its parameters."""

import math
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from planted.core import limits
from planted.core.model import Model
from planted.core.spec import NonNegative, Probability, omitted

_MOST_LEFT_SIDES = 10**300  # for the form with p, which counts them in a double
_ROOM = 4  # left-hand sides for each equation of a regular system, so that repeats are soon mended


class XorModel(Model):
    """Equations that a random solution satisfies, each then flipped with probability q."""

    seed_fields = ("arity", "c", "degree", "m", "p", "q", "regular")
    axis_titles: ClassVar = {
        "n": "variables n",
        "m": "equations m",
        "q": "noise q",
        "p": "equation probability p",
        "c": "density c",
        "degree": "equations per variable",
    }

    problem: Literal["xor"]
    arity: int = Field(ge=1, le=limits.ARITY)
    """Variables in each equation."""
    q: float = Field(ge=0, le=0.5)
    """The noise."""
    p: Probability | None = None
    """The probability that each left-hand side is present."""
    m: int | None = Field(None, ge=0, le=limits.EDGES)
    """The exact number of equations."""
    degree: NonNegative | None = None
    """Equations per variable: m = degree·n/arity, rounded."""
    c: NonNegative | None = None
    """p = c/n for arity 2, and c/(n log₂ n) for arity 3."""
    regular: Literal[True] | None = omitted()
    """Every variable is in exactly `degree` equations, which is by default the arity."""

    @field_validator("regular", mode="before")
    @classmethod
    def _absent_unless_true(cls, regular: object) -> object:
        """So that saying `false` changes no seed."""
        if isinstance(regular, int | float) and regular in (0, 1):
            return bool(regular) or None
        return regular

    @property
    def arities(self) -> tuple[int, ...]:
        return (self.arity,)

    @property
    def left_sides(self) -> int:
        return math.comb(self.n, self.arity)

    @property
    def exact_count(self) -> int | None:
        if self.regular and self.degree is None:
            return self.n
        return self.m if self.degree is None else round(self.degree * self.n / self.arity)

    @property
    def probability(self) -> float:
        """p, in the forms that have no exact count."""
        if self.c is None:
            return self.p or 0.0
        return self.c / (self.n if self.arity == 2 else self.n * math.log2(self.n))

    @property
    def expected_count(self) -> float:
        count = self.exact_count
        return self.probability * self.left_sides if count is None else count

    @property
    def told(self) -> dict[str, Any]:
        return {"q": self.q}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.regular:
            self._check_regular()
        else:
            self._require_one_form("p", "m", "degree", "c")
        if self.arity > self.n:
            raise ValueError(f"arity {self.arity} is more than n = {self.n}")
        if self.c is not None and self.arity not in (2, 3):
            raise ValueError("c is defined for arity 2 and 3 only; give p, m or degree")
        if self.probability > 1:
            raise ValueError(f"c = {self.c} gives p = {self.probability:.3g}, which is above 1")
        if self.exact_count is None and self.left_sides > _MOST_LEFT_SIDES:
            raise ValueError("there are too many left-hand sides for p; give m or degree")
        if (self.exact_count or 0) > self.left_sides:
            raise ValueError(
                f"m = {self.exact_count} is more than the {self.left_sides} left-hand sides"
                f" of arity {self.arity} on n = {self.n} variables"
            )
        limits.require_at_most(self.expected_count, limits.EDGES, "equations expected")
        limits.require_at_most(self.expected_count * self.arity, limits.FIELDS, "variable slots")
        return self

    def _check_regular(self) -> None:
        if (self.p, self.m, self.c) != (None, None, None):
            raise ValueError("a regular system takes `degree`, and not p, m or c")
        degree = self.arity if self.degree is None else self.degree
        if degree % 1 or degree * self.n % self.arity:
            raise ValueError("in a regular system, degree and degree·n/arity must be whole")
        is_crowded = _ROOM * (self.exact_count or 0) > self.left_sides
        if is_crowded or self.arity**2 > self.n:
            raise ValueError("n is too small to draw a regular system of this arity and degree")
