"""A synchronous client of the service. It loads neither numpy nor the compiler."""

import os
import sys
import time
import uuid
from collections.abc import Iterator, Mapping
from typing import Any, Literal, Self, TypeVar

import httpx
from tqdm.auto import tqdm

from planted.errors import JobFailed, ServiceError
from planted.sources import as_file
from planted.specs.base import Problem, Spec, plain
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

InstanceRef = InstanceInfo | str
JobRef = JobSummary | str
Reply = TypeVar("Reply", bound=Spec)


def _id(thing: InstanceRef | JobRef) -> str:
    return thing if isinstance(thing, str) else thing.id


def _parsed(kind: type[Reply], response: httpx.Response) -> Reply:
    """A newer service may add fields."""
    return kind.model_validate_json(response.content, extra="ignore")


class Client:
    """The fields of each request are those of its route.

    A request that meets an outage is tried again for up to `patience_seconds`. Every submission
    carries an idempotency key, so trying again never makes a second job.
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
        key = api_key or os.environ.get("PLANTED_API_KEY")
        try:
            self._http = httpx.Client(
                base_url=url if "://" in url else f"http://{url}",
                headers={"Authorization": f"Bearer {key}"} if key else {},
                timeout=httpx.Timeout(600, connect=5),
                transport=transport,
            )
        except httpx.InvalidURL as error:
            raise ServiceError(f"{url} is not a URL: {error}") from None
        self._patience, self._progress, self._has_answered = patience_seconds, progress, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def _call(
        self, method: str, path: str, *, repeatable: bool = True, **parts: Any
    ) -> httpx.Response:
        parts["params"] = {k: v for k, v in parts.get("params", {}).items() if v is not None}
        began, pause = time.monotonic(), 0.1
        while True:
            try:
                reply = self._http.request(method, f"/v1{path}", **parts)
            except httpx.TransportError as error:
                failure = ServiceError(f"cannot reach {self._http.base_url}: {error}")
                may_retry = repeatable or isinstance(error, httpx.ConnectError)
            else:
                self._has_answered = True
                if reply.is_success:
                    return reply
                is_ours = "problem+json" in reply.headers.get("content-type", "")
                detail = reply.json()["detail"] if is_ours else f"HTTP {reply.status_code}"
                failure = ServiceError(detail, reply.status_code)
                may_retry = repeatable and reply.status_code in (429, 502, 503, 504)
            # A service that has never answered is more likely mistyped than restarting.
            patience = self._patience if self._has_answered else min(self._patience, 2)
            if not may_retry or time.monotonic() - began > patience:
                raise failure
            time.sleep(pause := min(2 * pause, 2))

    def upload(
        self,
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
        filename: str = "",
        expires_in: float | None = None,
    ) -> InstanceInfo:
        """Store a path, bytes, a networkx graph, a matrix or arrays (see `as_file`)."""
        file = as_file(source, format)
        query = {
            "problem": problem,
            "format": file.format,
            "filename": filename or file.name,
            "header": header,
            "weight": weight,
            "weights": weights,
            "min_weight": min_weight,
            "repeats": repeats,
            "loops": loops,
            "expires_in": expires_in,
        }
        reply = self._call("POST", "/instances", params=query, content=file.data)
        return _parsed(InstanceInfo, reply)

    def generate(self, **model: Any) -> InstanceInfo:
        reply = self._call("POST", "/instances/generate", json=plain(model))
        return _parsed(InstanceInfo, reply)

    def download(self, instance: InstanceRef, format: str = "dimacs") -> bytes:
        path = f"/instances/{_id(instance)}/file"
        return self._call("GET", path, params={"format": format}).content

    def truth(self, instance: InstanceRef) -> Solution:
        reply = self._call("GET", f"/instances/{_id(instance)}/truth")
        return _parsed(Solution, reply)

    def score(self, instance: InstanceRef, **solution: Any) -> Score:
        """Score your own `assignment=` or `vertices=`. A blind instance allows only a few."""
        path = f"/instances/{_id(instance)}/score"
        reply = self._call("POST", path, json=plain(solution), repeatable=False)
        return _parsed(Score, reply)

    def delete_instance(self, instance: InstanceRef) -> None:
        self._call("DELETE", f"/instances/{_id(instance)}")

    def submit(self, kind: Kind, **request: Any) -> Job:
        """Start a job without waiting for it."""
        return self._submit(f"/jobs/{kind}", request, 0)

    def extend(self, job: JobRef, trials: int) -> Job:
        """Start a job that adds trials to a finished sweep."""
        return self._submit(f"/jobs/{_id(job)}/extend", {"trials": trials}, 0)

    def _submit(self, path: str, request: Mapping[str, Any], wait: int) -> Job:
        headers = {"Idempotency-Key": uuid.uuid4().hex, "Prefer": f"wait={wait}"}
        reply = self._call("POST", path, json=plain(request), headers=headers)
        return _parsed(Job, reply)

    def job(self, job: JobRef, *, wait: int = 0) -> Job:
        """The job as it stands, with a sweep's points so far."""
        reply = self._call("GET", f"/jobs/{_id(job)}", headers={"Prefer": f"wait={wait}"})
        return _parsed(Job, reply)

    def wait(self, job: JobRef) -> Job:
        """Wait for a job, or for its id from another day. Raises `JobFailed` unless it succeeds."""
        state = job if isinstance(job, Job) else self.job(job)
        if state.status not in ENDED:
            hidden = not self._progress
            with tqdm(
                desc=state.id, unit=" trials", disable=hidden, leave=False, delay=1, file=sys.stderr
            ) as bar:
                while state.status not in ENDED:
                    state = self.job(state, wait=1)
                    bar.total = state.progress.total
                    bar.update(state.progress.done - bar.n)
        if state.status != "succeeded":
            raise JobFailed(
                f"job {state.id} {state.status}" + f": {state.error}" * bool(state.error)
            )
        return state

    def solve(self, instance: InstanceRef | Mapping[str, Any], **settings: Any) -> SolveResult:
        """Solve a stored instance or a model, and wait."""
        subject = (
            {"model": instance} if isinstance(instance, Mapping) else {"instance": _id(instance)}
        )
        return SolveResult.model_validate(self._finish("solve", subject | settings))

    def sweep(self, **request: Any) -> SweepResult:
        return SweepResult.model_validate(self._finish("sweep", request))

    def threshold(self, **request: Any) -> SweepResult:
        return SweepResult.model_validate(self._finish("threshold", request))

    def _finish(self, kind: Kind, request: Mapping[str, Any]) -> object:
        return self.wait(self._submit(f"/jobs/{kind}", request, 1)).result

    def jobs(
        self, *, status: Status | None = None, kind: Kind | None = None
    ) -> Iterator[JobSummary]:
        """Newest first."""
        query: dict[str, str | None] = {"status": status, "kind": kind}
        while True:
            page = _parsed(JobPage, self._call("GET", "/jobs", params=query))
            yield from page.jobs
            if page.next_cursor is None:
                return
            query["cursor"] = page.next_cursor

    def cancel(self, job: JobRef) -> Job:
        return _parsed(Job, self._call("POST", f"/jobs/{_id(job)}/cancel"))

    def delete_job(self, job: JobRef) -> None:
        self._call("DELETE", f"/jobs/{_id(job)}")

    def export(self, job: JobRef, name: str, **query: str | None) -> bytes:
        """`points.csv`, `trials.csv`, `plot.svg` or `plot.png`."""
        return self._call("GET", f"/jobs/{_id(job)}/{name}", params=query).content
