"""The service's requests, run in this process: the same code, and the same results."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from planted import scoring
from planted.anytime import solve_instance
from planted.core.errors import InvalidInput
from planted.core.spec import fields_for, parse
from planted.external.choices import split_solvers
from planted.formats import build_instance, read_instance, write_instance
from planted.instance import Instance, draw
from planted.kernels.arrays import Doubles
from planted.result import Result, TrialRows
from planted.solving import Interrupt
from planted.sources import Arrays, problem_of, read_path, take
from planted.specs.keywords import (
    FilePath,
    Grid,
    ModelFields,
    Rule,
    SolverOptions,
    Solvers,
    Start,
    Targets,
)
from planted.specs.metrics import Metrics
from planted.specs.models import parse_model
from planted.specs.names import ProblemName
from planted.specs.reading import ReadSettings
from planted.specs.requests import SolveSettings
from planted.specs.results import Solution, SolveResult, SweepResult
from planted.specs.sweeps import SweepRequest, ThresholdRequest, parse_experiment
from planted.sweeps import journal
from planted.sweeps.export import trials_csv
from planted.sweeps.local_run import Files, LocalRun, local_files
from planted.sweeps.plan import Plan
from planted.sweeps.report import report
from planted.sweeps.totals import Totals
from planted.targets import given_targets


def generate(
    *, problem: str, n: int, seed: int | None = None, **parameters: float | str
) -> Instance:
    """Draw an instance. Its `model` holds the seed, and its `truth` what was planted.

    The other parameters are those of the problem's model, which docs/api.md lists.

    >>> instance = planted.generate(problem="clique", n=100, k=20, seed=1)
    >>> instance.n, len(instance.truth)
    (100, 20)
    """
    return _draw({"problem": problem, "n": n, "seed": seed, **parameters})


def read(
    source: object,
    problem: ProblemName | None = None,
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
    sense: Literal["min", "max"] | None = None,
) -> Instance:
    """An instance from a path, a file's bytes, a networkx or igraph graph, a frame or arrays.

    A dimod model needs no `problem`. docs/formats.md describes the files
    and the keywords. `notes` lists what was merged or dropped.

    >>> instance = planted.read(b"Ana Bo\\nBo Cy\\nCy Bo\\n", "clique")
    >>> instance.preview
    [['Ana', 'Bo', 1], ['Bo', 'Cy', 1], ['Cy', 'Bo', 1]]
    >>> instance.notes
    ('1 repeated or reversed edge merged',)
    """
    problem = problem or problem_of(source)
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
    tell: bool = True,
    start: Start | None = None,
    solutions: int | None = None,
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
    model: ModelFields | None = None,
    instances: Sequence[Instance] | Mapping[str, Instance] | None = None,
    targets: Targets | None = None,
    grid: Grid | None = None,
    solvers: Solvers = ("auto",),
    trials: int = 100,
    width: float | None = None,
    success: Rule | None = None,
    time_limit: float = 10,
    seed: int | None = None,
    title: str | None = None,
    metric: str = "rate",
    tell: bool = True,
    blind: bool = False,
    expires_in: float | None = None,
    workers: int | None = None,
    results: FilePath | None = None,
) -> Result:
    """Run solvers on the same instances: at every point of a grid, or on instances of your own.

    docs/sweeps.md describes the keywords. `blind` and `expires_in` matter only on a service.
    `workers` is by default one for each core; with 1, functions run in this process. Trials are
    written to the file `results` as they finish, and a run that finds some there goes on from them.

    >>> model = {"problem": "clique", "n": 200}
    >>> result = planted.sweep(model=model, grid={"k": [5, 50]}, solvers=["spectral"], seed=1)
    >>> [point.rate for point in result.points]
    [0.0, 1.0]
    """
    fields = fields_for(SweepRequest, locals())
    files = local_files(_by_name(instances or []))
    described = [info for info, _ in files.values()]
    fields |= {"instances": list(files), "targets": given_targets(targets, described)}
    return _finish(fields, files, workers, results)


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
    tell: bool = True,
    blind: bool = False,
    expires_in: float | None = None,
    workers: int | None = None,
    results: FilePath | None = None,
) -> Result:
    """Find the value of `vary` at which the rate of success crosses `level`.

    docs/sweeps.md describes the keywords. `workers` and `results` are as in `sweep`.

    >>> model = {"problem": "clique", "n": 200}
    >>> result = planted.threshold(model=model, vary="k", range=[5, 50], solvers=["amp"], seed=1)
    >>> result.thresholds[0].outcome
    'found'
    """
    return _finish(fields_for(ThresholdRequest, locals()), {}, workers, results)


def load(path: FilePath) -> Result:
    """A result that was saved, or printed by `--json`; or what a file of `results` has so far.

    >>> import tempfile
    >>> result = planted.sweep(model={"problem": "clique", "n": 50, "k": 20}, trials=2, seed=1)
    >>> with tempfile.NamedTemporaryFile() as file:
    ...     result.save(file.name)
    ...     planted.load(file.name).seed
    1
    """
    data = read_path(path).data
    if journal.is_journal(data):
        header, batches = journal.read_journal(data, path)
        plan = header.plan()
        totals = Totals()
        for batch in batches.values():
            totals.add(plan, batch)
        result = report(plan, totals).model_copy(update={"version": header.version})
        return _with_trials(result, plan, [batches[first].rows for first in sorted(batches)])
    try:
        saved = parse(_Saved, data)
    except InvalidInput as error:
        raise InvalidInput(f"{path} is no result of a sweep: {error}") from None
    return Result.of(saved, saved.trials)


class _Saved(SweepResult):
    trials: TrialRows | None = None


def _by_name(instances: Sequence[Instance] | Mapping[str, Instance]) -> Mapping[str, Instance]:
    listed = list(instances.values() if isinstance(instances, Mapping) else instances)
    if not all(isinstance(instance, Instance) for instance in listed):
        raise InvalidInput(
            "instances: give those that `planted.read` or `planted.generate` returns"
        )
    if isinstance(instances, Mapping):
        return {str(name): instance for name, instance in instances.items()}
    named = {instance.name or str(place): instance for place, instance in enumerate(listed, 1)}
    if len(named) < len(listed):
        raise InvalidInput("instances: two have the same name; give a mapping from names to them")
    return named


def _draw(model: ModelFields) -> Instance:
    return draw(parse_model(model).seeded())


def _finish(
    fields: dict[str, Any],
    files: Files,
    workers: int | None,
    results: FilePath | None,
) -> Result:
    fields["solvers"], externals = split_solvers(fields["solvers"])
    run = LocalRun(
        parse_experiment(fields),
        files=files,
        externals=externals,
        workers=workers,
        results=None if results is None else Path(results),
    )
    with contextlib.closing(run.steps(Interrupt())) as steps:
        for _ in steps:
            pass
    return _with_trials(run.result(), run.plan, run.rows)


def _with_trials(result: SweepResult, plan: Plan, rows: list[Doubles]) -> Result:
    return Result.of(result, lambda: trials_csv(plan, rows, result))
