"""The trials of external solvers: handed out as claims, and scored when they are answered.

A claim's id names its job, solver and unit. It stays open until its first answer, and once it has
expired it is handed out again under the same id.
"""

import base64
import functools
import json
import re
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from planted import archive
from planted.core.errors import InvalidInput
from planted.formats import write_instance
from planted.instance import Instance
from planted.specs.claims import (
    PACKED,
    SPARE_SECONDS,
    Answers,
    Claim,
    ClaimAnswer,
    ClaimRequest,
    Claims,
    Receipt,
)
from planted.sweeps.plan import Plan, Stage
from planted.sweeps.setups import Trial
from planted.sweeps.totals import KEPT_MISHAPS, Mishap
from planted.sweeps.trials import Trials
from planted_worker.store.database import Arguments, Database, key
from planted_worker.store.instances import Instances
from planted_worker.store.jobs import Jobs
from planted_worker.store.lanes import Send
from planted_worker.store.refusals import Conflict, NotFound
from planted_worker.store.trials import commit_arguments

_ID = re.compile(r"([0-9a-f]{24})-(0|[1-9][0-9]?)-(0|[1-9][0-9]{0,8})")
_CACHED_JOBS = 32
_RECALLED_CLAIMS = 1024
_TINY_BYTES = 2**16  # a dense graph of about 200 vertices


@dataclass
class OpenClaim:
    job: str
    solver: int
    unit: int
    plan: Plan
    trial: Trial
    drawn: Instance | None = None  # if it is tiny

    @property
    def is_tiny(self) -> bool:
        """Whether drawing and writing it takes about as long as handing that to a thread would."""
        return not self.plan.files and self.trial.setup.working_bytes <= _TINY_BYTES

    @property
    def id(self) -> str:
        return f"{self.job}-{self.solver}-{self.unit}"

    @property
    def place(self) -> dict[str, object]:
        """As scripts take it."""
        return {"job": self.job, "solver": self.solver, "unit": self.unit}


def _closed() -> Conflict:
    return Conflict("this claim is not open: it has been answered, or its job has ended")


class ClaimStore:
    def __init__(self, database: Database, send: Send, instances: Instances, jobs: Jobs) -> None:
        self._database = database
        self._send = send
        self._instances = instances
        self._plan = functools.lru_cache(_CACHED_JOBS)(jobs.plan)
        self._stage = functools.lru_cache(_CACHED_JOBS)(self._read_stage)
        self._handed_out: OrderedDict[str, OpenClaim] = OrderedDict()

    def take(self, job_id: str, request: ClaimRequest) -> Claims:
        plan = self._plan(job_id)
        externals = plan.request.externals
        if (solver := externals.get(request.solver)) is None:
            known = ", ".join(externals) or "none"
            raise InvalidInput(
                f"solver: {request.solver!r} is not one of this job's external solvers: {known}"
            )
        status, units, *lease = self._database.run(
            "take_claims",
            job=job_id,
            solver=solver,
            count=request.count,
            time_limit=plan.request.time_limit,
            spare_seconds=SPARE_SECONDS,
        )
        if status is None:
            raise NotFound(f"there is no job {job_id}")
        try:
            claims = [self._claim(job_id, solver, int(unit), int(lease[0])) for unit in units]
        except Conflict:  # late answers, or a cancel, have closed them just now
            claims = []
        for claim in claims:
            if claim.is_tiny:  # several times quicker in a row than one in each request
                claim.drawn = self._instance(claim)
            self._handed_out[claim.id] = claim
            if len(self._handed_out) > _RECALLED_CLAIMS:
                self._handed_out.popitem(last=False)
        described = [
            self._describe(each, lease[1], self._inline(each, request.format)) for each in claims
        ]
        return Claims(status=status.decode(), claims=described)

    def _describe(self, claim: OpenClaim, expires_at: bytes, file: str | None = None) -> Claim:
        trials = Trials(claim.plan, self._instances.load_for_job)
        target = trials.target(claim.trial, lambda: self._instance(claim))
        briefing = claim.trial.briefing(claim.plan.request.time_limit, target)
        return Claim(**dict(briefing), id=claim.id, expires_at=float(expires_at), file=file)

    def _inline(self, claim: OpenClaim, format: str | None) -> str | None:
        if format is None or not claim.is_tiny:
            return None
        try:
            file = b"".join(self.file(claim, format))
        except InvalidInput:  # fetching it will say why, and the claim can then be handed back
            return None
        return (base64.b64encode(file) if format == PACKED else file).decode()

    def recall(self, claim_id: str) -> OpenClaim | None:
        """One that this process has just handed out, without asking Redis. If it has closed since,
        its file is still right, and its answer is refused when it is committed."""
        return self._handed_out.get(claim_id)

    def open(self, claim_id: str) -> OpenClaim:
        if not (parts := _ID.fullmatch(claim_id)):
            raise NotFound(f"there is no claim {claim_id!r:.60}")
        job_id, solver, unit = parts.groups()
        with self._database.redis.pipeline() as batch:
            batch.zscore(key("job", job_id, "claims", solver), unit)
            expires_at, first = batch.hget(key("job", job_id), f"first:{solver}").execute()
        if first is None:
            raise NotFound(f"there is no claim {claim_id}")
        if expires_at is None:
            raise _closed()
        return self._claim(job_id, int(solver), int(unit), int(first))

    def _claim(self, job_id: str, solver: int, unit: int, first: int) -> OpenClaim:
        plan = self._plan(job_id)
        trial = plan.trial(self._stage(job_id, solver, first), unit - first)
        return OpenClaim(job_id, solver, unit, plan, trial)

    def _read_stage(self, job_id: str, solver: int, first: int) -> Stage:
        """The solver's part of the stage in which its units start at `first`."""
        stage, now_first = self._database.redis.hmget(
            key("job", job_id), "stage", f"first:{solver}"
        )
        if stage is None or int(now_first) != first:
            raise _closed()
        return Stage.model_validate_json(stage).part([solver])

    def file(self, claim: OpenClaim, format: str) -> Iterator[bytes]:
        """The bare data, numbered from 1."""
        instance = self._instance(claim)
        bare = Instance(instance.problem, instance.data)
        return (
            iter([bytes(archive.pack(bare))]) if format == PACKED else write_instance(bare, format)
        )

    def answer(self, claim: OpenClaim, answer: ClaimAnswer) -> None:
        """One that does not fit the instance raises `InvalidInput`, and leaves the claim open."""
        if self._commit({claim.id: self._scored(claim, answer)}):
            raise _closed()

    def answer_all(self, answers: Answers) -> Receipt:
        scored = {}
        malformed = {}
        closed = []
        for claim_id, answer in answers.answers.items():
            try:
                scored[claim_id] = self._scored(
                    self.recall(claim_id) or self.open(claim_id), answer
                )
            except InvalidInput as error:
                malformed[claim_id] = str(error)
            except (Conflict, NotFound):
                closed.append(claim_id)
        return Receipt(malformed=malformed, closed=closed + self._commit(scored))

    def _scored(self, claim: OpenClaim, answer: ClaimAnswer) -> Arguments:
        trial = claim.trial
        trials = Trials(claim.plan, self._instances.load_for_job)
        row, reason = trials.judge(trial, claim.solver, self._instance(claim), answer)
        binary, named = commit_arguments(claim.plan, np.array([row], float), [claim.solver])
        if reason is not None:
            mishap = Mishap(claim.unit, claim.solver, trial.point, trial.value, reason)
            named |= {"mishap": json.dumps(mishap), "kept_mishaps": KEPT_MISHAPS}
        return binary, named | claim.place

    def _commit(self, scored: dict[str, Arguments]) -> list[str]:
        """Returns the claims that were no longer open."""
        replies = self._database.run_each("answer_claim", list(scored.values()))
        for claim_id, reply in zip(scored, replies, strict=True):
            self._handed_out.pop(claim_id, None)
            self._send(reply and reply[0])
        return [claim_id for claim_id, reply in zip(scored, replies, strict=True) if not reply]

    def are_tiny(self, claim_ids: Iterable[str]) -> bool:
        """As far as is known without asking Redis."""
        return all(claim and claim.is_tiny for claim in map(self.recall, claim_ids))

    def _instance(self, claim: OpenClaim) -> Instance:
        return claim.drawn or Trials(claim.plan, self._instances.load_for_job).instance(claim.trial)

    def renew(self, claim: OpenClaim) -> Claim:
        return self._describe(
            claim, self._last(claim, claim.plan.request.time_limit + SPARE_SECONDS)
        )

    def release(self, claim: OpenClaim) -> None:
        self._last(claim, 0)

    def _last(self, claim: OpenClaim, seconds: float) -> bytes:
        if not (expires_at := self._database.run("renew_claim", **claim.place, seconds=seconds)):
            raise _closed()
        return bytes(expires_at)
