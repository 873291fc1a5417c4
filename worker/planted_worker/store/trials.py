"""How a sweep's plan and trials are kept in Redis."""

import itertools
import json
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from planted.core import limits
from planted.kernels.arrays import Doubles
from planted.specs.results import InstanceInfo
from planted.specs.sweeps import SweepRequest, ThresholdRequest
from planted.sweeps import pairing, tally
from planted.sweeps.plan import Plan
from planted.sweeps.totals import Mishap, Totals, bests_of
from planted_worker.store.database import Arguments, key
from planted_worker.store.refusals import NotFound

PLAN_FIELDS = ("kind", "request", "metrics", "files")

_FILES = TypeAdapter(list[InstanceInfo])
# In one reply, so that it does not stall Redis: workers' batches, or external solvers' single rows.
_BATCHES_PER_READ = 16
_ROWS_PER_READ = 1000


def plan_of(kind: bytes, request: bytes, metrics: bytes, files: bytes | None = None) -> Plan:
    """From a job's `PLAN_FIELDS`."""
    spec = SweepRequest if kind == b"sweep" else ThresholdRequest
    described = _FILES.validate_json(files) if files else []
    return Plan(spec.model_validate_json(request), json.loads(metrics), described)


def plan_record(plan: Plan) -> dict[str, str]:
    """What a job stores of its plan, besides the request."""
    record = {"metrics": json.dumps(plan.metrics)}
    if plan.files:
        record["files"] = _FILES.dump_json(list(plan.files.values())).decode()
        record["instance"] = " ".join(plan.files)
    if externals := plan.request.externals.values():
        record["externals"] = " ".join(map(str, externals))
    if _is_paired_late(plan):
        record["paired"] = " ".join(map(str, range(plan.rivals)))
    return record


def _is_paired_late(plan: Plan) -> bool:
    """Whether solvers that are to be compared report apart."""
    return bool(plan.request.externals) and plan.rivals > 1


def commit_arguments(plan: Plan, rows: Doubles, solvers: Sequence[int]) -> Arguments:
    """What Lua's `add_trials` takes for these solvers' rows."""
    paired = solvers if _is_paired_late(plan) else ()
    binary: list[bytes | str] = [zlib.compress(rows.astype("<f8").tobytes(), 1)]
    binary += [pairing.outcomes_of(plan, rows, solver) for solver in paired]
    for cell, total in tally.count(rows, 1 if paired else plan.rivals, plan.metrics).items():
        binary += [json.dumps(cell), total.astype("<f8").tobytes()]
    bests = {json.dumps(cell): repr(worth) for cell, worth in bests_of(plan, rows).items()}
    return binary, {"paired": paired, "bests": bests}


def ask_for_totals(batch: Any, job_id: str) -> None:
    """Add to a pipeline the commands whose replies `read_totals` takes."""
    batch.hgetall(key("job", job_id, "tallies"))
    batch.zrange(key("job", job_id, "bests"), 0, -1, withscores=True)
    batch.zrange(key("job", job_id, "mishaps"), 0, -1)
    batch.mget(key("job", job_id, "outcomes", str(solver)) for solver in range(limits.SOLVERS))


def read_totals(plan: Plan, replies: Sequence[Any]) -> Totals:
    stored, bests, mishaps, outcomes = replies
    tallies = read_tallies(stored)
    if _is_paired_late(plan):
        outcomes = [each or b"" for each in outcomes[: plan.rivals]]
        tallies = pairing.with_wins(plan, tallies, outcomes)
    return Totals(
        tallies,
        {tuple(json.loads(cell)): worth for cell, worth in bests},
        [Mishap(*json.loads(mishap)) for mishap in mishaps],
    )


def read_tallies(stored: dict[bytes, bytes]) -> tally.Tallies:
    return {tuple(json.loads(name)): np.frombuffer(total, "<f8") for name, total in stored.items()}


def read_rows(redis: Any, job_id: str, plan: Plan) -> Iterator[Doubles]:
    """In the order of the plan, whoever ran them: our solvers', and then each external one's."""
    rows = key("job", job_id, "rows")
    places = sorted(
        (name.count(b":"), *map(int, name.split(b":")), name) for name in redis.hkeys(rows)
    )
    for is_external, group in itertools.groupby(places, lambda place: place[0]):
        names = [place[-1] for place in group]
        step = _ROWS_PER_READ if is_external else _BATCHES_PER_READ
        for start in range(0, len(names), step):
            packed = redis.hmget(rows, names[start : start + step])
            if None in packed:
                raise NotFound(f"job {job_id} was deleted")
            pieces = map(zlib.decompress, packed)
            for piece in [b"".join(pieces)] if is_external else pieces:
                yield np.frombuffer(piece, "<f8").reshape(-1, tally.row_width(plan.metrics))
