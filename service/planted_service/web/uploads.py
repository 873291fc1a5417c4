"""Receiving a file, and reading it for as long as its sender waits."""

import asyncio
import contextlib
import io
import math
import tempfile
from collections.abc import AsyncIterator
from typing import IO

from fastapi import Request
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect

from planted.core.errors import InvalidInput, PlantedError
from planted.formats import containers, read_instance
from planted.formats.contract import Oversight
from planted.specs import footprint
from planted.specs.requests import Upload
from planted.specs.results import InstanceInfo
from planted_service.web.context import Context
from planted_worker.store.database import Database
from planted_worker.store.jobs import require_memory

_SPOOLED_BYTES = 2**24  # of an upload, that may wait in memory


class _SenderLeft(PlantedError):
    """Nobody is there to learn the instance's id."""


class _UploadOversight(Oversight):
    def __init__(self, database: Database) -> None:
        self._database = database
        self._has_sender_left = False

    def admit(self, unpacked_bytes: int) -> None:
        require_memory(footprint.READING_FACTOR * unpacked_bytes, self._database)

    def proceed(self) -> None:
        if self._has_sender_left:
            raise _SenderLeft

    async def watch(self, request: Request) -> None:
        """Once the body is in, the only message that can come is that the sender has left."""
        while (await request.receive())["type"] != "http.disconnect":
            pass
        self._has_sender_left = True


@contextlib.asynccontextmanager
async def _received(request: Request) -> AsyncIterator[tuple[IO[bytes], str]]:
    """The file and its name. A large one waits for its turn on disk, not in memory."""
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        async with request.form(max_files=1) as form:
            if not isinstance(file := form.get("file"), UploadFile) or len(form) > 1:
                raise InvalidInput("file: send one part, named `file`; the rest goes in the query")
            yield file.file, file.filename or ""
        return
    with tempfile.SpooledTemporaryFile(_SPOOLED_BYTES) as body:
        async for piece in request.stream():
            body.write(piece)
        yield body, ""


async def store(request: Request, query: Upload, context: Context) -> InstanceInfo:
    oversight = _UploadOversight(context.store.database)
    async with _received(request) as (file, name):
        size = file.seek(0, io.SEEK_END)
        oversight.admit(size)
        file.seek(0)
        may_grow = containers.kind_of(file.read(containers.HEAD_BYTES)) or query.complement
        file.seek(0)
        settings = query.model_copy(update={"filename": query.filename or name})

        def read_and_add() -> InstanceInfo:
            oversight.proceed()
            instance = read_instance(file.read(), settings, oversight)
            return context.instances.add(instance, expires_in=query.expires_in)

        watching = asyncio.create_task(oversight.watch(request))
        try:
            needed = math.inf if may_grow else footprint.READING_FACTOR * size
            return await context.heavy(read_and_add, needed, is_upload=True)
        except _SenderLeft:
            raise ClientDisconnect from None
        finally:
            watching.cancel()
