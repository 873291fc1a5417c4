from typing import Literal

from pydantic import Field

from planted.core.model import Model
from planted.core.spec import Probability


class ToyModel(Model):
    seed_fields = ("readings", "q")

    problem: Literal["toy"]
    readings: int = Field(ge=1, le=1000)
    """Of each variable."""
    q: Probability
    """The chance that a reading is wrong."""

    @property
    def expected_count(self):
        return self.n * self.readings
