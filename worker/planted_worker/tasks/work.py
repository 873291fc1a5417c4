"""The one task: claim some of a job's units, run them, and commit them."""

import contextlib
import functools
import json
import logging
import time
from dataclasses import dataclass
from typing import Any

from planted.anytime import Solve
from planted.core.errors import PlantedError
from planted.specs.requests import SolveRequest
from planted.sweeps.plan import Plan, Stage
from planted.sweeps.trials import Trials
from planted_worker.logs import log
from planted_worker.store.database import OUTAGE
from planted_worker.store.handle import Store
from planted_worker.store.jobs import pack_result
from planted_worker.store.trials import commit_arguments, plan_of
from planted_worker.tasks.checkpoints import Checkpoints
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


@dataclass(frozen=True)
class Lease:
    token: str
    job_id: str
    units: range  # within the stage
    kind: str
    request: bytes
    metrics: bytes | None
    files: bytes | None
    stage: bytes | None

    @property
    def plan(self) -> Plan:
        return _plan(self.kind.encode(), self.request, self.metrics, self.files)

    @property
    def our_stage(self) -> Stage:
        return _stage(self.stage, self.plan.ours)


_plan = functools.lru_cache(maxsize=4)(plan_of)


@functools.lru_cache(maxsize=4)
def _stage(stored: bytes, solvers: tuple[int, ...]) -> Stage:
    return Stage.model_validate_json(stored).part(solvers)


class Worker:
    def __init__(self, store: Store, heartbeat: Heartbeat) -> None:
        self._store = store
        self._heartbeat = heartbeat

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
        first, last, strikes, hint, (kind, *stored, stage_first, cause) = claim
        units = range(first - int(stage_first), last - int(stage_first))
        lease = Lease(token, job_id, units, kind.decode(), *stored)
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
        return lease.plan.trial(lease.our_stage, lease.units[0]).describe()

    def _explain(self, lease: Lease, error: Exception) -> str:
        cause = (
            str(error) if isinstance(error, PlantedError) else f"{type(error).__name__}: {error}"
        )
        cause = "out of memory" if isinstance(error, MemoryError) else cause
        return "; ".join([f"the {lease.kind} failed: {cause}", *getattr(error, "__notes__", [])])

    def _solve(self, lease: Lease, watch: Watch) -> None:
        request = SolveRequest.model_validate_json(lease.request)
        began = time.monotonic()
        watch.deadline = began + request.time_limit + _OVERRUN_SECONDS
        jobs = self._store.jobs
        solve = Solve(jobs.instance_of(request), request, jobs.checkpoint(lease.job_id))
        checkpoints = Checkpoints(self._store.database, watch.token, solve)
        watch.on_beat = checkpoints.store_if_due
        result = solve.run(watch.interrupt)
        if is_interrupted := result.stopped == "canceled":
            checkpoints.store()
        seconds = time.monotonic() - began
        self._report(
            watch,
            "commit",
            pack_result(result),
            units=0 if is_interrupted else 1,
            trials=1,
            seconds=seconds,
            best=result.trace and json.dumps(result.trace[-1][1]),
        )
        log("solved", job_id=lease.job_id, seconds=round(seconds, 4), stopped=result.stopped)

    def _run_trials(self, lease: Lease, watch: Watch) -> None:
        plan = lease.plan
        began = time.monotonic()
        watch.deadline = began + plan.rivals * plan.request.time_limit + _OVERRUN_SECONDS
        trials = Trials(plan, self._store.instances.load_for_job)
        batch = trials.run(lease.our_stage, lease.units, _HAND_BACK_SECONDS, watch.interrupt)
        binary, named = commit_arguments(plan, batch.rows, plan.ours)
        named |= {"units": batch.units, "trials": len(batch.rows)}
        self._report(watch, "commit", *binary, **named, seconds=time.monotonic() - began)

    def _plan_stage(self, lease: Lease, watch: Watch) -> None:
        plan = lease.plan
        if (stage := plan.next_stage(self._store.jobs.tallies(lease.job_id))) is None:
            return self._report(watch, "advance")
        is_wide = len(stage.slots) * plan.rivals > _MOST_CELLS_PER_COMMIT
        most = _MOST_CELLS_PER_COMMIT // plan.rivals if is_wide else _MOST_UNITS_PER_LEASE
        self._report(
            watch,
            "advance",
            stage.model_dump_json(),
            units=stage.part(plan.ours).units,
            claimed={each: stage.part([each]).units for each in plan.request.externals.values()},
            is_last=stage.is_last,
            most_units=most,
        )
        log("stage planned", job_id=lease.job_id, trials=stage.units * plan.rivals)
