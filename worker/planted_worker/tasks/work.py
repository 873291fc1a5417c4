"""The one task: claim some of a job's units, run them, and commit them."""

import contextlib
import functools
import logging
import time
import zlib
from dataclasses import dataclass
from typing import Any

from planted.core.errors import PlantedError
from planted.instance import Instance, draw
from planted.solving import solve_instance
from planted.specs.requests import SolveRequest
from planted.sweeps import tally
from planted.sweeps.plan import Plan, Stage
from planted.sweeps.runner import run_units
from planted_worker.logs import log
from planted_worker.store.database import OUTAGE
from planted_worker.store.handle import Store
from planted_worker.store.jobs import cell_name, plan_of
from planted_worker.tasks.heartbeat import Heartbeat, Watch

# A trial fails its job at this many strikes: three deaths of its own process, or ten workers that
# vanish under it, which is seldom its fault.
MOST_STRIKES = 30
CRASH_STRIKES = 10
SILENCE_STRIKES = 3

_HAND_BACK_SECONDS = 2  # twice what a lease is sized for; its other units then go to others
_RETRY_SECONDS = 0.25
_OVERRUN_SECONDS = 600  # beyond the time limits, for loading, drawing and scoring
_MOST_CELLS_PER_COMMIT = 1000  # Redis does nothing else while it adds them
_MOST_UNITS_PER_LEASE = 50_000  # so that its rows are a few megabytes at most
_MOST_CACHED_BYTES = 2**26
_BYTES_PER_ITEM = 100  # roughly, for a vertex or an edge of an instance that has been solved


@dataclass(frozen=True)
class Lease:
    token: str
    job_id: str
    units: range  # within the stage
    kind: str
    request: bytes
    metrics: bytes | None
    stage: bytes | None

    @property
    def plan(self) -> Plan:
        return _plan(self.kind, self.request, self.metrics)


_plan = functools.lru_cache(maxsize=4)(plan_of)
_stage = functools.lru_cache(maxsize=4)(Stage.model_validate_json)


class Worker:
    def __init__(self, store: Store, heartbeat: Heartbeat) -> None:
        self._store = store
        self._heartbeat = heartbeat
        self._cached: dict[str, Instance] = {}

    def work(self, token: str, job_id: str, generation: str) -> None:
        self._run_lease(token, job_id, generation)
        with contextlib.suppress(*OUTAGE):  # the reaper will ask again
            self._store.jobs.freeze_if_ended(job_id)

    def _run_lease(self, token: str, job_id: str, generation: str) -> None:
        database = self._store.database
        seconds = database.settings.lease_seconds
        try:
            claim = database.run(
                "claim", job=job_id, generation=generation, token=token, lease_seconds=seconds
            )
        except OUTAGE:
            return  # the job still waits, or its lease will expire; either way the reaper sees it
        if not claim:
            return
        first, last, strikes, hint, (kind, request, metrics, stage, stage_first, cause) = claim
        units = range(first - int(stage_first), last - int(stage_first))
        lease = Lease(token, job_id, units, kind.decode(), request, metrics, stage)
        with self._heartbeat.watching(token, job_id) as watch:
            self._store.send(hint)  # before computing, so that other workers join in
            try:
                if strikes >= MOST_STRIKES:
                    self._fail(
                        lease, watch, f"{self._describe(lease)} kept dying: {cause.decode()}"
                    )
                elif lease.kind == "solve":
                    self._solve(lease, watch)
                elif lease.units:
                    self._run_trials(lease, watch)
                else:
                    self._plan_stage(lease, watch)
            except OUTAGE:
                self._report(watch, "reclaim", strikes=0, cause="")
            except Exception as error:
                log("trial raised", logging.ERROR, traceback=True, job_id=job_id)
                self._fail(lease, watch, self._explain(lease, error))

    def _report(self, watch: Watch, script: str, *binary: bytes | str, **given: Any) -> None:
        """Close the lease. That is safe to repeat, so it is tried all through an outage."""
        watch.deadline = float("inf")
        while True:
            try:
                hint = self._store.database.run(script, *binary, token=watch.token, **given)
            except OUTAGE:
                time.sleep(_RETRY_SECONDS)
            else:
                return self._store.send(hint)

    def _fail(self, lease: Lease, watch: Watch, reason: str) -> None:
        log("job failed", logging.ERROR, job_id=lease.job_id, reason=reason)
        self._report(watch, "fail", reason=reason)

    def _describe(self, lease: Lease) -> str:
        if lease.kind == "solve" or not lease.units or lease.stage is None:
            return f"the {lease.kind}"
        model = lease.plan.model_of(_stage(lease.stage), lease.units[0])
        return f"the trial of {model.model_dump_json(exclude_none=True)}"

    def _explain(self, lease: Lease, error: Exception) -> str:
        cause = (
            str(error) if isinstance(error, PlantedError) else f"{type(error).__name__}: {error}"
        )
        cause = "out of memory" if isinstance(error, MemoryError) else cause
        return "; ".join([f"the {lease.kind} failed: {cause}", *getattr(error, "__notes__", [])])

    def _instance(self, instance_id: str) -> Instance:
        """The last one is kept if it is small, since users try several solvers on one instance."""
        if instance_id not in self._cached:
            self._cached.clear()
            instance = self._store.instances.load(instance_id, even_if_deleted=True)
            edge_bytes = min(instance.n**2 // 8, _BYTES_PER_ITEM * instance.m)
            if edge_bytes + _BYTES_PER_ITEM * instance.n > _MOST_CACHED_BYTES:
                return instance
            self._cached[instance_id] = instance
        return self._cached[instance_id]

    def _solve(self, lease: Lease, watch: Watch) -> None:
        request = SolveRequest.model_validate_json(lease.request)
        began = time.monotonic()
        watch.deadline = began + request.time_limit + _OVERRUN_SECONDS
        instance = draw(request.model) if request.model else self._instance(request.instance or "")
        result = solve_instance(instance, request, watch.interrupt)
        if watch.interrupt.is_set:
            return self._report(watch, "commit", units=0)
        packed = zlib.compress(result.model_dump_json().encode(), 1)
        seconds = time.monotonic() - began
        self._report(watch, "commit", packed, units=1, trials=1, seconds=seconds)
        log("solved", job_id=lease.job_id, seconds=round(seconds, 4), stopped=result.stopped)

    def _run_trials(self, lease: Lease, watch: Watch) -> None:
        plan = lease.plan
        began = time.monotonic()
        watch.deadline = began + plan.rivals * plan.request.time_limit + _OVERRUN_SECONDS
        rows = run_units(
            plan, _stage(lease.stage or b""), lease.units, _HAND_BACK_SECONDS, watch.interrupt
        )
        parts: list[bytes | str] = [zlib.compress(rows.astype("<f8").tobytes(), 1)]
        for cell, total in tally.count(rows, plan.rivals, plan.metrics).items():
            parts += [cell_name(cell), total.astype("<f8").tobytes()]
        units = len(rows) // plan.rivals
        seconds = time.monotonic() - began
        self._report(watch, "commit", *parts, units=units, trials=len(rows), seconds=seconds)

    def _plan_stage(self, lease: Lease, watch: Watch) -> None:
        plan = lease.plan
        if (stage := plan.next_stage(self._store.jobs.tallies(lease.job_id))) is None:
            return self._report(watch, "advance", units=0)
        is_wide = len(stage.slots) * plan.rivals > _MOST_CELLS_PER_COMMIT
        most = _MOST_CELLS_PER_COMMIT // plan.rivals if is_wide else _MOST_UNITS_PER_LEASE
        self._report(
            watch,
            "advance",
            stage.model_dump_json(),
            units=stage.units,
            is_last=stage.is_last,
            most_units=most,
        )
        log("stage planned", job_id=lease.job_id, trials=stage.units * plan.rivals)
