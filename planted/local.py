"""The service's requests, run in this process: the same code, and the same results."""

from collections.abc import Iterable, Sequence
from typing import Literal

from planted import scoring
from planted.core.spec import fields_for, parse
from planted.formats import build_instance, read_instance, write_instance
from planted.instance import Instance, draw
from planted.solving import Interrupt, solve_instance
from planted.sources import Arrays, take
from planted.specs.keywords import Grid, ModelFields, Rule, SolverOptions, Solvers
from planted.specs.metrics import Metrics
from planted.specs.models import parse_model
from planted.specs.names import ProblemName
from planted.specs.reading import ReadSettings
from planted.specs.requests import SolveSettings
from planted.specs.results import Solution, SolveResult, SweepResult
from planted.specs.sweeps import SweepRequest, ThresholdRequest
from planted.sweeps.plan import Plan
from planted.sweeps.runner import LocalRun


def generate(*, problem: str, n: int, seed: int | None = None, **parameters: float) -> Instance:
    """Draw an instance. Its `model` holds the seed, and its `truth` what was planted.

    The other parameters are those of the problem's model, which docs/api.md lists.

    >>> instance = planted.generate(problem="clique", n=100, k=20, seed=1)
    >>> instance.n, len(instance.truth)
    (100, 20)
    """
    return _draw({"problem": problem, "n": n, "seed": seed, **parameters})


def read(
    source: object,
    problem: ProblemName,
    *,
    format: str | None = None,
    header: bool | None = None,
    columns: str | None = None,
    weight: str | None = None,
    labels: str | None = None,
    weights: Literal["sign"] | None = None,
    min_weight: float | None = None,
    repeats: Literal["sum"] | None = None,
    loops: Literal["drop"] | None = None,
    complement: bool = False,
    encoding: str | None = None,
    member: str | None = None,
) -> Instance:
    """An instance from a path, a file's bytes, a networkx or igraph graph, a frame or arrays.

    docs/formats.md describes the files and the keywords. `notes` lists what was merged or dropped.

    >>> instance = planted.read(b"Ana Bo\\nBo Cy\\nCy Bo\\n", "clique")
    >>> instance.preview
    [['Ana', 'Bo', 1], ['Bo', 'Cy', 1], ['Cy', 'Bo', 1]]
    >>> instance.notes
    ('1 repeated or reversed edge merged',)
    """
    taken, settings = take(source, parse(ReadSettings, fields_for(ReadSettings, locals())))
    if isinstance(taken, Arrays):
        return build_instance(taken, settings)
    return read_instance(taken, settings)


def write(instance: Instance, format: str = "dimacs") -> bytes:
    """The instance as a file.

    >>> print(planted.write(planted.read(b"Ana Bo", "clique")).decode(), end="")
    p edge 2 1
    e 1 2
    """
    return b"".join(write_instance(instance, format))


def solve(
    instance: Instance | ModelFields,
    *,
    solver: str = "auto",
    options: SolverOptions | None = None,
    time_limit: float = 10,
    target: float | None = None,
    seed: int | None = None,
    threads: int = 1,
) -> SolveResult:
    """Solve an instance, or one drawn from a model.

    After `time_limit` seconds it returns its best so far. With a `target` it goes on until the
    size or cut is at least that, or the weight unsatisfied at most that.

    >>> result = planted.solve({"problem": "clique", "n": 100, "k": 20, "seed": 1})
    >>> result.metrics.size, result.metrics.exact
    (20, True)
    """
    settings = parse(SolveSettings, fields_for(SolveSettings, locals()))
    drawn = instance if isinstance(instance, Instance) else _draw(instance)
    return solve_instance(drawn, settings, Interrupt())


def score(
    instance: Instance,
    *,
    assignment: Iterable[int] | None = None,
    vertices: Iterable[str | int] | None = None,
) -> Metrics:
    """The metrics of your own answer: ±1 for each variable, or the names of a clique.

    >>> triangle = planted.read(b"a b\\nb c\\nc a\\n", "maxcut")
    >>> planted.score(triangle, assignment=[1, 1, -1]).cut
    2
    """
    return scoring.score(instance, parse(Solution, fields_for(Solution, locals())))


def sweep(
    *,
    model: ModelFields,
    grid: Grid | None = None,
    solvers: Solvers = ("auto",),
    trials: int = 100,
    width: float | None = None,
    success: Rule | None = None,
    time_limit: float = 10,
    seed: int | None = None,
    title: str | None = None,
    metric: str = "rate",
    expires_in: float | None = None,
) -> SweepResult:
    """Run solvers on the same instances at every point of a grid, on one core.

    docs/sweeps.md describes the keywords. `expires_in` matters only on a service.

    >>> model = {"problem": "clique", "n": 200}
    >>> result = planted.sweep(model=model, grid={"k": [5, 50]}, solvers=["spectral"], seed=1)
    >>> [point.rate for point in result.points]
    [0.0, 1.0]
    """
    return _finish(parse(SweepRequest, fields_for(SweepRequest, locals())))


def threshold(
    *,
    model: ModelFields,
    vary: str,
    range: Sequence[float],
    grid: Grid | None = None,
    solvers: Solvers = ("auto",),
    level: float = 0.5,
    precision: float = 0.05,
    max_trials: int = 4000,
    success: Rule | None = None,
    time_limit: float = 10,
    seed: int | None = None,
    title: str | None = None,
    metric: str = "rate",
    expires_in: float | None = None,
) -> SweepResult:
    """Find the value of `vary` at which the rate of success crosses `level`, on one core.

    docs/sweeps.md describes the keywords. `expires_in` matters only on a service.

    >>> model = {"problem": "clique", "n": 200}
    >>> result = planted.threshold(model=model, vary="k", range=[5, 50], solvers=["amp"], seed=1)
    >>> result.thresholds[0].outcome
    'found'
    """
    return _finish(parse(ThresholdRequest, fields_for(ThresholdRequest, locals())))


def _draw(model: ModelFields) -> Instance:
    return draw(parse_model(model).seeded())


def _finish(request: SweepRequest | ThresholdRequest) -> SweepResult:
    run = LocalRun(Plan(request.seeded()))
    for _ in run.steps(Interrupt()):
        pass
    return run.result()
