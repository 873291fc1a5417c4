"""Several searches taking turns, on one thread or more."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from planted.solvers.contract import Run

# A search does a short slice of work and yields its cost in nominal seconds, counted from the
# operations done. Sharing by that count, not by the clock, keeps a solve reproducible.
Search = Generator[float, None, None]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Seat:
    """One thread's place among `count`, for searches that divide their work."""

    index: int
    count: int
    rng: np.random.Generator


def recharged(
    search: Generator[float, None, Result], charge: Callable[[float], float]
) -> Generator[float, None, Result]:
    """The same search, with each slice's cost passed through `charge`."""
    while True:
        try:
            cost = next(search)
        except StopIteration as end:
            result: Result = end.value
            return result
        yield charge(cost)


def race(
    run: Run,
    team: Callable[[Seat], Sequence[tuple[float, Search]]],
    is_over: Callable[[], bool],
) -> None:
    """Give each thread its own team of (share, search), and run them until `is_over`."""

    def play(seat: Seat) -> None:
        players = list(team(seat))
        spent = [0.0] * len(players)
        while players and not is_over() and not run.expired():
            turn = spent.index(min(spent))
            share, search = players[turn]
            if (cost := next(search, None)) is None:
                del players[turn], spent[turn]
            else:
                spent[turn] += cost / share

    if run.threads == 1:
        play(Seat(0, 1, run.rng))
        return
    seats = [Seat(i, run.threads, rng) for i, rng in enumerate(run.rng.spawn(run.threads))]
    with ThreadPoolExecutor(run.threads) as pool:
        list(pool.map(play, seats))
