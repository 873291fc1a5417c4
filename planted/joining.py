"""Running the user's own solvers on a service's job: claim, fetch, solve and answer."""

import base64
import contextlib
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from planted.connection import Connection, parsed
from planted.core import limits
from planted.core.errors import ServiceError
from planted.core.forked import single_threaded, worker_count
from planted.external import output
from planted.external.choices import Externals
from planted.external.runner import FirstTrials, Runner
from planted.specs.claims import PACKED, SPARE_SECONDS, Answers, Claim, ClaimAnswer, Claims, Receipt
from planted.specs.results import ENDED

if TYPE_CHECKING:
    from planted.instance import TrialInstance

_BATCH_SECONDS = 0.2  # of work that is claimed at once, so that machines finish together
_MOST_HELD_SECONDS = 60  # of time limits at once, for which a lost machine holds the job up
_FIRST_PAUSE_SECONDS = 0.005  # while no claim is free; it doubles
_LONGEST_PAUSE_SECONDS = 0.5
_CLOSED = 409


class _Probation:
    """Holds back a solver's errors until it has once worked on this machine, so that a broken
    command leaves no misses in a job that others are running."""

    def __init__(self, name: str) -> None:
        self._first_trials = FirstTrials(name)
        self._held: dict[str, ClaimAnswer] = {}
        self._lock = threading.Lock()

    def record(self, errors: dict[str, ClaimAnswer], *, has_worked: bool) -> dict[str, ClaimAnswer]:
        """Returns the errors that may now be sent, by their claims."""
        with self._lock:
            self._held |= errors
            self._first_trials.has_worked |= has_worked
            for answer in errors.values():
                self._first_trials.record_error(answer.error or "")
        return self.take_held() if self._first_trials.has_worked else {}

    def take_held(self, *, unless_broken: bool = True) -> dict[str, ClaimAnswer]:
        with self._lock:
            if unless_broken and self._first_trials.is_broken:
                return {}
            held, self._held = self._held, {}
        return held


class Joining:
    """Each worker is a thread that talks to the service, with a process for each solver."""

    def __init__(self, connection: Connection, job_id: str, externals: Externals) -> None:
        self._call = connection.call
        self._job_id = job_id
        self._externals = externals
        self._probations = {name: _Probation(name) for name in externals}
        self._stop = threading.Event()

    @contextlib.contextmanager
    def running(self, workers: int | None) -> Iterator[list["Future[None]"]]:
        """A worker's future is done when the job has ended, or with the error that stopped it."""
        count = worker_count(workers)
        if any(solver.format is None for solver in self._externals.values()):
            _load_for_functions()
        with (
            single_threaded(),
            tempfile.TemporaryDirectory(prefix="planted-") as folder,
            ThreadPoolExecutor(count) as threads,
        ):
            try:
                yield [threads.submit(self._work, Path(folder), workers != 1) for _ in range(count)]
            finally:
                self._stop.set()
                threads.shutdown()
                for probation in self._probations.values():
                    self._release(list(probation.take_held(unless_broken=False)))

    def _work(self, folder: Path, is_isolated: bool) -> None:
        runners = [
            Runner(solver, folder, is_isolated=is_isolated) for solver in self._externals.values()
        ]
        counts = dict.fromkeys(runners, 1)
        pause = _FIRST_PAUSE_SECONDS
        try:
            while not self._stop.is_set():
                is_idle = True
                for runner in runners:
                    request = {"solver": runner.solver.name, "count": counts[runner]}
                    request["format"] = runner.solver.format or PACKED
                    reply = self._call("POST", f"/jobs/{self._job_id}/claims", json=request)
                    taken = parsed(Claims, reply)
                    if taken.status in ENDED:
                        return
                    if taken.claims:
                        counts[runner] = self._run_claims(runner, taken.claims)
                        is_idle = False
                    else:  # the job may be waiting for just these
                        self._send(self._probations[runner.solver.name].take_held())
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS) if is_idle else _FIRST_PAUSE_SECONDS
                self._stop.wait(pause if is_idle else 0)
        except BaseException:
            self._stop.set()
            raise
        finally:
            for runner in runners:
                runner.close()

    def _run_claims(self, runner: Runner, claims: list[Claim]) -> int:
        """Returns how many to claim next."""
        began = time.monotonic()
        time_limit = claims[0].time_limit
        unanswered = [claim.id for claim in claims]
        answers: dict[str, ClaimAnswer] = {}
        try:
            for place, claim in enumerate(claims):
                given = self._fetch(claim, runner.solver.format)
                if time.monotonic() - began > place * time_limit + SPARE_SECONDS / 2:
                    self._if_open("POST", f"/claims/{claim.id}/renew")
                if given is not None:
                    answer = runner.answer(
                        given, claim.model_copy(update={"file": None}), self._stop.is_set
                    )
                    if self._stop.is_set():
                        break
                    answers[claim.id] = answer
                if claim is claims[-1] or time.monotonic() - began > _BATCH_SECONDS:
                    self._report(runner.solver.name, answers, time_limit)
                    answers = {}
                    unanswered = [later.id for later in claims[place + 1 :]]
        finally:
            self._release(unanswered)
        fitting = len(claims) * _BATCH_SECONDS / (time.monotonic() - began)
        most = min(2 * len(claims), _MOST_HELD_SECONDS / time_limit, limits.CLAIMS_AT_ONCE)
        return max(1, int(min(fitting, most)))

    def _fetch(self, claim: Claim, format: str | None) -> "TrialInstance | list[bytes] | None":
        if claim.file is None:
            file = self._if_open("GET", f"/claims/{claim.id}/file", format=format or PACKED)
        else:
            file = claim.file.encode() if format else base64.b64decode(claim.file)
        if file is None:
            return None
        return [file] if format else _unpack(file, claim)

    def _report(self, name: str, answers: dict[str, ClaimAnswer], time_limit: float) -> None:
        """An answer that the service finds malformed becomes an error."""
        errors = {claim: each for claim, each in answers.items() if each.is_error(time_limit)}
        sound = {claim: each for claim, each in answers.items() if claim not in errors}
        for claim, reason in self._send(sound).items():
            errors[claim] = output.unreadable(reason, answers[claim].seconds)
        has_worked = any(each.error is None for claim, each in sound.items() if claim not in errors)
        self._send(self._probations[name].record(errors, has_worked=has_worked))

    def _send(self, answers: dict[str, ClaimAnswer]) -> dict[str, str]:
        """Returns why any were malformed."""
        if not answers:
            return {}
        reply = self._call("POST", "/claims/answers", json=Answers(answers=answers).model_dump())
        return parsed(Receipt, reply).malformed

    def _if_open(self, method: str, path: str, **query: str) -> bytes | None:
        """Nothing, if the claim has been answered, by another machine or by a try of our own."""
        try:
            return self._call(method, path, params=query).content
        except ServiceError as error:
            if error.status != _CLOSED:
                raise
            return None

    def _release(self, claim_ids: list[str]) -> None:
        """They would expire by themselves, so the first failure ends this."""
        with contextlib.suppress(ServiceError):
            for claim_id in claim_ids:
                self._if_open("DELETE", f"/claims/{claim_id}")


def _load_for_functions() -> None:
    """Before any fork, and outside any function's time: it may call any solver of ours."""
    from planted.solving import load_everything

    load_everything()


def _unpack(file: bytes, claim: Claim) -> "TrialInstance":
    from planted import archive
    from planted.instance import TrialInstance

    return TrialInstance.of(archive.unpack_data(claim.n, file), claim)
