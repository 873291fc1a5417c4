"""One Celery worker, serving one lane, with the reaper on its timer."""

import contextlib
import logging
import mmap
import os
import socket
import time
import warnings
from typing import Any

import redis
from celery import Task, bootsteps, signals

from planted_worker.logs import log
from planted_worker.settings import Settings
from planted_worker.store.database import key
from planted_worker.store.handle import Store
from planted_worker.store.lanes import Lane, queue_name
from planted_worker.tasks.heartbeat import Heartbeat
from planted_worker.tasks.queue import TASK, Queue
from planted_worker.tasks.work import CRASH_STRIKES, SILENCE_STRIKES, Worker

_PAUSE_SECONDS = 3  # after an outage, in which the living renew their leases


class _Reaper:
    def __init__(self, store: Store, lane: Lane) -> None:
        self._store = store
        self._lane = lane
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._reaps_from = 0.0

    def pause(self) -> None:
        self._reaps_from = time.monotonic() + _PAUSE_SECONDS

    def tick(self) -> None:
        database = self._store.database
        try:
            database.run("check_in", lane=self._lane, name=self._name)
            if time.monotonic() >= self._reaps_from:
                for hint in database.run("reap", strikes=SILENCE_STRIKES):
                    self._store.send(hint)
        except redis.RedisError:
            self.pause()

    def check_out(self) -> None:
        with contextlib.suppress(redis.RedisError):
            self._store.database.redis.zrem(key("workers", self._lane), self._name)


def run_pool(settings: Settings, lane: Lane, processes: int) -> None:
    """Serve until SIGTERM. Load the solvers first, so that every forked process starts warm."""
    queue = Queue(settings.require_redis_url())
    store = Store.open(settings, queue.send)
    app = queue.app
    reaper = _Reaper(store, lane)
    draining = mmap.mmap(-1, 1)  # shared with the pool's processes
    worker = Worker(store, Heartbeat(store.database, lambda: bool(draining[0])))

    @app.task(name=TASK, bind=True)
    def work(task: "Task[Any, None]", job_id: str, generation: str) -> None:
        if not draining[0]:
            worker.work(str(task.request.id), job_id, generation)

    class Reaping(bootsteps.StartStopStep):
        requires = ("celery.worker.consumer.tasks:Tasks",)
        timer: Any = None

        def start(self, consumer: Any) -> None:
            reaper.pause()
            reaper.tick()
            self.timer = consumer.timer.call_repeatedly(1, reaper.tick)

        def stop(self, _: Any) -> None:
            if self.timer:
                self.timer.cancel()

        shutdown = stop

    def on_shutdown(**_: object) -> None:
        draining[0] = 1

    def on_lost_process(task_id: str, exception: BaseException, **others: object) -> None:
        cause, _, _ = str(exception).partition(" Job:")
        cause = cause.replace("Worker exited prematurely", "its process ended")
        if "SIGKILL" in cause:
            cause += " (most often out of memory)"
        log("pool process lost", logging.WARNING, cause=cause)
        strikes = 0 if draining[0] else CRASH_STRIKES
        with contextlib.suppress(redis.RedisError):  # the lease will expire instead
            store.send(store.database.run("reclaim", token=task_id, strikes=strikes, cause=cause))

    signals.setup_logging.connect(lambda **_: None, weak=False)  # ours is already in place
    signals.worker_shutting_down.connect(on_shutdown)
    signals.task_failure.connect(on_lost_process)
    app.steps["consumer"].add(Reaping)
    # Celery's caution about root concerns pickle, which is never accepted.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    try:
        app.Worker(
            hostname=f"{lane}-{os.getpid()}@{socket.gethostname()}",
            queues=[queue_name(lane)],
            concurrency=processes,
            pool_cls="prefork",
            quiet=True,
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
        ).start()
    finally:
        reaper.check_out()
