"""How the service stands, for readiness checks and metrics."""

from dataclasses import dataclass
from typing import get_args

from planted.specs.results import Kind, Status
from planted_worker.store.database import Database, key
from planted_worker.store.lanes import LANES, queue_name


@dataclass(frozen=True)
class Gauges:
    queued_messages: dict[str, int]
    jobs: dict[str, int]
    leases: int
    counters: dict[str, float]


def live_workers(database: Database) -> dict[str, int]:
    seconds, micros = database.redis.time()
    now = seconds + micros / 1e6
    return {lane: database.redis.zcount(key("workers", lane), now, "+inf") for lane in LANES}


def gauges(database: Database) -> Gauges:
    redis = database.redis
    return Gauges(
        queued_messages={lane: redis.llen(queue_name(lane)) for lane in LANES},
        jobs={
            status: sum(redis.zcard(key("jobs", status, kind)) for kind in get_args(Kind))
            for status in get_args(Status)
        },
        leases=redis.zcard(key("leases")),
        counters={name.decode(): float(v) for name, v in redis.hgetall(key("counters")).items()},
    )
