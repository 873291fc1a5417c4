"""Several searches taking turns, on one thread or more."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from planted.core.run import Run
from planted.core.stopping import Search


@dataclass(frozen=True)
class ThreadSlot:
    """One thread's place among `count`, for searches that divide their work."""

    index: int
    count: int
    rng: np.random.Generator


def take_turns(
    run: Run,
    searches_of: Callable[[ThreadSlot], Sequence[tuple[float, Search]]],
    is_over: Callable[[], bool],
) -> None:
    """Give each thread its own list of (share, search), and run them until `is_over`.

    The next slice always goes to the search that has used the least of its share.
    """

    def work(thread: ThreadSlot) -> None:
        searches = list(searches_of(thread))
        spent = [0.0] * len(searches)
        while searches and not is_over() and not run.expired():
            turn = spent.index(min(spent))
            share, search = searches[turn]
            if (cost := next(search, None)) is None:
                del searches[turn], spent[turn]
            else:
                spent[turn] += cost / share

    if run.threads == 1:
        work(ThreadSlot(0, 1, run.rng))
        return
    generators = run.rng.spawn(run.threads)
    threads = [ThreadSlot(index, run.threads, rng) for index, rng in enumerate(generators)]
    with ThreadPoolExecutor(run.threads) as pool:
        list(pool.map(work, threads))
