"""A synchronous client of the service. It loads neither numpy nor the compiler."""

import sys
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from http import HTTPStatus
from typing import Any, Literal, Self, Unpack

import httpx
from tqdm.auto import tqdm

from planted.connection import Connection, parsed
from planted.core.errors import InvalidInput, JobFailed, PlantedError, ServiceError
from planted.core.spec import fields_for, parse, plain
from planted.external.choices import Externals, split_solvers
from planted.joining import Joining
from planted.plots.choices import ChartKind
from planted.result import Result
from planted.sources import Arrays, problem_of, take
from planted.specs.keywords import (
    Grid,
    JobFields,
    ModelFields,
    Rule,
    SolverOptions,
    Solvers,
    Start,
    Targets,
)
from planted.specs.names import ProblemName
from planted.specs.requests import SolveSettings, Upload
from planted.specs.results import (
    ENDED,
    InstanceInfo,
    Job,
    JobPage,
    JobSummary,
    Kind,
    Score,
    Solution,
    SolveResult,
    Status,
    SweepResult,
)
from planted.specs.sweeps import SweepRequest, ThresholdRequest
from planted.targets import given_targets

InstanceRef = InstanceInfo | str
JobRef = JobSummary | str


def _id(thing: InstanceRef | JobRef) -> str:
    return thing if isinstance(thing, str) else thing.id


class Client:
    """Sends the library's requests to a service. The keywords mean the same in both.

    A request that meets an outage is tried again for up to `patience_seconds`. Every submission
    carries an idempotency key, so trying again never makes a second job.

    >>> client = planted.Client("http://127.0.0.1:8000")
    """

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        *,
        api_key: str | None = None,
        patience_seconds: float = 60,
        progress: bool = True,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        self._connection = Connection(url, api_key, patience_seconds, transport)
        self._call = self._connection.call
        self._progress = progress

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def upload(
        self,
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
        filename: str = "",
        expires_in: float | None = None,
    ) -> InstanceInfo:
        """Store whatever `planted.read` takes.

        >>> friends = client.upload(b"Ana Bo\\nBo Cy\\nCy Ana\\nCy Dee\\n", "clique")
        >>> friends.n, friends.m
        (4, 4)
        """
        problem = problem or problem_of(source)
        taken, settings = take(source, parse(Upload, fields_for(Upload, locals())))
        data = taken.as_file().data if isinstance(taken, Arrays) else taken
        query = settings.model_dump(exclude_defaults=True)
        reply = self._call("POST", "/instances", params=query, content=data)
        return parsed(InstanceInfo, reply)

    def generate(
        self,
        *,
        problem: str,
        n: int,
        seed: int | None = None,
        blind: bool = False,
        expires_in: float | None = None,
        **parameters: float | str,
    ) -> InstanceInfo:
        """Draw an instance and store it. If it is `blind`, its truth stays secret.

        >>> client.generate(problem="clique", n=100, k=20, seed=1).model.seed
        1
        """
        model = {"problem": problem, "n": n, "seed": seed, **parameters}
        request = plain(model | {"blind": blind, "expires_in": expires_in})
        return parsed(InstanceInfo, self._call("POST", "/instances/generate", json=request))

    def download(self, instance: InstanceRef, format: str = "dimacs") -> bytes:
        """A stored instance as a file.

        >>> client.download(client.upload(b"Ana Bo", "clique")).splitlines()
        [b'p edge 2 1', b'e 1 2']
        """
        path = f"/instances/{_id(instance)}/file"
        return self._call("GET", path, params={"format": format}).content

    def truth(self, instance: InstanceRef) -> Solution:
        """What was planted in a generated instance.

        >>> len(client.truth(client.generate(problem="clique", n=100, k=20)).vertices)
        20
        """
        return parsed(Solution, self._call("GET", f"/instances/{_id(instance)}/truth"))

    def score(
        self,
        instance: InstanceRef,
        *,
        assignment: Iterable[int] | None = None,
        vertices: Iterable[str | int] | None = None,
    ) -> Score:
        """The metrics of your own answer. A blind instance allows only a few scores.

        >>> client.score(client.upload(b"a b\\nb c\\n", "maxcut"), assignment=[1, -1, 1]).cut
        2
        """
        solution = plain(fields_for(Solution, locals()))
        path = f"/instances/{_id(instance)}/score"
        return parsed(Score, self._call("POST", path, json=solution, repeatable=False))

    def delete_instance(self, instance: InstanceRef) -> None:
        """Jobs that already use it still finish.

        >>> client.delete_instance(client.upload(b"Ana Bo", "clique"))
        """
        self._call("DELETE", f"/instances/{_id(instance)}")

    def solve(
        self,
        instance: InstanceRef | ModelFields,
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
        expires_in: float | None = None,
    ) -> SolveResult:
        """Solve a stored instance or a model, and wait.

        >>> client.solve(client.upload(b"Ana Bo\\nBo Cy\\nCy Ana\\nCy Dee\\n", "clique")).vertices
        ['Ana', 'Bo', 'Cy']
        """
        request = fields_for(SolveSettings, locals()) | {"expires_in": expires_in}
        if isinstance(instance, Mapping):
            request["model"] = instance
        else:
            request["instance"] = _id(instance)
        return SolveResult.model_validate(self.wait(self._start("solve", request)).result)

    def sweep(
        self,
        *,
        model: ModelFields | None = None,
        instances: Sequence[InstanceRef] | None = None,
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
    ) -> Result:
        """Run a sweep on the service's workers, and wait.

        Your own functions and commands among the `solvers` run here, on `workers` cores.

        >>> model = {"problem": "clique", "n": 200}
        >>> result = client.sweep(model=model, grid={"k": [5, 50]}, solvers=["spectral"], seed=1)
        >>> [point.rate for point in result.points]
        [0.0, 1.0]
        """
        request = fields_for(SweepRequest, locals())
        if instances is not None:
            request["instances"] = [_id(instance) for instance in instances]
        if targets is not None and not isinstance(targets, Mapping):
            request["targets"] = given_targets(targets, list(map(self._info, instances or [])))
        return self._experiment("sweep", request, workers)

    def threshold(
        self,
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
    ) -> Result:
        """Search for thresholds on the service's workers, and wait.

        >>> model = {"problem": "clique", "n": 200}
        >>> result = client.threshold(model=model, vary="k", range=[5, 50], solvers=["amp"], seed=1)
        >>> result.thresholds[0].outcome
        'found'
        """
        request = fields_for(ThresholdRequest, locals())
        return self._experiment("threshold", request, workers)

    def submit(self, kind: Kind, **request: Unpack[JobFields]) -> Job:
        """Start a job without waiting for it. The keywords are those of its kind.

        >>> job = client.submit("solve", model={"problem": "clique", "n": 100, "k": 20})
        >>> job.kind
        'solve'
        """
        return self._submit(f"/jobs/{kind}", request, wait=0)

    def extend(self, job: JobRef, trials: int) -> Job:
        """Start a job that adds trials to a finished sweep.

        >>> job = client.submit("sweep", model={"problem": "clique", "n": 50, "k": 20}, trials=3)
        >>> longer = client.extend(client.wait(job), 2)
        >>> client.wait(longer).result.points[0].trials
        5
        """
        return self._submit(f"/jobs/{_id(job)}/extend", {"trials": trials}, wait=0)

    def job(self, job: JobRef, *, wait: int = 0) -> Job:
        """The job as it stands, or once it ends if that is within `wait` seconds.

        >>> job = client.submit("solve", model={"problem": "clique", "n": 100, "k": 20})
        >>> client.job(job.id, wait=300).status
        'succeeded'
        """
        reply = self._call("GET", f"/jobs/{_id(job)}", headers={"Prefer": f"wait={wait}"})
        return parsed(Job, reply)

    def wait(self, job: JobRef) -> Job:
        """Wait for a job, or for its id from another day. Raises `JobFailed` unless it succeeds.

        >>> job = client.submit("solve", model={"problem": "clique", "n": 100, "k": 20})
        >>> client.wait(job.id).result.metrics.size
        20
        """
        return self._wait(job, [])

    def join(self, job: JobRef, solvers: Solvers, *, workers: int | None = None) -> Job:
        """Run a job's external solvers here until it ends. Other machines may do so too.

        Each is a function or a `planted.Command` of the same name. `workers` is by default one for
        each core.

        >>> def first_two(instance):
        ...     return [0, 1]
        >>> model = {"problem": "clique", "n": 2, "k": 2}
        >>> job = client.submit("sweep", model=model, solvers=[{"external": "first_two"}], trials=3)
        >>> client.join(job, [first_two]).result.points[0].rate
        1.0
        """
        requested, externals = split_solvers(solvers)
        if not externals or len(externals) < len(requested):
            raise InvalidInput("solvers: give functions or commands, each with a name of its own")
        return self._join(job, externals, workers)

    def result(self, job: JobRef) -> Result:
        """A sweep's or threshold job's result as it stands, to draw, to tabulate or to save.

        >>> job = client.submit("sweep", model={"problem": "clique", "n": 50, "k": 20}, trials=3)
        >>> len(client.result(client.wait(job)).trial_rows())
        3
        """
        state = job if isinstance(job, Job) and job.status in ENDED else self.job(job)
        if not isinstance(state.result, SweepResult):
            raise InvalidInput(f"job {state.id} is a solve, whose result is the job's `result`")
        return Result.of(state.result, lambda: [self.export(state, "trials.csv").decode()])

    def jobs(
        self, *, status: Status | None = None, kind: Kind | None = None
    ) -> Iterator[JobSummary]:
        """Every stored job, newest first.

        >>> job = client.submit("solve", model={"problem": "clique", "n": 100, "k": 20})
        >>> next(client.jobs(kind="solve")).title
        'clique, n = 100: auto'
        """
        query: dict[str, str | None] = {"status": status, "kind": kind}
        while True:
            page = parsed(JobPage, self._call("GET", "/jobs", params=query))
            yield from page.jobs
            if page.next_cursor is None:
                return
            query["cursor"] = page.next_cursor

    def cancel(self, job: JobRef) -> Job:
        """Stop a job. A sweep keeps the trials that it has reported, and a solve its best answer.

        >>> job = client.submit("sweep", model={"problem": "clique", "n": 900, "k": 0}, trials=9999)
        >>> client.cancel(job).status
        'canceled'
        """
        return parsed(Job, self._call("POST", f"/jobs/{_id(job)}/cancel"))

    def delete_job(self, job: JobRef) -> None:
        """Delete a job and its results, and cancel it first if need be.

        >>> client.delete_job(client.submit("solve", model={"problem": "clique", "n": 9, "k": 3}))
        """
        self._call("DELETE", f"/jobs/{_id(job)}")

    def export(
        self,
        job: JobRef,
        name: str,
        *,
        metric: str | None = None,
        x: str | None = None,
        kind: ChartKind | None = None,
    ) -> bytes:
        """`points.csv`, `trials.csv`, `thresholds.csv`, `answer.csv`, `answer.graphml`; or
        `plot.svg`, `plot.png` or `plot.pdf`, which take the keywords.

        >>> job = client.submit("sweep", model={"problem": "clique", "n": 50, "k": 20}, trials=3)
        >>> client.export(client.wait(job), "points.csv")[:28]
        b'solver,trials,successes,rate'
        """
        query = {"metric": metric, "x": x, "kind": kind}
        return self._call("GET", f"/jobs/{_id(job)}/{name}", params=query).content

    def _info(self, instance: InstanceRef) -> InstanceInfo:
        if isinstance(instance, InstanceInfo):
            return instance
        return parsed(InstanceInfo, self._call("GET", f"/instances/{instance}"))

    def _experiment(self, kind: Kind, request: dict[str, Any], workers: int | None) -> Result:
        request["solvers"], externals = split_solvers(request["solvers"])
        if not externals:
            return self.result(self.wait(self._start(kind, request)))
        job = self._submit(f"/jobs/{kind}", request, wait=0)
        try:
            return self.result(self._join(job, externals, workers))
        except PlantedError as error:
            cancel_if_abandoned(self, job, error)
            raise

    def _join(self, job: JobRef, externals: Externals, workers: int | None) -> Job:
        with Joining(self._connection, _id(job), externals).running(workers) as futures:
            return self._wait(job, futures)

    def _wait(self, job: JobRef, workers: list["Future[None]"]) -> Job:
        """It raises what any of the workers has raised."""
        state = job if isinstance(job, Job) else self.job(job)
        if state.status not in ENDED:
            hidden = not self._progress
            with tqdm(
                desc=state.id, unit=" trials", disable=hidden, leave=False, delay=1, file=sys.stderr
            ) as bar:
                while state.status not in ENDED:
                    for worker in filter(Future.done, workers):
                        worker.result()
                    state = self.job(state, wait=1)
                    if state.progress.best is not None:
                        bar.set_postfix_str(f"best {state.progress.best}", refresh=False)
                    bar.total = state.progress.total
                    bar.update(state.progress.done - bar.n)
        if state.status != "succeeded":
            cause = f": {state.error}" if state.error else ""
            raise JobFailed(f"job {state.id} {state.status}{cause}")
        return state

    def _start(self, kind: Kind, request: Mapping[str, object]) -> Job:
        """Waiting a second at once spares a quick job its second request."""
        return self._submit(f"/jobs/{kind}", request, wait=1)

    def _submit(self, path: str, request: Mapping[str, object], *, wait: int) -> Job:
        headers = {"Idempotency-Key": uuid.uuid4().hex, "Prefer": f"wait={wait}"}
        return parsed(Job, self._call("POST", path, json=plain(request), headers=headers))


def cancel_if_abandoned(client: Client, job: Job, error: PlantedError) -> None:
    """After its own submitter's solvers have failed, a job would wait for ever. But after an outage
    it is left, so that it can be joined again."""
    if not isinstance(error, ServiceError) or error.status == HTTPStatus.UNPROCESSABLE_ENTITY:
        client.cancel(job)
