"""The service's requests, run in this process: the same code, and the same results."""

from collections.abc import Mapping
from typing import Any, Literal

from planted import scoring
from planted.formats import read_instance, write_instance
from planted.instance import Instance
from planted.models import draw
from planted.solving import Interrupt, solve_instance
from planted.sources import as_file
from planted.specs.base import Problem, parse
from planted.specs.models import parse_model
from planted.specs.reading import ReadSettings
from planted.specs.requests import SolveSettings
from planted.specs.results import Metrics, Solution, SolveResult, SweepResult
from planted.specs.sweeps import SweepRequest, ThresholdRequest
from planted.sweeps.plan import Plan
from planted.sweeps.runner import LocalRun


def generate(**model: Any) -> Instance:
    """Draw an instance. Its `model` holds the seed, and its `truth` what was planted.

    >>> generate(problem="clique", n=100, k=20, seed=1).n
    100
    """
    return draw(parse_model(model).seeded())


def read(
    source: Any,
    problem: Problem,
    *,
    format: str | None = None,
    header: bool | None = None,
    weight: Literal["none"] | None = None,
    weights: Literal["sign"] | None = None,
    min_weight: float | None = None,
    repeats: Literal["sum"] | None = None,
    loops: Literal["drop"] | None = None,
) -> Instance:
    """An instance from a path, bytes, a networkx graph, a matrix or arrays (see `as_file`)."""
    file = as_file(source, format)
    settings = {
        "problem": problem,
        "format": file.format,
        "filename": file.name,
        "header": header,
        "weight": weight,
        "weights": weights,
        "min_weight": min_weight,
        "repeats": repeats,
        "loops": loops,
    }
    return read_instance(file.data, parse(ReadSettings, settings))


def write(instance: Instance, format: str = "dimacs") -> bytes:
    return b"".join(write_instance(instance, format))


def solve(instance: Instance | Mapping[str, Any], **settings: Any) -> SolveResult:
    """Solve an instance, or a model. The settings are those of `POST /v1/jobs/solve`.

    >>> solve({"problem": "clique", "n": 100, "k": 20, "seed": 1}).metrics.exact
    True
    """
    checked = parse(SolveSettings, settings)
    drawn = instance if isinstance(instance, Instance) else generate(**instance)
    return solve_instance(drawn, checked, Interrupt())


def score(instance: Instance, **solution: Any) -> Metrics:
    """The metrics of your own `assignment=` or `vertices=`."""
    return scoring.score(instance, parse(Solution, solution))


def sweep(**request: Any) -> SweepResult:
    """Run a sweep on one core. The fields are those of `POST /v1/jobs/sweep`."""
    return _finish(parse(SweepRequest, request))


def threshold(**request: Any) -> SweepResult:
    """Search for thresholds on one core. The fields are those of `POST /v1/jobs/threshold`."""
    return _finish(parse(ThresholdRequest, request))


def _finish(request: SweepRequest | ThresholdRequest) -> SweepResult:
    run = LocalRun(Plan(request.seeded()))
    for _ in run.steps(Interrupt()):
        pass
    return run.result()
