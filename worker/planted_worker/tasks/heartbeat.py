"""The thread in each pool process that keeps its lease alive, and stops its work when it must."""

import contextlib
import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import redis

from planted.solving import Interrupt
from planted_worker.logs import log
from planted_worker.store.database import Database

_PERIOD = 0.25  # seconds, which is how soon a cancel is heard
_GRACE = 1.25  # seconds for which a stop may go unheeded


@dataclass
class Watch:
    token: str
    job_id: str
    deadline: float = float("inf")  # by which even a solver that overruns must have returned
    interrupt: Interrupt = field(default_factory=Interrupt)
    stopped_at: float | None = None
    on_beat: Callable[[], None] = lambda: None


class Heartbeat:
    def __init__(self, database: Database, is_draining: Callable[[], bool]) -> None:
        self._database = database
        self._is_draining = is_draining
        self._watch: Watch | None = None
        self._thread: threading.Thread | None = None

    @contextlib.contextmanager
    def watching(self, token: str, job_id: str) -> Iterator[Watch]:
        if self._thread is None:  # started here, after the fork
            self._thread = threading.Thread(target=self._beat, daemon=True)
            self._thread.start()
        self._watch = Watch(token, job_id)
        try:
            yield self._watch
        finally:
            self._watch = None

    def _beat(self) -> None:
        while True:
            time.sleep(_PERIOD)
            if (watch := self._watch) is None:
                continue
            if watch.stopped_at is None and (self._is_draining() or not self._renew(watch)):
                watch.stopped_at = time.monotonic()
                watch.interrupt.set()
            if watch.stopped_at is None:
                with contextlib.suppress(redis.RedisError, MemoryError):  # a later beat may do
                    watch.on_beat()
            limit = watch.deadline if watch.stopped_at is None else watch.stopped_at + _GRACE
            if time.monotonic() > limit and watch is self._watch:
                # Nothing else can stop compiled code. The pool replaces this process, and its
                # parent takes back the lease.
                log("work did not stop, so its process exits", logging.WARNING, job_id=watch.job_id)
                os._exit(1)

    def _renew(self, watch: Watch) -> bool:
        seconds = self._database.settings.lease_seconds
        try:
            return bool(self._database.run("renew", token=watch.token, lease_seconds=seconds))
        except redis.RedisError:  # work on through an outage: the commit will tell if it counts
            return True
