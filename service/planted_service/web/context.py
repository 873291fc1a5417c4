"""What routes share."""

import math
from collections.abc import Callable
from typing import Annotated, TypeVar

import anyio
from fastapi import Depends, Path, Query, Request

from planted_service.web.subscription import EndSubscription
from planted_worker.store.handle import Store

Result = TypeVar("Result")

LIGHT_BYTES = 2**25  # work that needs less memory does not wait for its turn
_HEAVY_AT_ONCE = 2


class Context:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.jobs = store.jobs
        self.instances = store.instances
        self.subscription = EndSubscription(store.database.url)
        self._heavy = anyio.CapacityLimiter(_HEAVY_AT_ONCE)
        self._uploads = anyio.CapacityLimiter(_HEAVY_AT_ONCE)

    async def heavy(
        self, work: Callable[[], Result], size_bytes: float = math.inf, *, is_upload: bool = False
    ) -> Result:
        """Run off the event loop. What may need much memory runs two at a time, and apart from the
        threads that quick requests use. Uploads have their own turns, so they hold up no plot."""
        turns = self._uploads if is_upload else self._heavy
        limiter = turns if size_bytes > LIGHT_BYTES else None
        return await anyio.to_thread.run_sync(work, limiter=limiter)


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Shared = Annotated[Context, Depends(_context)]
Id = Annotated[str, Path(description="The `id` that its creation returned.")]
Cursor = Annotated[int | None, Query(ge=0, le=2**53, description="The last page's `next_cursor`.")]
PageSize = Annotated[int, Query(ge=1, le=1000)]
