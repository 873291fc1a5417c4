"""The random models, in every form of their parameters."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import Field, TypeAdapter, model_validator

from planted import limits
from planted.specs.base import Probability, Seed, Spec, fresh_seed, parse

NonNegative = Annotated[float, Field(ge=0, le=1e12)]

WHOLE_PARAMETERS = frozenset({"n", "m", "k", "arity"})
# A new parameter may join these only if it is None wherever it is not given.
_FINGERPRINT_FIELDS = ("a", "arity", "b", "c", "degree", "k", "m", "n", "p", "problem", "q", "snr")


class _Model(Spec):
    n: int = Field(ge=1, le=limits.VERTICES)
    """The number of variables or vertices."""
    seed: Seed | None = None
    """Drawn and echoed if absent. A model and seed give the same instance everywhere."""

    @property
    def arities(self) -> tuple[int, ...]:
        return ()

    @property
    def fingerprint(self) -> str:
        """The text from which a sweep derives this model's seeds. It must never change.

        >>> CliqueModel(problem="clique", n=100, k=10).fingerprint
        "[('k', 10), ('n', 100), ('p', 0.5), ('problem', 'clique')]"
        """
        values = ((name, getattr(self, name, None)) for name in _FINGERPRINT_FIELDS)
        pairs = (f"('{name}', {value!r})" for name, value in values if value is not None)
        return f"[{', '.join(pairs)}]"

    def seeded(self) -> Self:
        return self if self.seed is not None else self.model_copy(update={"seed": fresh_seed()})

    def _require_one_form(self, *forms: str) -> None:
        names = {name for form in forms for name in form.split(" and ")}
        given = {name for name in names if getattr(self, name) is not None}
        if given not in [set(form.split(" and ")) for form in forms]:
            got = ", ".join(sorted(given)) or "none"
            raise ValueError(f"give exactly one of: {'; '.join(forms)} (got {got})")

    def _require_graph_fits(self, density: float, extra_edges: int = 0) -> None:
        if density < 1 / 32 or self.n > limits.PACKED_VERTICES:
            edges = density * math.comb(self.n, 2) + extra_edges
            limits.require_at_most(edges, limits.EDGES, "edges expected")


class XorModel(_Model):
    """Equations that a random solution satisfies, each then flipped with probability q."""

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

    @property
    def arities(self) -> tuple[int, ...]:
        return (self.arity,)

    @property
    def left_sides(self) -> int:
        return math.comb(self.n, self.arity)

    @property
    def exact_count(self) -> int | None:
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
        """What a solver may know."""
        return {"q": self.q}

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._require_one_form("p", "m", "degree", "c")
        if self.arity > self.n:
            raise ValueError(f"arity {self.arity} is more than n = {self.n}")
        if self.c is not None and self.arity not in (2, 3):
            raise ValueError("c is defined for arity 2 and 3 only; give p, m or degree")
        if self.probability > 1:
            raise ValueError(f"c = {self.c} gives p = {self.probability:.3g}, which is above 1")
        if self.exact_count is None and self.left_sides > 10**300:
            raise ValueError("there are too many left-hand sides for p; give m or degree")
        if self.expected_count > self.left_sides * (1 + (self.exact_count is None)):
            raise ValueError(
                f"m = {self.exact_count} is more than the {self.left_sides} left-hand sides"
                f" of arity {self.arity} on n = {self.n} variables"
            )
        limits.require_at_most(self.expected_count, limits.EDGES, "equations expected")
        limits.require_at_most(self.expected_count * self.arity, limits.FIELDS, "variable slots")
        return self


class CliqueModel(_Model):
    """G(n, p) with a clique on k random vertices."""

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


class BisectionModel(_Model):
    """Two random halves, with edge probability p inside a half and q across."""

    problem: Literal["bisection"]
    p: Probability | None = None
    q: Probability | None = None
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


Model = Annotated[XorModel | CliqueModel | BisectionModel, Field(discriminator="problem")]

_MODEL: TypeAdapter[Model] = TypeAdapter(Model)


def parse_model(fields: object, within: str = "model") -> Model:
    return parse(_MODEL, fields, within)
