"""The random model of a planted clique, in every form of its parameters."""

import math
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from planted.core import limits
from planted.core.model import Model
from planted.core.spec import NonNegative, Probability


class CliqueModel(Model):
    """G(n, p) with a clique on k random vertices."""

    seed_fields = ("c", "k", "p")
    axis_titles: ClassVar = {
        "n": "vertices n",
        "k": "clique size k",
        "c": "c = k/√n",
        "p": "edge probability p",
    }

    problem: Literal["clique"]
    k: int | None = Field(None, ge=0, le=limits.VERTICES)
    """The clique's size; 0 gives plain G(n, p)."""
    c: NonNegative | None = None
    """k = c√n, rounded."""
    p: Probability = 0.5
    """The probability of every other edge."""

    @property
    def size(self) -> int:
        return self.k if self.k is not None else round((self.c or 0) * math.sqrt(self.n))

    @property
    def expected_count(self) -> float:
        return self.p * math.comb(self.n, 2) + (1 - self.p) * math.comb(self.size, 2)

    @property
    def told(self) -> dict[str, Any]:
        return {"k": self.size, "p": self.p}

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._require_one_form("k", "c")
        if self.size > self.n:
            raise ValueError(f"k = {self.size} is more than n = {self.n}")
        self._require_graph_fits(self.p, math.comb(self.size, 2))
        return self
