"""Requests to a service, tried again through an outage."""

import os
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import httpx

from planted.core.errors import ServiceError
from planted.core.spec import Spec

Reply = TypeVar("Reply", bound=Spec)

_REPLY_SECONDS = 600  # in which a service reads the largest upload
_CONNECT_SECONDS = 5
_PASSING_STATUSES = (429, 502, 503, 504)  # of a service that is busy or restarting
_FIRST_PAUSE_SECONDS = 0.2  # between tries; it doubles
_LONGEST_PAUSE_SECONDS = 2
_FIRST_CONTACT_SECONDS = 2  # a service that has never answered is more likely mistyped


def parsed(kind: type[Reply], response: httpx.Response) -> Reply:
    """A newer service may add fields."""
    return kind.model_validate_json(response.content, extra="ignore")


class Connection:
    def __init__(
        self,
        url: str,
        api_key: str | None,
        patience_seconds: float,
        transport: httpx.BaseTransport | None,
    ) -> None:
        key = api_key or os.environ.get("PLANTED_API_KEY")
        self._open: Callable[[], httpx.Client] = lambda: httpx.Client(
            base_url=url if "://" in url else f"http://{url}",
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(_REPLY_SECONDS, connect=_CONNECT_SECONDS),
            transport=transport,
        )
        try:
            self._http = self._open()
        except httpx.InvalidURL as error:
            raise ServiceError(f"{url} is not a URL: {error}") from None
        self._patience = patience_seconds
        self._has_answered = False

    def close(self) -> None:
        """A later call opens it again, since a result may fetch its trials at any time."""
        self._http.close()

    def call(
        self,
        method: str,
        path: str,
        *,
        params: Mapping[str, Any] | None = None,
        json: object = None,
        content: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        repeatable: bool = True,
    ) -> httpx.Response:
        if self._http.is_closed:
            self._http = self._open()
        query = {name: value for name, value in (params or {}).items() if value is not None}
        began = time.monotonic()
        pause = _FIRST_PAUSE_SECONDS
        while True:
            try:
                reply = self._http.request(
                    method, f"/v1{path}", params=query, json=json, content=content, headers=headers
                )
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
                may_retry = repeatable and reply.status_code in _PASSING_STATUSES
            patience = self._patience
            if not self._has_answered:
                patience = min(patience, _FIRST_CONTACT_SECONDS)
            if not may_retry or time.monotonic() - began > patience:
                raise failure
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
