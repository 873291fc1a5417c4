"""What an external solver is told of a trial, and what it sends back."""

from datetime import datetime
from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from planted.core import limits
from planted.core.spec import Name, NonNegative, Number, Params, Spec, omitted
from planted.specs.names import ProblemName
from planted.specs.results import Status

# The format in which Python's client fetches an instance: see `planted.archive`. In JSON, base64.
PACKED = "npz"
SPARE_SECONDS = 10  # that a claim lasts beyond its time limits, for fetching and answering

# A solver that stops itself at the time limit needs a moment to start, and to print its answer.
_GRACE_SHARE = 0.25
_MOST_GRACE_SECONDS = 1.0


def latest_seconds(time_limit: float) -> float:
    """An external solver's answer counts if it has taken no longer than this."""
    return time_limit + min(_GRACE_SHARE * time_limit, _MOST_GRACE_SECONDS)


class Briefing(Spec):
    """All that a solver may know of a trial, besides its instance."""

    problem: ProblemName
    n: int
    sense: Literal["max"] | None = omitted()
    """For `ising` and `qubo`, if the greatest energy is wanted."""
    params: Params
    """The model's parameters, unless the job has `tell: false`; and any `options.NAME`."""
    time_limit: float
    target: Number | None = omitted()
    random_state: int
    """For the solver's own randomness. It is below 2^31, and tells nothing of the instance."""


class Claim(Briefing):
    id: str
    expires_at: datetime
    """From then on it goes to the next who asks, unless it has been renewed."""
    file: str | None = omitted()
    """If a `format` was asked for, and the instance is tiny. Otherwise fetch it."""


class ClaimRequest(Spec):
    solver: Name
    """One of the job's external solvers."""
    count: int = Field(1, ge=1, le=limits.CLAIMS_AT_ONCE)
    format: Name | None = None
    """In which the files of tiny instances come with their claims, which spares a request each."""


class Claims(Spec):
    status: Status
    """The job's. Until it has ended, ask again even if no claim was free."""
    claims: list[Claim]


class ClaimAnswer(Spec):
    """An `assignment` or `vertices`; or an `error`, which is a miss."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    assignment: list[Literal[1, -1, 0]] | None = omitted()
    vertices: list[str] | None = omitted()
    """Numbered from 1, as in the file."""
    error: str | None = omitted()
    """With `seconds` of at least the time limit it counts as a timeout."""
    seconds: NonNegative | None = omitted()
    """What the solver took, by its user's clock."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(each is not None for each in (self.assignment, self.vertices, self.error)) != 1:
            raise ValueError("give one of `assignment`, `vertices` and `error`")
        return self

    def is_timeout(self, time_limit: float) -> bool:
        return (self.seconds or 0) >= time_limit

    def is_error(self, time_limit: float) -> bool:
        return self.error is not None and not self.is_timeout(time_limit)


class Answers(Spec):
    answers: dict[Name, ClaimAnswer] = Field(max_length=limits.CLAIMS_AT_ONCE)
    """By the ids of their claims."""


class Receipt(Spec):
    """Every answer that is in neither list has been counted."""

    malformed: dict[str, str]
    """The reason, by the claim's id. These may be sent again."""
    closed: list[str]
    """Claims that are not open, most often since they have been answered."""
