"""What all random models share. Each problem adds its own parameters."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import Field

from planted.core import limits
from planted.core.spec import Seed, Spec, fresh_seed


class Model(Spec):
    # The fields that a sweep's seeds depend on, besides `n` and `problem`. A new parameter may join
    # them only if it is None wherever it is not given.
    seed_fields: ClassVar[tuple[str, ...]]
    # What a plot's axis calls a parameter, where its letter alone would not do.
    axis_titles: ClassVar[Mapping[str, str]] = {}

    n: int = Field(ge=1, le=limits.VERTICES)
    """The number of variables or vertices."""
    seed: Seed | None = None
    """Drawn and echoed if absent. A model and seed give the same instance everywhere."""

    if TYPE_CHECKING:
        # Each model declares this field itself, as a Literal of its problem's name.
        @property
        def problem(self) -> str: ...

    @property
    @abstractmethod
    def expected_count(self) -> float:
        """The mean number of edges or equations."""

    @property
    def told(self) -> dict[str, Any]:
        """What a solver may know, as options."""
        return {}

    @property
    def is_planted(self) -> bool:
        return True

    @property
    def arities(self) -> tuple[int, ...]:
        """Those of its equations, if it draws any."""
        return ()

    @property
    def fingerprint(self) -> str:
        """The text from which a sweep derives this model's seeds. It must never change.

        For example, `[('k', 10), ('n', 100), ('p', 0.5), ('problem', 'clique')]`.
        """
        names = sorted(["n", "problem", *self.seed_fields])
        values = ((name, getattr(self, name)) for name in names)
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
        if density < limits.PACKED_DENSITY or self.n > limits.PACKED_VERTICES:
            edges = density * math.comb(self.n, 2) + extra_edges
            limits.require_at_most(edges, limits.EDGES, "edges expected")
