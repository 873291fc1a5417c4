"""A copy of this process that answers calls, and can be ended with all that it has started.

It is forked, so it has the loaded kernels, and any function that a notebook has defined.
"""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Generic, NoReturn, TypeVar

import psutil
from threadpoolctl import threadpool_limits

from planted.core.errors import InvalidInput, PlantedError

Question = TypeVar("Question")
Reply = TypeVar("Reply")

_ORPHAN_SECONDS = 0.2  # between a child's looks at whether its parent lives
_MOST_WORKERS = 1024
_FORKING = threading.Lock()  # so that no child holds on to the far end of a sibling's pipe


class ProcessDied(PlantedError):
    """It ended without a reply."""


def worker_count(asked: int | None, bytes_each: float = 1) -> int:
    """By default one for each core, or as many as fit in memory."""
    if asked is None:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        return max(1, min(cores, int(psutil.virtual_memory().available / bytes_each)))
    if not isinstance(asked, int) or not 1 <= asked <= _MOST_WORKERS:
        raise InvalidInput(f"workers: give a count from 1 to {_MOST_WORKERS} (got {asked!r:.60})")
    return asked


def single_threaded() -> contextlib.AbstractContextManager[object]:
    """Fork within this. Each child then uses one core, and avoids OpenMP's pool of threads, which
    does not survive a fork."""
    limited: contextlib.AbstractContextManager[object] = threadpool_limits(1)
    return limited


def describe_exit(code: int) -> str:
    """`code` is negative for a signal, as in `subprocess`."""
    if code >= 0:
        return f"exit code {code}"
    return f"signal {-code} ({signal.strsignal(-code)})"


class Forked(Generic[Question, Reply]):
    def __init__(self, answer: Callable[[Question], Reply]) -> None:
        parent = os.getpid()
        with _FORKING:
            self.connection, far_end = multiprocessing.Pipe()
            _flush()  # or the child would print it again
            self._pid = os.fork()
            if self._pid:
                far_end.close()
        if not self._pid:
            self.connection.close()
            _serve(answer, far_end, parent)
        self._exit_code: int | None = None

    def ask(self, question: Question) -> None:
        with contextlib.suppress(BrokenPipeError):  # `reply` will say how it died
            self.connection.send(question)

    def reply(self) -> Reply:
        """Wait for it. Raises what the child raised, or `ProcessDied`."""
        try:
            reply: Reply | Exception = self.connection.recv()
        except (EOFError, ConnectionResetError):
            raise ProcessDied(f"its process ended with {describe_exit(self.end())}") from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def end(self) -> int:
        """Kill it and its descendants. Returns its exit code."""
        if self._exit_code is None:
            _kill_family(self._pid)
            self._exit_code = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
            self.connection.close()
        return self._exit_code


def _flush() -> None:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()


def _serve(answer: Callable[[Question], Reply], pipe: Connection, parent: int) -> NoReturn:
    code = 1
    try:
        os.setsid()  # so that Ctrl-C reaches the parent alone, which then ends this
        threading.Thread(target=_follow_parent, args=[parent], daemon=True).start()
        while True:
            question = pipe.recv()
            reply: Reply | Exception
            try:
                reply = answer(question)
            except Exception as error:
                error.add_note("".join(traceback.format_tb(error.__traceback__)))
                reply = error
            _flush()
            pipe.send(reply)
    except (EOFError, ConnectionError):
        code = 0
    finally:
        os._exit(code)  # the parent's clean-up is not ours to run


def _follow_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_ORPHAN_SECONDS)
    _kill_family(os.getpid())


def _kill_family(pid: int) -> None:
    """By groups, which also hold the processes whose own parents have ended."""
    with contextlib.suppress(psutil.Error):
        for descendant in psutil.Process(pid).children(recursive=True):
            with contextlib.suppress(OSError):
                if (group := os.getpgid(descendant.pid)) != pid:
                    os.killpg(group, signal.SIGKILL)
    for kill in (os.killpg, os.kill):  # a child that is very young has no group yet
        with contextlib.suppress(OSError):
            kill(pid, signal.SIGKILL)
