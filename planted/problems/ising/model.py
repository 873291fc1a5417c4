"""The random Ising models: two with a planted ground state, and Sherrington and Kirkpatrick's."""

import math
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from planted.core import limits
from planted.core.model import Model
from planted.core.spec import Probability

_PARAMETERS = {"wishart": {"alpha"}, "tile": {"p1", "p2", "p3"}, "sk": set()}
_LEAST_SIDE = 4  # on a smaller torus two tiles would share an edge
_MOST_PRODUCTS = 10**11  # in drawing a Wishart matrix, which then takes under a minute
_ROUNDING = 1e-9  # of probabilities that add up to 1


class IsingModel(Model):
    """An Ising model without fields. A planted ground state is uniformly random."""

    seed_fields = ("alpha", "family", "p1", "p2", "p3")
    axis_titles: ClassVar = {"n": "spins n", "alpha": "α = M/n"}

    problem: Literal["ising"]
    family: Literal["wishart", "tile", "sk"]
    """`wishart` and `tile` have a planted ground state, and `sk` has none."""
    alpha: float | None = Field(None, gt=0, le=1000)
    """For `wishart`: the patterns for each spin. It is hardest well below 1."""
    p1: Probability | None = None
    """For `tile`: the share of tiles with one ground state."""
    p2: Probability | None = None
    """With two, which are the hardest."""
    p3: Probability | None = None
    """With three. The rest have four."""

    @property
    def is_planted(self) -> bool:
        return self.family != "sk"

    @property
    def arities(self) -> tuple[int, ...]:
        return (2,)

    @property
    def patterns(self) -> int:
        return max(1, round((self.alpha or 0) * self.n))

    @property
    def tile_shares(self) -> list[float]:
        return [self.p1 or 0.0, self.p2 or 0.0, self.p3 or 0.0]

    @property
    def expected_count(self) -> float:
        return 2 * self.n if self.family == "tile" else math.comb(self.n, 2)

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = {name for name in ("alpha", "p1", "p2", "p3") if getattr(self, name) is not None}
        if foreign := given - _PARAMETERS[self.family]:
            raise ValueError(f"the family {self.family} has no {min(foreign)}")
        if not given and _PARAMETERS[self.family]:
            raise ValueError(f"give {', '.join(sorted(_PARAMETERS[self.family]))}")
        side = math.isqrt(self.n)
        if self.family == "tile" and (side**2 != self.n or side % 2 or side < _LEAST_SIDE):
            raise ValueError(f"n = {self.n} is not L², for an even L of at least {_LEAST_SIDE}")
        if sum(self.tile_shares) > 1 + _ROUNDING:
            raise ValueError("p1, p2 and p3 add up to more than 1")
        if self.n < 2:
            raise ValueError("n must be at least 2")
        limits.require_at_most(self.expected_count, limits.EDGES, "couplings")
        products = self.patterns * self.expected_count
        limits.require_at_most(products, _MOST_PRODUCTS, "patterns times couplings")
        return self
