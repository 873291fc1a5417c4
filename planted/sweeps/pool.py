"""Sharing a stage's units among this machine's cores."""

import contextlib
from collections import deque
from collections.abc import Iterator
from multiprocessing.connection import wait

from planted.core.forked import Forked, ProcessDied
from planted.solving import Interrupt
from planted.sweeps.plan import Stage
from planted.sweeps.totals import Batch
from planted.sweeps.trials import Trials

_BATCH_SECONDS = 0.2  # the most that is lost to a crash, and the pace of a progress bar

Worker = Forked[tuple[Stage, range], Batch]


class Pool(contextlib.AbstractContextManager["Pool"]):
    def __init__(self, trials: Trials, size: int | None) -> None:
        """Without a size, trials run in this process."""
        self._trials = trials
        self._size = size
        self._idle: list[Worker] = []
        self._busy: dict[object, tuple[Worker, range]] = {}  # by their connections

    def __exit__(self, *_: object) -> None:
        for worker in [*self._idle, *(worker for worker, _ in self._busy.values())]:
            worker.end()

    def run(
        self, stage: Stage, ranges: list[range], interrupt: Interrupt
    ) -> Iterator[tuple[int, Batch]]:
        """Each batch with its first unit, as they finish."""
        waiting = deque(ranges)
        while (waiting or self._busy) and not interrupt.is_set:
            if self._size is None:
                units = waiting.popleft()
                finished = [(units, self._trials.run(stage, units, _BATCH_SECONDS, interrupt))]
            else:
                self._hand_out(stage, waiting, self._size)
                finished = self._collect()
            for units, batch in finished:
                if rest := units[batch.units :]:
                    waiting.appendleft(rest)
                if batch.units:
                    yield units.start, batch

    def _hand_out(self, stage: Stage, waiting: deque[range], size: int) -> None:
        """Shares shrink with what is left, so that the workers finish together."""
        while waiting and len(self._busy) < size:
            share = max(1, sum(map(len, waiting)) // (2 * size))
            units = waiting.popleft()
            if rest := units[share:]:
                waiting.appendleft(rest)
            worker = self._idle.pop() if self._idle else Forked(self._work)
            self._busy[worker.connection] = worker, units[:share]
            worker.ask((stage, units[:share]))

    def _work(self, question: tuple[Stage, range]) -> Batch:
        return self._trials.run(*question, _BATCH_SECONDS, Interrupt())

    def _collect(self) -> list[tuple[range, Batch]]:
        finished = []
        for ready in wait([worker.connection for worker, _ in self._busy.values()], _BATCH_SECONDS):
            worker, units = self._busy[ready]
            try:
                finished.append((units, worker.reply()))
            except ProcessDied as error:
                raise ProcessDied(
                    f"a trial failed: {error}; if memory ran out, use fewer `workers`"
                ) from None
            del self._busy[ready]
            self._idle.append(worker)
        return finished
