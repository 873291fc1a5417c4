"""Jobs, as their users see them: submitted, read, listed, canceled and deleted."""

import contextlib
import hashlib
import itertools
import json
import time
import zlib
from collections.abc import Iterator
from typing import Any, get_args

from planted.anytime import Checkpoint, Solve, start_of
from planted.core import limits
from planted.core.errors import InvalidInput, TooLarge
from planted.core.spec import parse
from planted.instance import Instance, draw
from planted.kernels.arrays import Doubles
from planted.specs import footprint
from planted.specs.requests import SolveRequest
from planted.specs.results import (
    ENDED,
    Job,
    JobPage,
    JobSummary,
    Kind,
    Progress,
    SolveResult,
    Status,
    SweepResult,
)
from planted.specs.sweeps import SweepRequest, ThresholdRequest
from planted.sweeps import tally
from planted.sweeps.plan import Plan
from planted.sweeps.report import report, without
from planted_worker.store import trials
from planted_worker.store.database import FORMAT, Database, checked, key, new_id
from planted_worker.store.instances import Instances
from planted_worker.store.lanes import QUICK_SECONDS, Send
from planted_worker.store.refusals import Conflict, NotFound, QueueFull

# The room that is set aside for a job's result: about twice what benchmarks/service.py measures.
_BYTES_PER_TRIAL = 60
_BYTES_PER_CLAIM = 400
_BYTES_PER_CELL = 2000
_BYTES_PER_SOLVE = 4000
_BYTES_PER_VARIABLE = 8
_SUMMARY = (
    "kind", "title", "status", "error", "created_at", "started_at", "ended_at", "expires_at",
    "trials", "inherited", "total", "best",
)  # fmt: skip


def require_memory(size: float, database: Database) -> None:
    if size > (limit := database.settings.max_job_bytes):
        raise TooLarge(
            f"this would need about {size / 1e9:.2g} GB of memory, and PLANTED_MAX_JOB_BYTES allows"
            f" {limit / 1e9:.2g} GB"
        )


class Jobs:
    def __init__(self, database: Database, send: Send, instances: Instances) -> None:
        self._database = database
        self._redis = database.redis
        self._send = send
        self._instances = instances

    def submit(
        self,
        request: SolveRequest | SweepRequest | ThresholdRequest,
        idempotency_key: str | None = None,
        parent: str | None = None,
    ) -> str:
        """Check and queue a request; return the job's id."""
        record: dict[str, Any] = {}
        if idempotency_key is not None:
            content = json.dumps([type(request).__name__, request.model_dump()], sort_keys=True)
            record = {"idempotency": _digest(idempotency_key), "fingerprint": _digest(content)}
            # A repeat must find its job even if the instance is gone or the store is full by now.
            if earlier := self._create(record, is_probe=True):
                return earlier
        request = request.seeded()
        record |= (
            self._solve(request) if isinstance(request, SolveRequest) else self._sweep(request)
        )
        self._database.require_room(record["reserved_bytes"])
        record |= {"format": FORMAT, "request": request.model_dump_json(exclude_none=True)}
        if lifetime := request.expires_in or self._database.settings.expires_in:
            record["expires_in"] = lifetime
        return self._create(record, parent=parent)

    def _create(self, record: dict[str, Any], **given: object) -> str:
        most = self._database.settings.max_open_jobs
        outcome, *rest = self._database.run(
            "submit", id=new_id(), record=record, max_open_jobs=most, **given
        )
        if outcome == b"reused":
            raise InvalidInput("Idempotency-Key: it was used for a different request")
        if outcome == b"crowded":
            raise QueueFull(f"{most:,} jobs are already queued or running; try again later")
        if outcome == b"gone":
            raise NotFound("what this job builds on has just been deleted")
        if outcome == b"created":
            self._send(rest[1])
        return str(rest[0].decode()) if rest else ""

    def _solve(self, request: SolveRequest) -> dict[str, Any]:
        record: dict[str, Any] = {"kind": "solve", "total": 1, "planned": 1, "is_last": 1}
        if request.model is not None:
            problem = request.model.problem
            n = request.model.n
            size = footprint.model_bytes(request.model, request.threads)
        else:
            info = self._instances.info(request.instance or "")
            problem = info.problem
            n = info.n
            arities = tuple(info.arities or ())
            request.check(problem, n, info.model.told if info.model else {}, arities)
            size = footprint.stored_bytes(info, request.threads)
            record["instance"] = info.id
        require_memory(size, self._database)
        if request.start:
            start_of(self.instance_of(request), request)
        answers = 1 + (request.solutions or 0) + bool(request.start)
        return record | {
            "title": f"{problem}, n = {n:,}: {request.solver}",
            "lane": "quick" if request.time_limit <= QUICK_SECONDS else "bulk",
            "reserved_bytes": _BYTES_PER_SOLVE
            + _BYTES_PER_VARIABLE * min(n * answers, n + limits.SOLUTION_VALUES),
        }

    def _sweep(self, request: SweepRequest | ThresholdRequest) -> dict[str, Any]:
        ids = request.instances if isinstance(request, SweepRequest) else []
        plan = Plan(request, files=[self._instances.info(each).in_brief() for each in ids])
        require_memory(max(setup.working_bytes for setup in plan.check()), self._database)
        if request.externals:
            limits.require_at_most(
                request.most_trials, limits.CLAIMED_TRIALS, "trials with external solvers"
            )
        claims = request.most_trials * len(request.externals) // len(plan.contenders)
        is_sweep = isinstance(request, SweepRequest)
        cells = len(plan.points) * len(plan.contenders)
        solvers = ", ".join(contender.title for contender in plan.contenders)
        room = _BYTES_PER_TRIAL * request.most_trials + _BYTES_PER_CLAIM * claims
        return trials.plan_record(plan) | {
            "kind": "sweep" if is_sweep else "threshold",
            "title": request.title or f"{plan.problem.name}: {solvers}",
            "lane": "bulk",
            "total": request.most_trials,
            "reserved_bytes": room + _BYTES_PER_CELL * cells,
        }

    def extend(self, job_id: str, more_trials: int, idempotency_key: str | None) -> str:
        """A new job that starts from a finished sweep's trials. An ended job never changes."""
        summary = self.summary(job_id)
        if (summary.kind, summary.status) != ("sweep", "succeeded"):
            raise Conflict("only a sweep that has succeeded can be extended")
        request = json.loads(self.request(job_id))
        if request.get("blind"):
            raise Conflict("a blind sweep cannot be extended, since its seed is known by now")
        longer = parse(SweepRequest, request | {"trials": request["trials"] + more_trials})
        return self.submit(longer, idempotency_key, parent=job_id)

    def summary(self, job_id: str) -> JobSummary:
        values = self._redis.hmget(key("job", checked(job_id, "job")), _SUMMARY)
        if values[0] is None:
            raise NotFound(f"there is no job {job_id}")
        return _summary(job_id, values)

    def request(self, job_id: str) -> bytes:
        if (request := self._redis.hget(key("job", checked(job_id, "job")), "request")) is None:
            raise NotFound(f"there is no job {job_id}")
        return bytes(request)

    def document(self, job_id: str) -> tuple[JobSummary, bytes]:
        """The whole job as JSON, read at one instant. A stored result passes through unparsed."""
        job = key("job", checked(job_id, "job"))
        with self._redis.pipeline() as batch:
            values, packed = batch.hmget(job, *_SUMMARY, "request").get(f"{job}:result").execute()
        if (request := values.pop()) is None:
            raise NotFound(f"there is no job {job_id}")
        summary = _summary(job_id, values)
        if packed or summary.kind == "solve":
            result = zlib.decompress(packed) if packed else b"null"
        else:
            summary, report = self._report(job_id)
            result = report.model_dump_json().encode()
            if summary.status in ENDED:  # so that no later release can change it
                self._database.run("freeze", zlib.compress(result), job=job_id)
            if report.seed is None:
                request = json.dumps(without(json.loads(request), "seed")).encode()
        head = summary.model_dump_json().encode().removesuffix(b"}")
        return summary, b'%s,"request":%s,"result":%s}' % (head, request, result)

    def _report(self, job_id: str) -> tuple[JobSummary, SweepResult]:
        plan = self.plan(job_id)
        with self._redis.pipeline() as batch:
            batch.hmget(key("job", job_id), _SUMMARY)
            trials.ask_for_totals(batch, job_id)
            values, *totals = batch.execute()
        if values[0] is None:
            raise NotFound(f"there is no job {job_id}")
        summary = _summary(job_id, values)
        hides_seed = plan.request.blind and summary.status not in ENDED
        return summary, report(plan, trials.read_totals(plan, totals), hides_seed=hides_seed)

    def freeze_if_ended(self, job_id: str) -> None:
        """The first reading of an ended sweep stores its result. Do that now, if nobody has."""
        if self._redis.zscore(key("unfrozen"), job_id) is not None:
            with contextlib.suppress(NotFound):
                self.document(job_id)

    def job(self, job_id: str) -> Job:
        return Job.model_validate_json(self.document(job_id)[1])

    def plan(self, job_id: str) -> Plan:
        fields = self._redis.hmget(key("job", checked(job_id, "job")), trials.PLAN_FIELDS)
        if fields[0] is None:
            raise NotFound(f"there is no job {job_id}")
        if fields[0] == b"solve":
            raise Conflict("a solve has no points or trials; only sweeps and threshold jobs do")
        return trials.plan_of(*fields)

    def tallies(self, job_id: str) -> tally.Tallies:
        return trials.read_tallies(self._redis.hgetall(key("job", job_id, "tallies")))

    def trial_rows(self, job_id: str, plan: Plan) -> Iterator[Doubles]:
        return trials.read_rows(self._redis, job_id, plan)

    def page(
        self,
        *,
        status: Status | None = None,
        kind: Kind | None = None,
        before: int | None = None,
        limit: int,
    ) -> JobPage:
        """Newest first."""
        groups = itertools.product(
            [status] if status else get_args(Status), [kind] if kind else get_args(Kind)
        )
        newest = "+inf" if before is None else f"({before}"
        with self._redis.pipeline() as batch:
            for group in groups:
                batch.zrevrangebyscore(key("jobs", *group), newest, "-inf", 0, limit + 1, True)
            found = sorted(itertools.chain(*batch.execute()), key=lambda pair: -pair[1])
            ids = [job_id.decode() for job_id, _ in found[:limit]]
            for job_id in ids:
                batch.hmget(key("job", job_id), _SUMMARY)
            records = zip(ids, batch.execute(), strict=True)
        return JobPage(
            jobs=[_summary(job_id, values) for job_id, values in records if values[0]],
            next_cursor=str(int(found[limit - 1][1])) if len(found) > limit else None,
        )

    def instance_of(self, request: SolveRequest) -> Instance:
        if request.model:
            return draw(request.model)
        return self._instances.load_for_job(request.instance or "")

    def checkpoint(self, job_id: str) -> Checkpoint | None:
        """Where an open solve has come to."""
        with self._redis.pipeline() as batch:
            batch.get(key("job", job_id, "checkpoint")).hget(key("job", job_id), "used_seconds")
            packed, seconds = batch.execute()
        return Checkpoint.unpack(packed, float(seconds)) if packed else None

    def ask_to_stop(self, job_id: str) -> bool:
        """Whether it is a running solve, whose worker will now cancel it with its best answer."""
        return bool(self._database.run("ask_to_stop", job=checked(job_id, "job")))

    def cancel(self, job_id: str) -> None:
        """At once. A solve's result is then its last checkpoint."""
        results = []
        if checkpoint := self.checkpoint(checked(job_id, "job")):
            request = SolveRequest.model_validate_json(self.request(job_id))
            with contextlib.suppress(NotFound):  # it has ended just now, and let go of its instance
                result = Solve(self.instance_of(request), request).as_canceled(checkpoint)
                results.append(pack_result(result))
        self._database.run("cancel", *results, job=job_id)

    def delete(self, job_id: str) -> None:
        if not self._database.run("delete_job", job=checked(job_id, "job")):
            raise NotFound(f"there is no job {job_id}")


def pack_result(result: SolveResult) -> bytes:
    return zlib.compress(result.model_dump_json().encode(), 1)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _summary(job_id: str, values: list[bytes | None]) -> JobSummary:
    fields: dict[str, Any] = {
        name: value and value.decode() for name, value in zip(_SUMMARY, values, strict=True)
    }
    done, inherited, total = (int(fields.pop(name)) for name in ("trials", "inherited", "total"))
    started = fields.pop("started_at")
    seconds_left = None
    if fields["status"] not in ENDED and done > inherited:
        pace = max(time.time() - float(started), 0) / (done - inherited)
        seconds_left = round(pace * (total - done), 1)
    best = json.loads(fields.pop("best") or "null")
    progress = Progress(done=done, total=total, seconds_left=seconds_left, best=best)
    return JobSummary(id=job_id, progress=progress, **fields)
