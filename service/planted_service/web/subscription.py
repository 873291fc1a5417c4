"""Waiting for jobs to end, on one subscription for the whole process."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Iterator

import redis.asyncio

from planted_worker.store.database import key

_RETRY_SECONDS = 0.25


class EndSubscription:
    def __init__(self, redis_url: str) -> None:
        self._url = redis_url
        self._waiters: dict[str, set[asyncio.Event]] = defaultdict(set)
        self.is_closing = False

    @contextlib.contextmanager
    def watch(self, job_id: str) -> Iterator[asyncio.Event]:
        """Enter this before reading the job, so that its end cannot fall between the two.

        The event only means "read again".
        """
        event = asyncio.Event()
        self._waiters[job_id].add(event)
        try:
            yield event
        finally:
            self._waiters[job_id].discard(event)
            if not self._waiters[job_id]:
                del self._waiters[job_id]

    def _wake(self, job_id: str | None) -> None:
        for watched in list(self._waiters) if job_id is None else [job_id]:
            for event in self._waiters.get(watched, ()):
                event.set()

    def close(self) -> None:
        """Let every waiter answer now, so that the server can stop."""
        self.is_closing = True
        self._wake(None)

    async def listen(self) -> None:
        while True:
            with contextlib.suppress(redis.RedisError, OSError):
                client = redis.asyncio.Redis.from_url(self._url, health_check_interval=5)
                async with client, client.pubsub() as channel:
                    await channel.subscribe(key("ended"))
                    while True:
                        if message := await channel.get_message(timeout=2):
                            # Any job may have ended while there was no subscription.
                            is_news = message["type"] == "message"
                            self._wake(message["data"].decode() if is_news else None)
            await asyncio.sleep(_RETRY_SECONDS)


async def wait_for_event(event: asyncio.Event, seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    event.clear()
