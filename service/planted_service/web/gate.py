"""What every request passes through: its id, access, the limit on its body, and its log line."""

import logging
import secrets
import time

from fastapi import Request
from prometheus_client import Histogram
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from planted.core import limits
from planted_service.web import access
from planted_service.web.errors import error_response
from planted_worker.logs import log
from planted_worker.settings import Settings

_JSON_BYTES = 2**20
_QUIET = ("/healthz", "/readyz", "/metrics", "/static")
_REQUEST_SECONDS = Histogram("planted_request_seconds", "Time to answer a request.", ["status"])


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings
        self._api_key = settings.api_key.get_secret_value() if settings.api_key else None

    def _body_limit(self, path: str) -> int:
        if path == "/v1/instances":
            return self._settings.max_upload_bytes
        return (
            limits.ANSWER_BYTES
            if path.endswith(("/score", "/answer", "/answers", "/jobs/solve"))
            else _JSON_BYTES
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        began = time.perf_counter()
        request_id = secrets.token_hex(8)
        limit = self._body_limit(scope["path"])
        received = 0
        status = 0
        too_long = f"the body is longer than this route's limit of {limit:,} bytes"

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_long)
            return message

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                headers.update({"X-Request-Id": request_id, "X-Content-Type-Options": "nosniff"})
            await send(message)

        refusal = access.refusal(request, self._api_key)
        if refusal is None and int(request.headers.get("content-length", 0)) > limit:
            refusal = error_response(413, too_long)
        try:
            await (refusal or self._app)(scope, counted, stamped)
        except Exception:
            log("request raised", logging.ERROR, traceback=True, request_id=request_id)
            if not status:
                detail = f"an error on our side; the log has it under request {request_id}"
                await error_response(500, detail)(scope, receive, stamped)
        seconds = time.perf_counter() - began
        _REQUEST_SECONDS.labels(status).observe(seconds)
        if not scope["path"].startswith(_QUIET):
            job_id = scope.get("job_id") or scope.get("path_params", {}).get("job_id")
            log(
                "request",
                request_id=request_id,
                method=scope["method"],
                path=scope["path"][:200],
                status=status,
                seconds=round(seconds, 4),
                **({"job_id": job_id[:24]} if job_id else {}),
            )
