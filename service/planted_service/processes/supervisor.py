"""Child processes that are restarted when they die, and never outlive their parent."""

import ctypes
import logging
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from typing import Self

from planted.core.errors import PlantedError
from planted_worker.logs import log

_PR_SET_PDEATHSIG = 1  # from Linux's prctl.h
_STOP_SECONDS = 10  # for a child to end by itself, before it is killed
_MOST_FALSE_STARTS = 8  # in a row
_POLL_SECONDS = 0.05
_RESTART_SECONDS = 0.2  # so that a broken child does not spin


@dataclass
class _Child:
    name: str
    run: Callable[[], None]
    last_signal: signal.Signals  # sent to it if the supervisor is killed
    process: BaseProcess | None = None
    false_starts: int = 0


def _run_child(child: _Child, parent: int) -> None:
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, child.last_signal)
    if os.getppid() == parent:
        child.run()


class Supervisor:
    """Children are forked, so they start with whatever the parent has loaded. Leaving the `with`
    block stops them, the first one last."""

    def __init__(self) -> None:
        self._children: list[_Child] = []

    def __enter__(self) -> Self:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, lambda *_: sys.exit(0))
        return self

    def start(
        self, name: str, run: Callable[[], None], last_signal: signal.Signals = signal.SIGKILL
    ) -> None:
        self._children.append(_Child(name, run, last_signal))
        self._fork(self._children[-1])

    def _fork(self, child: _Child) -> None:
        context = multiprocessing.get_context("fork")
        child.process = context.Process(
            target=_run_child, args=(child, os.getpid()), name=child.name
        )
        child.process.start()
        log("started", role=child.name, child_pid=child.process.pid)

    def poll(self) -> None:
        """Wait a moment, and restart whichever children have died."""
        time.sleep(_POLL_SECONDS)
        for child in self._children:
            if child.process is None or (code := child.process.exitcode) is None:
                continue
            # One that is killed may simply be started again; one that keeps giving up is broken.
            child.false_starts = child.false_starts + 1 if code > 0 else 0
            if child.false_starts == _MOST_FALSE_STARTS:
                raise PlantedError(f"{child.name} keeps exiting with status {code}; see its log")
            log("died", logging.WARNING, role=child.name, status=code)
            time.sleep(_RESTART_SECONDS)
            self._fork(child)

    def __exit__(self, *_: object) -> None:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        # Those that are owed a gentle end hold the data, and so go after the rest.
        for last_signal in (signal.SIGKILL, signal.SIGTERM):
            group = [
                c.process for c in self._children if c.process and c.last_signal == last_signal
            ]
            for process in group:
                process.terminate()
            deadline = time.monotonic() + _STOP_SECONDS
            for process in group:
                process.join(max(deadline - time.monotonic(), 0))
                process.kill()
                process.join()
