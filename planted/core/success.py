"""The rule by which a trial counts as a success."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from planted.core.spec import Name, Spec, omitted

RECOVERED_OVERLAP = 0.9  # by default; near a threshold an outsider often swaps into a clique
RESIDUAL = "residual_energy"  # above the planted one; 0 where they differ only by rounding


class Success(Spec):
    """A bound on one metric. A trial that lacks the metric is no success."""

    metric: Name
    at_least: float | Literal["k", "target"] | None = None
    """`k` stands for the size of the planted clique, and `target` for an instance's target."""
    at_most: float | Literal["target", "planted"] | None = None
    """`planted` stands for the energy of the planted state."""
    is_clique: bool = Field(False, exclude_if=lambda wanted: not wanted)
    """The answer must also be a true clique."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("give `at_least` or `at_most`")
        return self

    @property
    def needs_target(self) -> bool:
        return "target" in (self.at_least, self.at_most)

    @property
    def needs_truth(self) -> bool:
        is_named = self.at_least == "k" or self.at_most == "planted"
        return is_named or self.metric in ("overlap", "diff", "exact", "success")

    def holds(self, metrics: Mapping[str, Any], k: int = 0) -> bool:
        """For a rule with no target. A problem's scorer judges those, since it knows rounding."""
        value = metrics.get(self.metric)
        if value is None or (self.is_clique and not metrics["is_clique"]):
            return False
        least = k if self.at_least == "k" else self.at_least
        is_high_enough = least is None or value >= least
        is_low_enough = self.at_most is None or (
            metrics[RESIDUAL] <= 0 if self.at_most == "planted" else value <= self.at_most
        )
        return bool(is_high_enough and is_low_enough)

    @property
    def least_overlap(self) -> float | None:
        """The overlap with the planted answer that this asks for, if it asks for any."""
        if self.metric == "diff" and isinstance(self.at_most, float):
            return 1 - self.at_most
        if isinstance(self.at_least, float) and self.at_least > 0:
            asked = {"overlap": self.at_least, "exact": 1.0, "success": RECOVERED_OVERLAP}
            return asked.get(self.metric)
        return None

    def in_words(self) -> str:
        """The rule as plots and tables state it.

        >>> Success(metric="overlap", at_least=0.9, is_clique=True).in_words()
        'overlap ≥ 0.9, and a true clique'
        """
        if self.at_most == "planted" and self.at_least is None:
            return f"reaching the planted {self.metric}"
        bounds = [
            f"{self.metric} {sign} {bound if isinstance(bound, str) else format(bound, 'g')}"
            for sign, bound in (("≥", self.at_least), ("≤", self.at_most))
            if bound is not None
        ]
        return ", and ".join(bounds + ["a true clique"] * self.is_clique)


class StatedSuccess(Success):
    """The rule as a result states it, without the bound that it lacks."""

    at_least: float | Literal["k", "target"] | None = omitted()
    at_most: float | Literal["target", "planted"] | None = omitted()


RECOVERY = Success(metric="overlap", at_least=RECOVERED_OVERLAP)
