"""Every error as `application/problem+json` (RFC 9457)."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import redis
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from planted.core.errors import InvalidInput, PlantedError, TooLarge
from planted.core.spec import explain
from planted_worker.store import refusals

MEDIA_TYPE = "application/problem+json"

_STATUSES = {
    refusals.Forbidden: 403,
    refusals.NotFound: 404,
    refusals.Conflict: 409,
    TooLarge: 413,
    InvalidInput: 422,
    refusals.QueueFull: 429,
    refusals.StorageFull: 507,
}


class _ProblemDetails(BaseModel):
    model_config = ConfigDict(title="Problem")

    type: str = "about:blank"
    title: str
    status: int
    detail: str


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    statuses: {
        "description": text,
        "content": {MEDIA_TYPE: {"schema": _ProblemDetails.model_json_schema()}},
    }
    for statuses, text in {
        "4XX": "The request is wrong; `detail` names the cause, and the field or line.",
        "5XX": "503: Redis is away, so try again after `Retry-After`. 507: storage is full.",
    }.items()
}


def error_response(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    printable = detail.encode(errors="backslashreplace").decode()
    body = _ProblemDetails(title=HTTPStatus(status).phrase, status=status, detail=printable)
    extra = {"Retry-After": "2"} if status in (429, 503) else {}
    return Response(body.model_dump_json(), status, {**extra, **(headers or {})}, MEDIA_TYPE)


async def _refused(_: Request, error: Exception) -> Response:
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
    return error_response(status, str(error))


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    errors = error.errors()
    if errors[0]["loc"][0] == "body" and "json" not in request.headers.get("content-type", ""):
        return error_response(
            422, "send a JSON body with `Content-Type: application/json` (curl --json)"
        )
    if errors[0]["type"] == "json_invalid":
        return error_response(
            422, f"bad JSON at character {errors[0]['loc'][-1]}: {errors[0]['ctx']['error']}"
        )
    return error_response(422, explain({**each, "loc": each["loc"][1:]} for each in errors))


async def _http(request: Request, error: HTTPException) -> Response:
    if error.detail == HTTPStatus(error.status_code).phrase and error.status_code in (404, 405):
        detail = f"there is no route {request.method} {request.url.path:.200}; see /docs"
        return error_response(error.status_code, detail, error.headers)
    return error_response(error.status_code, error.detail, error.headers)


async def _outage(_: Request, error: Exception) -> Response:
    if isinstance(error, redis.OutOfMemoryError):
        return error_response(507, "storage is full: Redis is at its memory limit")
    return error_response(
        503, "Redis cannot be used just now; accepted jobs are safe, so try again"
    )


async def _abandoned(_: Request, error: Exception) -> Response:
    return error_response(400, "the upload was interrupted")


def install(app: FastAPI) -> None:
    app.exception_handler(PlantedError)(_refused)
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(HTTPException)(_http)
    app.exception_handler(redis.RedisError)(_outage)
    app.exception_handler(ClientDisconnect)(_abandoned)
