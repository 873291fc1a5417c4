"""The requests to generate and to solve."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, create_model, field_validator, model_validator

from planted.core import limits
from planted.core.errors import InvalidInput
from planted.core.spec import Name, Seed, Spec, omitted, unstated
from planted.problems import PROBLEMS
from planted.specs.models import MODELS, AnyModel, one_of
from planted.specs.names import ProblemName
from planted.specs.reading import ReadSettings
from planted.specs.results import Solution

TimeLimit = Annotated[float, Field(gt=0, le=limits.TIME_LIMIT_SECONDS)]
Lifetime = Annotated[float, Field(gt=0, le=1e10)]
Options = dict[Name, bool | int | float | None]


class Stored(Spec):
    expires_in: Lifetime | None = None
    """Seconds after which the service deletes it; a job's count from its end. By default never."""


class Upload(Stored, ReadSettings):
    pass


class Start(Solution):
    labels: list[str] | None = omitted()
    """The names that `assignment` follows, if not in the instance's own order."""


class SolveSettings(Spec):
    solver: Name = "auto"
    options: Options = Field(default_factory=dict)
    """See `GET /v1/solvers`."""
    time_limit: TimeLimit = 10.0
    """Wall seconds, after which the best so far is returned."""
    target: float | None = None
    """Go on until `size` or `cut` is at least this, or `unsatisfied` or `energy` at most."""
    seed: Seed | None = None
    """The solver's seed: by default a one-way hash of the model's, or 0 for an upload."""
    threads: int = Field(1, ge=1, le=limits.THREADS)
    tell: bool = unstated(True)
    """If false, the solver gets none of the model's parameters."""
    start: Start | None = omitted()
    """An answer to begin from. The result is never worse."""
    solutions: Annotated[int, Field(ge=1, le=limits.SOLUTIONS)] | None = omitted()
    """List up to this many distinct answers, best first."""

    @field_validator("start", mode="before")
    @classmethod
    def _answer_alone(cls, start: object) -> object:
        """An earlier result may be given whole."""
        if isinstance(start, dict) and start.keys() & {"metrics", "objective"}:
            return {name: start.get(name) for name in Start.model_fields}
        return start

    def check(
        self, problem: ProblemName, n: int, told: Mapping[str, Any], arities: tuple[int, ...]
    ) -> Spec:
        """The solver's options, once the request is known to suit such an instance."""
        definition = PROBLEMS[problem]
        for name in ("target", "start"):
            if getattr(self, name) is not None and definition.why_no_target:
                raise InvalidInput(f"{name}: {definition.why_no_target}")
        if self.solutions and definition.answer != "subset":
            limits.require_at_most(
                n * self.solutions, limits.SOLUTION_VALUES, "values in `solutions`"
            )
        return definition.solver(self.solver).prepare(
            self.options, told if self.tell else {}, arities
        )


class SolveRequest(SolveSettings, Stored):
    instance: Name | None = None
    """The id of a stored instance."""
    model: AnyModel | None = None
    """Or a model to draw one from."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.instance is None) == (self.model is None):
            raise ValueError("give either `instance` or `model`")
        if self.model is not None:
            self.check(self.model.problem, self.model.n, self.model.told, self.model.arities)
        return self

    def seeded(self) -> Self:
        return self.model_copy(update={"model": self.model and self.model.seeded()})


class _Generate(Stored):
    blind: bool = False
    """Draw it from the system's randomness, and keep the truth secret."""

    @model_validator(mode="after")
    def _check_blind(self) -> Self:
        if self.blind and getattr(self, "seed", None) is not None:
            raise ValueError("a blind instance cannot be given a seed")
        return self


if TYPE_CHECKING:
    GenerateRequest = _Generate
else:
    GenerateRequest = one_of(
        create_model(f"Generate{name.title()}", __base__=(model, _Generate))
        for name, model in MODELS.items()
    )
