"""Instances: uploaded or generated, then read, downloaded, scored and deleted."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.responses import StreamingResponse

from planted.formats import write_instance
from planted.formats.registry import FORMATS
from planted.instance import draw
from planted.specs import footprint
from planted.specs.models import parse_model
from planted.specs.requests import GenerateRequest, Upload
from planted.specs.results import InstanceInfo, InstancePage, Score, Solution
from planted_service.web import uploads
from planted_service.web.context import Cursor, Id, PageSize, Shared
from planted_worker.store.jobs import require_memory

router = APIRouter(prefix="/v1/instances", tags=["instances"])

_FILE = {"type": "string", "format": "binary"}
_UPLOAD_BODY = {
    "required": True,
    "content": {
        "text/plain": {
            "schema": {"type": "string"},
            "example": "p edge 3 3\ne 1 2\ne 2 3\ne 1 3\n",
        },
        "application/octet-stream": {"schema": _FILE},
        "multipart/form-data": {
            "schema": {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}
        },
    },
}
WRITABLE = ", ".join(name for name, format in FORMATS.items() if format.write)


@router.post("", status_code=201, openapi_extra={"requestBody": _UPLOAD_BODY})
async def upload_instance(
    request: Request,
    response: Response,
    context: Shared,
    query: Annotated[Upload, Query()],
) -> InstanceInfo:
    """Store a file, sent as the body or as a multipart `file`. It may be compressed or archived.

    Without `format` it is told from the file's own header. `preview` shows the first edges as they
    were read, and `notes` lists all that was merged or ignored.
    """
    info = await uploads.store(request, query, context)
    response.headers["Location"] = f"{router.prefix}/{info.id}"
    return info


@router.post("/generate", status_code=201)
async def generate_instance(
    body: Annotated[GenerateRequest, Body(examples=[{"problem": "clique", "n": 200, "k": 30}])],
    response: Response,
    context: Shared,
) -> InstanceInfo:
    """Draw an instance from a model and store it. If it is `blind`, the truth stays secret."""
    model = parse_model(body.model_dump(exclude={"blind", "expires_in"}))
    require_memory(footprint.model_bytes(model), context.store.database)

    def store() -> InstanceInfo:
        instance = draw(model if body.blind else model.seeded())
        return context.instances.add(instance, blind=body.blind, expires_in=body.expires_in)

    info = await context.heavy(store, footprint.model_bytes(model))
    response.headers["Location"] = f"{router.prefix}/{info.id}"
    return info


@router.get("")
def list_instances(context: Shared, cursor: Cursor = None, limit: PageSize = 50) -> InstancePage:
    """Stored instances, newest first."""
    return context.instances.page(before=cursor, limit=limit)


@router.get("/{instance_id}")
def read_instance_info(instance_id: Id, context: Shared) -> InstanceInfo:
    """An instance's size, origin and notes."""
    return context.instances.info(instance_id)


@router.delete("/{instance_id}", status_code=204)
def delete_instance(instance_id: Id, context: Shared) -> None:
    """Delete an instance. Jobs that already use it still finish."""
    context.instances.delete(instance_id)


@router.get(
    "/{instance_id}/file",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/plain": {}}}},
)
async def download_instance(
    instance_id: Id,
    context: Shared,
    format: Annotated[str, Query(description=f"One of {WRITABLE}.")] = "dimacs",
) -> Response:
    """The instance as a file. `dimacs`, `gset` and `mtx` number it in the order of its labels."""
    pieces = await context.heavy(
        lambda: write_instance(context.instances.load(instance_id), format)
    )
    headers = {"Content-Disposition": f'attachment; filename="{instance_id}.{format}"'}
    return StreamingResponse(pieces, headers=headers, media_type="text/plain")


@router.get("/{instance_id}/labels")
async def read_labels(instance_id: Id, context: Shared) -> list[str]:
    """The names of the vertices or variables, in the order that an `assignment` follows."""
    instance = await context.heavy(lambda: context.instances.load(instance_id))
    return await context.heavy(lambda: instance.names(np.arange(instance.n)))


@router.get("/{instance_id}/truth")
async def read_truth(instance_id: Id, context: Shared) -> Solution:
    """What was planted in a generated instance; 403 if it is blind."""
    return await context.heavy(lambda: context.instances.truth(instance_id))


@router.post("/{instance_id}/score")
async def score_answer(
    instance_id: Id,
    solution: Annotated[Solution, Body(examples=[{"vertices": ["1", "2", "3"]}])],
    context: Shared,
) -> Score:
    """The metrics of an answer found elsewhere. A blind instance allows only a few scores."""
    return await context.heavy(lambda: context.instances.score(instance_id, solution))
