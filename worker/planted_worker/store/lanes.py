"""The two pools of workers, so that a small solve never waits behind a sweep."""

from collections.abc import Callable, Sequence
from typing import Literal

from planted_worker.store.database import key

Lane = Literal["quick", "bulk"]
LANES: tuple[Lane, ...] = ("quick", "bulk")
QUICK_SECONDS = 10  # solves with no longer a time limit go to the quick lane

# Publishes what a script returned: a job, its generation and its lane, or nothing.
Send = Callable[[Sequence[bytes] | None], None]


def queue_name(lane: str) -> str:
    return key("queue", lane)
