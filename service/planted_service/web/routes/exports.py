"""A job's results as tables and pictures."""

import contextlib
from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from planted.formats.answers import answer_csv, answer_graphml
from planted.instance import Instance, draw
from planted.plots.choices import ChartChoice, ImageFormat
from planted.specs.requests import SolveRequest
from planted.specs.results import Job, SolveResult, SweepResult
from planted.sweeps.export import points_csv, thresholds_csv, trials_csv
from planted_service.web.context import Context, Id, Shared
from planted_worker.store.refusals import Conflict, NotFound

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["exports"])


class _PlotQuery(ChartChoice):
    done: int | None = Field(None, description="Unused; it gives each state its own URL.")


def _answers(media_type: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


def _sweep_result(context: Context, job_id: str) -> SweepResult:
    if not isinstance(result := context.jobs.job(job_id).result, SweepResult):
        raise Conflict("a solve has no points or trials; only sweeps and threshold jobs do")
    return result


@router.get("/points.csv", **_answers("text/csv"))
def read_points(job_id: Id, context: Shared) -> Response:
    """A row for each point and solver."""
    return Response(points_csv(_sweep_result(context, job_id)), media_type="text/csv")


@router.get("/thresholds.csv", **_answers("text/csv"))
def read_thresholds(job_id: Id, context: Shared) -> Response:
    """A row for each search of a threshold job."""
    if (result := _sweep_result(context, job_id)).thresholds is None:
        raise Conflict("a sweep has no thresholds; only a threshold job does")
    return Response(thresholds_csv(result), media_type="text/csv")


@router.get("/trials.csv", **_answers("text/csv"))
def read_trials(job_id: Id, context: Shared) -> Response:
    """A row for each trial, streamed. Solving its model with its `seed` replays it."""
    result = _sweep_result(context, job_id)
    plan = context.jobs.plan(job_id)
    rows = context.jobs.trial_rows(job_id, plan)
    return StreamingResponse(trials_csv(plan, rows, result), media_type="text/csv")


def _instance(context: Context, job: Job) -> Instance:
    request = SolveRequest.model_validate(job.request)
    return draw(request.model) if request.model else context.instances.load(request.instance or "")


def _solved(context: Context, job_id: str) -> tuple[Job, SolveResult]:
    job = context.jobs.job(job_id)
    if not isinstance(job.result, SolveResult):
        raise Conflict(f"this {job.kind} has no answer: it is {job.status}")
    return job, job.result


@router.get("/answer.csv", **_answers("text/csv"))
async def read_answer_csv(job_id: Id, context: Shared) -> Response:
    """Each vertex's name and value: its side or spin, or 1 if it is in the clique."""

    def pieces() -> Iterator[str]:
        job, result = _solved(context, job_id)
        instance = None
        if result.vertices is not None:
            with contextlib.suppress(NotFound):  # then only the members are listed
                instance = _instance(context, job)
        return answer_csv(result, instance)

    return StreamingResponse(await context.heavy(pieces), media_type="text/csv")


@router.get("/answer.graphml", **_answers("application/graphml+xml"))
async def read_answer_graphml(job_id: Id, context: Shared) -> Response:
    """The instance's graph, in which each vertex has its `value`."""

    def pieces() -> Iterator[bytes]:
        job, result = _solved(context, job_id)
        return answer_graphml(result, _instance(context, job))

    download = {"Content-Disposition": f'attachment; filename="{job_id}.graphml"'}
    return StreamingResponse(await context.heavy(pieces), 200, download, "application/graphml+xml")


def _image(context: Context, job_id: str, format: ImageFormat, choice: ChartChoice) -> bytes:
    # matplotlib takes half a second to load, which a start need not wait for.
    from planted.plots import charts, matrix

    job = context.jobs.job(job_id)
    if job.result is None:
        raise Conflict(f"this solve has no answer to draw: it is {job.status}")
    if not isinstance(job.result, SolveResult):
        return charts.chart(job.result, format, choice)
    return matrix.picture(_instance(context, job), job.result, format)


@router.get("/plot.svg", **_answers("image/svg+xml"))
async def read_plot_svg(
    job_id: Id, context: Shared, choice: Annotated[_PlotQuery, Query()]
) -> Response:
    """A sweep's curves, heat map, thresholds or profile; a solve's matrix, as given and sorted."""
    image = await context.heavy(lambda: _image(context, job_id, "svg", choice))
    return Response(image, media_type="image/svg+xml")


@router.get("/plot.png", **_answers("image/png"))
async def read_plot_png(
    job_id: Id, context: Shared, choice: Annotated[_PlotQuery, Query()]
) -> Response:
    """The same picture as `plot.svg`."""
    image = await context.heavy(lambda: _image(context, job_id, "png", choice))
    return Response(image, media_type="image/png")


@router.get("/plot.pdf", **_answers("application/pdf"))
async def read_plot_pdf(
    job_id: Id, context: Shared, choice: Annotated[_PlotQuery, Query()]
) -> Response:
    """The same picture as `plot.svg`, with its fonts, for a paper."""
    image = await context.heavy(lambda: _image(context, job_id, "pdf", choice))
    return Response(image, media_type="application/pdf")
