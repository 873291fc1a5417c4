"""What solves, sweeps and jobs return."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from planted.core.spec import Number, Params, Spec, omitted, unstated
from planted.core.success import StatedSuccess
from planted.specs.metrics import Metrics
from planted.specs.models import AnyModel
from planted.specs.names import ProblemName

Stopped = Literal["finished", "optimal", "target", "time_limit", "canceled"]
Status = Literal["queued", "running", "succeeded", "failed", "canceled"]
Kind = Literal["solve", "sweep", "threshold"]
ENDED = frozenset({"succeeded", "failed", "canceled"})


class Solution(Spec):
    """An answer: `vertices` for a clique, and `assignment` for every other problem."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    assignment: list[Literal[1, -1, 0]] | None = omitted()
    """±1 for each variable or vertex, in the order of the labels. For a `qubo`, 0 and 1."""
    vertices: list[str] | None = omitted()
    """The names of the clique's members."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.assignment is None) == (self.vertices is None):
            raise ValueError("give either `assignment` or `vertices`")
        return self


class Score(Metrics):
    """The metrics of an answer found elsewhere."""

    scores_used: int | None = omitted()
    scores_allowed: int | None = omitted()


class Alternative(Solution):
    objective: Number


class SolveResult(Solution):
    solver: str
    stopped: Stopped
    seed: int
    """The solver's own seed."""
    labels: list[str] | None = None
    """The names that `assignment` follows; null stands for 1 to n."""
    confidence: list[float] | None = omitted()
    """On request: the probability that each value is right."""
    metrics: Metrics
    trace: list[tuple[float, Number]] | None = omitted()
    """The seconds and the objective at each improvement, thinned to a few hundred."""
    solutions: list[Alternative] | None = omitted()
    """On request: distinct answers, best first. Mirror images count once."""
    complete: bool | None = omitted()
    """For cliques: whether every maximum one is among the `solutions`."""
    version: str | None = omitted()
    """Of planted."""
    request: dict[str, Any] | None = omitted()
    """The settings, and the instance's model if it has one."""


class Point(Spec):
    """One solver's trials at one setting of the parameters."""

    params: Params
    solver: str
    trials: int
    successes: int
    rate: float | None
    """Null before the first trial, and for an instance with neither a target nor a truth."""
    low: float
    """With `high`, the 95% Wilson interval of the rate."""
    high: float
    timeouts: int
    errors: int = 0
    """Trials in which an external solver crashed, or gave an answer that could not be read."""
    external: bool = unstated(False)
    """The solver ran on its user's side, so its times are the user's word."""
    means: dict[str, float]
    standard_errors: dict[str, float]
    time_to_solution: float | None
    """Seconds of repeated trials for a 99% chance of one success."""
    time_to_solution_low: float | None = None
    """With `time_to_solution_high`, from the 95% intervals of the rate and of the mean time."""
    time_to_solution_high: float | None = None
    theory: dict[str, float]
    """What theory predicts for the means here."""
    target: Number | None = omitted()
    best: Number | None = omitted()
    """On a stored instance: the best objective of any trial, and their `mean`."""
    mean: float | None = omitted()
    gap: float | None = omitted()
    """How far `mean` falls short of the target, or without one of any solver's `best`."""
    relative_gap: float | None = omitted()
    """As a share of that value."""


class Failure(Spec):
    """Why an external solver gave no answer in a trial."""

    params: Params
    solver: str
    reason: str


class Comparison(Spec):
    """Two solvers on the same instances."""

    params: Params
    first: str
    second: str
    only_first: int
    """Instances on which the first succeeded and the second did not."""
    only_second: int
    p_value: float
    """Of the exact two-sided McNemar test."""


class Landmark(Spec):
    """A value of one parameter at which theory says that something changes."""

    name: str
    parameter: str
    value: float
    params: Params
    """The other parameters of the grid, for which this holds."""
    for_success: bool
    """Whether it bears on the job's rule of success. Plots of success draw only these."""


class Threshold(Spec):
    params: Params
    solver: str
    outcome: Literal["found", "searching", "imprecise", "no_crossing"]
    message: str
    value: float | None
    low: float | None
    """With `high`, a 95% interval."""
    high: float | None
    trials: int


class Exponent(Spec):
    """The fit threshold ≈ constant · n^exponent, with a 95% interval for the exponent."""

    params: Params
    solver: str
    exponent: float
    low: float
    high: float
    constant: float


class SweepResult(Spec):
    points: list[Point]
    comparisons: list[Comparison]
    theory: list[Landmark]
    success: StatedSuccess
    """The rule that was used. Sent back as a request's `success`, it gives the same rates."""
    thresholds: list[Threshold] | None = omitted()
    exponents: list[Exponent] | None = omitted()
    failures: list[Failure] | None = omitted()
    """The first few of each external solver."""
    version: str | None = omitted()
    """Of planted."""
    seed: int | None = omitted()
    """Absent while a blind job runs."""
    request: dict[str, Any] | None = omitted()

    @property
    def is_judged(self) -> bool:
        """Whether any trial could succeed. On instances with no target and no truth, none can."""
        return not any(point.trials for point in self.points) or any(
            point.rate is not None for point in self.points
        )

    def rows(self) -> list[dict[str, Any]]:
        """The points as flat rows, for `pandas.DataFrame(result.rows())` or a CSV file."""
        nested = {"params", "means", "standard_errors", "theory"}
        return [
            point.params
            | point.model_dump(exclude=nested)
            | {f"mean_{name}": value for name, value in point.means.items()}
            | {f"se_{name}": value for name, value in point.standard_errors.items()}
            | {f"theory_{name}": value for name, value in point.theory.items()}
            for point in self.points
        ]


class Progress(Spec):
    done: int
    total: int
    """Trials. While a job decides as it goes, this is the most that it may run."""
    seconds_left: float | None = None
    best: Number | None = omitted()
    """Of a solve: the objective of the best answer stored so far. A crash never takes it back."""


class JobSummary(Spec):
    id: str
    kind: Kind
    title: str
    status: Status
    progress: Progress
    error: str | None
    created_at: datetime
    ended_at: datetime | None
    expires_at: datetime | None


class Job(JobSummary):
    request: dict[str, Any]
    """With its seed filled in: submitting it again gives the same result."""
    result: Annotated[SolveResult | SweepResult, Field(union_mode="left_to_right")] | None


class JobPage(Spec):
    jobs: list[JobSummary]
    next_cursor: str | None
    """Pass it as `cursor` for the next page."""


class InstanceInfo(Spec):
    id: str
    name: str | None = None
    """That of its file."""
    problem: ProblemName
    n: int
    m: int
    format: str | None
    notes: list[str]
    """All that was merged, dropped or ignored in reading the file."""
    preview: list[list[str | Number]] | None = None
    """The first five edges or equations as they were read: their names, and then the weight."""
    model: AnyModel | None = None
    blind: bool = False
    scores_used: int | None = omitted()
    scores_allowed: int | None = omitted()
    arities: list[int] | None = omitted()
    sense: Literal["max"] | None = omitted()
    """For `ising` and `qubo`, if the greatest energy is wanted."""
    created_at: datetime | None = None
    expires_at: datetime | None = None

    @property
    def has_truth(self) -> bool:
        """Whether a solve of it is told how near it came."""
        return self.model is not None and self.model.is_planted and not self.blind

    def in_brief(self, name: str | None = None) -> Self:
        """What a sweep keeps of it."""
        return self.model_copy(update={"name": name or self.name, "notes": [], "preview": None})


class InstancePage(Spec):
    instances: list[InstanceInfo]
    next_cursor: str | None


class SolverInfo(Spec):
    name: str
    problems: list[ProblemName]
    summary: str
    source: str
    limits: str
    options: dict[str, Any]
    """A JSON Schema."""
