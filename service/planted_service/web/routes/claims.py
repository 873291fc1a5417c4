"""Claims: how a solver that runs on the user's side gets its trials, and answers them."""

import math
from typing import Annotated

from fastapi import APIRouter, Body, Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from planted.specs.claims import Answers, Claim, ClaimAnswer, ClaimRequest, Claims, Receipt
from planted_service.web.context import LIGHT_BYTES, Id, Shared
from planted_service.web.routes.instances import WRITABLE

router = APIRouter(prefix="/v1", tags=["claims"])


@router.post("/jobs/{job_id}/claims")
def take_claims(
    job_id: Id,
    body: Annotated[ClaimRequest, Body(examples=[{"solver": "mine", "count": 3}])],
    context: Shared,
) -> Claims:
    """Take some of an external solver's trials. There are none while all are taken.

    Each claim lasts the job's `time_limit` for each that is taken with it, plus ten seconds.
    """
    return context.store.claims.take(job_id, body)


@router.get(
    "/claims/{claim_id}/file",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/plain": {}}}},
)
async def download_claim(
    claim_id: Id,
    context: Shared,
    format: Annotated[str, Query(description=f"One of {WRITABLE}.")] = "dimacs",
) -> Response:
    """A claim's instance, numbered from 1. Nothing in it, or in its order, tells the truth."""
    claims = context.store.claims
    claim = claims.recall(claim_id) or await run_in_threadpool(claims.open, claim_id)
    if claim.trial.setup.working_bytes <= LIGHT_BYTES:

        def whole_file() -> bytes:
            return b"".join(claims.file(claim, format))

        file = whole_file() if claim.is_tiny else await run_in_threadpool(whole_file)
        return Response(file, media_type="text/plain")
    pieces = await context.heavy(lambda: claims.file(claim, format))
    return StreamingResponse(pieces, media_type="text/plain")


@router.post("/claims/{claim_id}/answer", status_code=204)
async def answer_claim(
    claim_id: Id,
    body: Annotated[ClaimAnswer, Body(examples=[{"vertices": ["1", "2"], "seconds": 0.1}])],
    context: Shared,
) -> None:
    """The first answer stands, even a late one, and any other gets 409.

    A malformed answer gets 422, and may be sent again.
    """
    claims = context.store.claims
    claim = claims.recall(claim_id) or await run_in_threadpool(claims.open, claim_id)
    await context.heavy(lambda: claims.answer(claim, body), claim.trial.setup.working_bytes)


@router.post("/claims/answers")
async def answer_claims(
    body: Annotated[Answers, Body(examples=[{"answers": {"CLAIM": {"vertices": ["1", "2"]}}}])],
    context: Shared,
) -> Receipt:
    """Several answers in one request, for a solver that is quicker than a request is."""
    claims = context.store.claims
    size_bytes = 0 if claims.are_tiny(body.answers) else math.inf
    return await context.heavy(lambda: claims.answer_all(body), size_bytes)


@router.post("/claims/{claim_id}/renew")
def renew_claim(claim_id: Id, context: Shared) -> Claim:
    """Make a claim last at least the job's `time_limit`, plus ten seconds, from now."""
    claims = context.store.claims
    return claims.renew(claims.open(claim_id))


@router.delete("/claims/{claim_id}", status_code=204)
def release_claim(claim_id: Id, context: Shared) -> None:
    """Hand a claim back unanswered, for the next who asks."""
    claims = context.store.claims
    claims.release(claims.open(claim_id))
