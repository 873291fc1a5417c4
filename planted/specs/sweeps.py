"""The requests for sweeps and threshold searches."""

import itertools
import math
from typing import Annotated, Any, Literal, Self

from pydantic import AliasChoices, Discriminator, Field, Tag, model_validator

from planted.core import limits
from planted.core.spec import Name, Number, Params, Seed, Spec, fresh_seed, parse, unstated
from planted.core.success import Success
from planted.specs.models import OPTION, WHOLE_PARAMETERS, Parameter
from planted.specs.requests import Options, Stored, TimeLimit

Value = Annotated[Number, Field(ge=0, le=1e15)]
Trials = Annotated[int, Field(ge=1, le=limits.TRIALS_PER_POINT)]

# Below these, a threshold search could not tell the values in its range apart.
_NARROWEST_RANGE = 1e-6  # relative to its upper end
_LEAST_WIDTH = 1e-30


class Range(Spec):
    """`count` values from `start` to `stop`, both included."""

    start: Value
    stop: Value
    count: int = Field(ge=2, le=limits.SWEEP_CELLS)
    scale: Literal["linear", "log"] = "linear"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.scale == "log" and not (self.start and self.stop):
            raise ValueError("a log range cannot reach zero")
        return self

    def values(self) -> list[float]:
        shares = (step / (self.count - 1) for step in range(self.count))
        if self.scale == "log":
            values = (self.start ** (1 - share) * self.stop**share for share in shares)
        else:
            values = (self.start + (self.stop - self.start) * share for share in shares)
        return [float(f"{value:.10g}") for value in values]


Axis = Annotated[
    Annotated[list[Value], Field(min_length=1), Tag("list")] | Annotated[Range, Tag("range")],
    Discriminator(lambda axis: "range" if isinstance(axis, dict | Range) else "list"),
]


class Contender(Spec):
    """A solver with options of its own."""

    solver: Name = Field(validation_alias=AliasChoices("solver", "name"))
    options: Options = Field(default_factory=dict)
    label: str | None = Field(None, pattern=r"^[A-Za-z0-9][ -~]{0,59}$")
    """Its name in results. By default the solver's, with any options."""

    @property
    def title(self) -> str:
        settings = " ".join(f"{name}={value}" for name, value in self.options.items())
        return self.label or f"{self.solver} {settings}".strip()


class ExternalContender(Spec):
    """A solver that runs on the user's side, and claims its trials."""

    external: str = Field(pattern=r"^[^\W_][^\x00-\x1f\x7f-\x9f]{0,59}$")
    """Its name, in claims and in results."""

    @property
    def title(self) -> str:
        return self.external


def _kind_of_choice(choice: object) -> str:
    if isinstance(choice, str):
        return "name"
    fields = choice if isinstance(choice, dict) else getattr(choice, "__dict__", {})
    return "own" if "external" in fields else "object"


SolverChoice = Annotated[
    Annotated[Name, Tag("name")]
    | Annotated[Contender, Tag("object")]
    | Annotated[ExternalContender, Tag("own")],
    Discriminator(_kind_of_choice),
]


class Experiment(Stored):
    """What sweeps and threshold searches share."""

    title: str | None = Field(None, pattern=r"^[^\x00-\x1f]{0,200}$")
    """Shown on plots and pages."""
    model: dict[Name, Value | Name | None] = unstated({})
    """The model's `problem`, and the parameters that do not vary."""
    grid: dict[Parameter, Axis] = Field(default_factory=dict)
    """A list or a range for each parameter that varies, or for `options.NAME` of the solvers that
    have it. Every combination is a point."""
    solvers: list[SolverChoice] = Field(["auto"], min_length=1, max_length=limits.SOLVERS)
    seed: Seed | None = None
    """Drawn and echoed if absent. Each trial's seed follows from this, its model and its number."""
    time_limit: TimeLimit = 10.0
    """Wall seconds for each trial."""
    success: Success | None = None
    """By default an overlap of at least 0.9, and for a clique a true one."""
    metric: Name = "rate"
    """What plots show unless asked for something else."""
    tell: bool = unstated(True)
    """If false, solvers get none of the model's parameters."""
    blind: bool = unstated(False)
    """Hide the job's seed, and its trials' seeds, until it ends."""

    @property
    def contenders(self) -> list[Contender | ExternalContender]:
        return [Contender(solver=each) if isinstance(each, str) else each for each in self.solvers]

    @property
    def externals(self) -> dict[str, int]:
        """The place of each external solver among the solvers."""
        return {
            each.external: place
            for place, each in enumerate(self.solvers)
            if isinstance(each, ExternalContender)
        }

    def as_recorded(self, *, hides_seed: bool = False) -> dict[str, Any]:
        """As a result states it."""
        unrecorded = {"expires_in", "seed"} if hides_seed else {"expires_in"}
        return self.model_dump(mode="json", exclude_none=True, exclude=unrecorded)

    def axes(self) -> dict[str, list[Number]]:
        """Ranges are spelled out, and rounded where the parameter is whole."""
        axes: dict[str, list[Number]] = {}
        for name, axis in self.grid.items():
            values: list[Number] = list(axis.values()) if isinstance(axis, Range) else axis
            if name in WHOLE_PARAMETERS:
                values = [round(v) if isinstance(axis, Range) or v % 1 == 0 else v for v in values]
            axes[name] = list(dict.fromkeys(values))
        return axes

    def points(self) -> list[Params]:
        axes = self.axes()
        return [dict(zip(axes, each, strict=True)) for each in itertools.product(*axes.values())]

    def seeded(self) -> Self:
        return self if self.seed is not None else self.model_copy(update={"seed": fresh_seed()})

    def _require_cells(self, most: int, instances: int = 1) -> int:
        cells = instances * len(self.solvers) * math.prod(map(len, self.axes().values()))
        limits.require_at_most(cells, most, "grid points times solvers")
        return cells

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if self.model.get("seed") is not None:
            raise ValueError("model.seed: each trial draws its own; give `seed` beside `model`")
        if len({contender.title for contender in self.contenders}) < len(self.solvers):
            raise ValueError("solvers: two have the same name; give each a `label`")
        return self


class SweepRequest(Experiment):
    trials: Trials = 100
    """For each point and solver."""
    width: float | None = Field(None, gt=0, lt=1)
    """Stop a point early once every solver's interval is this narrow."""
    instances: list[Name] = unstated([])
    """In place of `model`: the ids of stored instances. A trial is then a solver's seed."""
    targets: dict[Annotated[str, Field(max_length=255)], Number] = unstated({})
    """By an instance's id or name: a trial succeeds, and stops, on reaching this objective."""

    @property
    def most_trials(self) -> int:
        return self.trials * self._require_cells(limits.SWEEP_CELLS, len(self.instances) or 1)

    @model_validator(mode="after")
    def _check_sweep(self) -> Self:
        if bool(self.model) == bool(self.instances):
            raise ValueError("give either `model` or `instances`")
        if self.targets and not self.instances:
            raise ValueError("targets: they need `instances`; for a model, give `success`")
        limits.require_at_most(len(self.instances), limits.SWEPT_INSTANCES, "instances")
        if len(set(self.instances)) < len(self.instances):
            raise ValueError("instances: one is listed twice")
        if self.instances and not all(name.startswith(OPTION) for name in self.grid):
            raise ValueError("grid: over instances, only options.NAME can vary")
        limits.require_at_most(self.most_trials, limits.TRIALS, "trials")
        return self


class ThresholdRequest(Experiment):
    vary: Parameter
    range: tuple[Value, Value]
    """Success must lie on opposite sides of `level` at its two ends."""
    level: float = Field(0.5, ge=0.05, le=0.95)
    precision: float = Field(0.05, ge=0.001, le=0.5)
    """The wanted half-width of the 95% interval, relative to the threshold."""
    max_trials: int = Field(4000, ge=50, le=500_000)
    """For each search."""

    @property
    def most_trials(self) -> int:
        return self.max_trials * self._require_cells(limits.SEARCHES)

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if not self.model:
            raise ValueError("model: a threshold search needs one")
        limits.require_at_most(self.most_trials, limits.TRIALS, "trials")
        if self.vary in self.grid:
            raise ValueError(f"vary: {self.vary} is also in the grid")
        low, high = self.range
        if not high - low > _NARROWEST_RANGE * high > _LEAST_WIDTH:
            raise ValueError("range: give the lower end first, and a higher one second")
        if self.vary in WHOLE_PARAMETERS and any(end % 1 for end in self.range):
            raise ValueError(f"range: {self.vary} takes whole numbers")
        return self


class Extension(Spec):
    trials: Trials
    """How many more, for each point and solver."""


def kind_of(spec: dict[str, Any]) -> Literal["solve", "sweep", "threshold"]:
    """Which route a request's JSON is meant for."""
    if "vary" in spec:
        return "threshold"
    return "sweep" if spec.keys() & {"grid", "solvers", "trials", "instances"} else "solve"


def parse_experiment(spec: dict[str, Any]) -> SweepRequest | ThresholdRequest:
    return parse(ThresholdRequest, spec) if "vary" in spec else parse(SweepRequest, spec)
