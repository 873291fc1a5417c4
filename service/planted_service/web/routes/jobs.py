"""Jobs: submitted, awaited, listed, canceled and deleted."""

import re
import time
from collections.abc import AsyncIterator, Callable
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Header, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse

from planted.specs.requests import SolveRequest
from planted.specs.results import ENDED, Job, JobPage, JobSummary, Kind, Status
from planted.specs.sweeps import Extension, SweepRequest, ThresholdRequest
from planted_service.web.context import Context, Cursor, Id, PageSize, Shared
from planted_service.web.subscription import wait_for_event
from planted_worker.store.database import OUTAGE
from planted_worker.store.refusals import NotFound

router = APIRouter(prefix="/v1/jobs", tags=["jobs"])

_LONGEST_WAIT = 3600
_RECHECK_SECONDS = 5  # in case the news of a job's end is lost
_PROGRESS_SECONDS = 0.5
_HANDING_IN_SECONDS = 1.5  # for a canceled solve's worker; then its last checkpoint is used
_Prefer = Annotated[
    str | None, Header(description="`wait=N` holds the reply until the job ends or N seconds pass.")
]
_IdempotencyKey = Annotated[
    str | None,
    Header(alias="Idempotency-Key", max_length=255, description="A repeat gives the same job."),
]
_SUBMISSION: dict[str, Any] = {
    "status_code": 202,
    "response_model": Job,
    "responses": {200: {"model": Job, "description": "The job has already ended."}},
}
_MODEL = {"problem": "clique", "n": 200}


async def _await_end(context: Context, job_id: str, prefer: str | None) -> None:
    if wait := re.search(r'\bwait\s*=\s*"?(\d{1,9})', prefer or "", re.IGNORECASE):
        await _wait_for_end(context, job_id, min(int(wait[1]), _LONGEST_WAIT))


async def _wait_for_end(context: Context, job_id: str, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    with context.subscription.watch(job_id) as event:
        while (left := deadline - time.monotonic()) > 0 and not context.subscription.is_closing:
            if (await run_in_threadpool(context.jobs.summary, job_id)).status in ENDED:
                return
            await wait_for_event(event, min(left, _RECHECK_SECONDS))


async def _document(context: Context, job_id: str, *, status_if_open: int = 200) -> Response:
    summary, document = await run_in_threadpool(context.jobs.document, job_id)
    status = 200 if summary.status in ENDED else status_if_open
    return Response(document, status, {"Location": f"{router.prefix}/{job_id}"}, "application/json")


class _Submitter:
    def __init__(
        self, request: Request, context: Context, prefer: str | None, idempotency_key: str | None
    ) -> None:
        self._request = request
        self._context = context
        self._prefer = prefer
        self.idempotency_key = idempotency_key

    async def answer(self, submit: Callable[[], str]) -> Response:
        self._request.scope["job_id"] = job_id = await run_in_threadpool(submit)
        await _await_end(self._context, job_id, self._prefer)
        return await _document(self._context, job_id, status_if_open=202)

    async def submit(self, request: SolveRequest | SweepRequest | ThresholdRequest) -> Response:
        return await self.answer(lambda: self._context.jobs.submit(request, self.idempotency_key))


async def _submitter(
    request: Request,
    context: Shared,
    prefer: _Prefer = None,
    idempotency_key: _IdempotencyKey = None,
) -> _Submitter:
    return _Submitter(request, context, prefer, idempotency_key)


_Submit = Annotated[_Submitter, Depends(_submitter)]


@router.post("/solve", **_SUBMISSION)
async def submit_solve(
    body: Annotated[SolveRequest, Body(examples=[{"model": _MODEL | {"k": 20}}])],
    submitter: _Submit,
) -> Response:
    """Solve a stored instance, or one drawn from a model. A solver that misses still succeeds."""
    return await submitter.submit(body)


_SWEEP = {"model": _MODEL, "grid": {"k": [10, 20, 30]}, "solvers": ["spectral"], "trials": 20}


@router.post("/sweep", **_SUBMISSION)
async def submit_sweep(
    body: Annotated[SweepRequest, Body(examples=[_SWEEP])], submitter: _Submit
) -> Response:
    """Run solvers on the same instances at every point of a grid. It can be read as it runs."""
    return await submitter.submit(body)


_THRESHOLD = {"model": _MODEL, "vary": "k", "range": [8, 80], "solvers": ["spectral"]}


@router.post("/threshold", **_SUBMISSION)
async def submit_threshold(
    body: Annotated[ThresholdRequest, Body(examples=[_THRESHOLD])], submitter: _Submit
) -> Response:
    """Find where success crosses a level, for each solver and point of a grid."""
    return await submitter.submit(body)


@router.post("/{job_id}/extend", **_SUBMISSION)
async def extend_sweep(
    job_id: Id,
    body: Annotated[Extension, Body(examples=[{"trials": 20}])],
    context: Shared,
    submitter: _Submit,
) -> Response:
    """Start a new job that adds trials to those of a sweep that has succeeded."""
    return await submitter.answer(
        lambda: context.jobs.extend(job_id, body.trials, submitter.idempotency_key)
    )


@router.get("")
def list_jobs(
    context: Shared,
    status: Status | None = None,
    kind: Kind | None = None,
    cursor: Cursor = None,
    limit: PageSize = 50,
) -> JobPage:
    """Jobs without their requests and results, newest first."""
    return context.jobs.page(status=status, kind=kind, before=cursor, limit=limit)


@router.get("/{job_id}", response_model=Job)
async def read_job(job_id: Id, context: Shared, prefer: _Prefer = None) -> Response:
    """A job, with its result; a sweep's is there while it runs and after a cancel."""
    await _await_end(context, job_id, prefer)
    return await _document(context, job_id)


@router.post("/{job_id}/cancel", response_model=Job)
async def cancel_job(job_id: Id, context: Shared) -> Response:
    """Stop a job. A sweep keeps the trials that it has reported, and a solve its best answer.

    An ended job is left as it is.
    """
    if await run_in_threadpool(context.jobs.ask_to_stop, job_id):
        await _wait_for_end(context, job_id, _HANDING_IN_SECONDS)
    await run_in_threadpool(context.jobs.cancel, job_id)
    return await _document(context, job_id)


@router.delete("/{job_id}", status_code=204)
def delete_job(job_id: Id, context: Shared) -> None:
    """Delete a job and its results, and cancel it first if it has not ended."""
    context.jobs.delete(job_id)


def _existing(job_id: Id, context: Shared) -> str:
    # Once a stream has begun, it is too late for a 404.
    return context.jobs.summary(job_id).id


@router.get("/{job_id}/events", response_class=EventSourceResponse)
async def follow_job(
    job: Annotated[str, Depends(_existing)], context: Shared
) -> AsyncIterator[JobSummary]:
    """Server-sent events with the job's `status` and `progress`. The last is its end."""
    last = None
    with context.subscription.watch(job) as event:
        while not context.subscription.is_closing:
            try:
                summary = await run_in_threadpool(context.jobs.summary, job)
            except NotFound:
                return
            except OUTAGE:
                pass
            else:
                if (
                    state := (summary.status, summary.progress.done, summary.progress.best)
                ) != last:
                    last = state
                    yield summary
                if summary.status in ENDED:
                    return
            await wait_for_event(event, _PROGRESS_SECONDS)
