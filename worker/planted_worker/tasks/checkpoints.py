"""Storing a running solve's best answer, so that neither a cancel nor a crash loses it."""

import json
import threading
import time

from planted.anytime import LEAST_RESUMED_SECONDS, Solve
from planted_worker.store.database import Database

_FIRST_SECONDS = 0.5  # so that a quick solve stores nothing but its result
_PERIOD_SECONDS = 2
_MOST_SHARE = 0.01  # of the time, for an answer so large that storing it takes long


class Checkpoints:
    def __init__(self, database: Database, token: str, solve: Solve) -> None:
        self._database = database
        self._token = token
        self._solve = solve
        self._stored_best: float | None = None
        self._due = time.monotonic() + _FIRST_SECONDS
        self._lock = threading.Lock()

    def store_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.store()

    def store(self) -> None:
        with self._lock:
            began = time.monotonic()
            if (checkpoint := self._solve.checkpoint()) is None:
                return
            _, best = checkpoint.trace[-1]
            self._database.run(
                "checkpoint",
                *([checkpoint.pack()] if best != self._stored_best else []),
                token=self._token,
                best=json.dumps(best),
                seconds=checkpoint.seconds,
                is_resumable=checkpoint.seconds >= LEAST_RESUMED_SECONDS,
            )
            self._stored_best = best
            self._due = began + max(_PERIOD_SECONDS, (time.monotonic() - began) / _MOST_SHARE)
