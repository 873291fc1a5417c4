"""A sweep or threshold search on this machine."""

import contextlib
import hashlib
import math
import tempfile
from collections.abc import Generator, Mapping
from pathlib import Path
from types import MappingProxyType

import numpy as np

from planted import archive
from planted.core.errors import InvalidInput
from planted.core.forked import single_threaded, worker_count
from planted.external.choices import Externals
from planted.external.runner import FirstTrials, Runner
from planted.instance import Instance
from planted.kernels.arrays import Doubles
from planted.solving import Interrupt
from planted.specs.results import InstanceInfo, SweepResult
from planted.specs.sweeps import SweepRequest, ThresholdRequest
from planted.sweeps import tally
from planted.sweeps.journal import Journal
from planted.sweeps.plan import Plan
from planted.sweeps.pool import Pool
from planted.sweeps.report import report
from planted.sweeps.totals import Batch, Totals
from planted.sweeps.trials import Trials

Files = Mapping[str, tuple[InstanceInfo, Instance]]  # by id


def local_files(instances: Mapping[str, Instance]) -> Files:
    """Of instances by name. An id is a hash, so that a resumed run notices a changed file."""
    files = {}
    for name, instance in instances.items():
        digest = hashlib.blake2b(name.encode(errors="replace"), digest_size=12)
        digest.update(archive.pack(instance))
        info = archive.describe(instance, digest.hexdigest()).in_brief(name)
        files[info.id] = info, instance
    return files


class LocalRun:
    """Its result can be read at any time, and is the same with any number of workers."""

    def __init__(
        self,
        request: SweepRequest | ThresholdRequest,
        *,
        files: Files = MappingProxyType({}),
        externals: Externals = MappingProxyType({}),
        workers: int | None = None,
        results: Path | None = None,
    ) -> None:
        """With one worker, trials run in this process. `results` is a `Journal`'s file."""
        if absent := request.externals.keys() - externals.keys():
            raise InvalidInput(
                f"solvers: {min(absent)} is external, but has no command or function"
            )
        self._files = files
        self._externals = externals
        self._workers = workers
        self._totals = Totals()
        self._batches: dict[int, Batch] = {}  # by their first unit, counted through all stages
        self._unsaved: list[int] = []
        self._examined = 0  # units, for broken solvers
        self._first_trials = {place: FirstTrials(name) for name, place in request.externals.items()}
        with contextlib.ExitStack() as on_failure:
            self._journal = Journal(results) if results else None
            if self._journal:
                on_failure.callback(self._journal.close)
                if request.seed is None and self._journal.header:
                    request = request.model_copy(
                        update={"seed": self._journal.header.request["seed"]}
                    )
            self.plan = Plan(request.seeded(), files=[info for info, _ in files.values()])
            self._setups = self.plan.check()
            if self._journal:
                self._journal.begin(self.plan)
            on_failure.pop_all()

    @property
    def recalled(self) -> int:
        """The trials that its journal had."""
        return (
            sum(len(each.rows) for each in self._journal.batches.values()) if self._journal else 0
        )

    def result(self) -> SweepResult:
        return report(self.plan, self._totals)

    @property
    def rows(self) -> list[Doubles]:
        """In the order of the plan."""
        return [self._batches[first].rows for first in sorted(self._batches)]

    def steps(self, interrupt: Interrupt) -> Generator[int, None, None]:
        """Run to the end, yielding the number of new trials a few times a second."""
        plan = self.plan
        with contextlib.ExitStack() as resources:
            if self._journal:
                resources.callback(self._journal.close)
            pool = self._open_pool(resources)
            first = 0
            while not interrupt.is_set and (stage := plan.next_stage(self._totals.tallies)):
                gaps, recalled = self._recall(first, stage.units)
                yield recalled
                for start, batch in pool.run(stage, gaps, interrupt):
                    self._add(first + start, batch.shifted(first))
                    self._save(first + start)
                    yield len(batch.rows)
                first += stage.units

    def _open_pool(self, resources: contextlib.ExitStack) -> Pool:
        self._load_kernels()
        resources.enter_context(single_threaded())
        is_forked = self._workers != 1
        runners = {}
        for name, place in self.plan.request.externals.items():
            folder = resources.enter_context(tempfile.TemporaryDirectory(prefix="planted-"))
            runners[place] = Runner(self._externals[name], Path(folder), is_isolated=is_forked)
            resources.callback(runners[place].close)
        trials = Trials(self.plan, lambda file: self._files[file][1], runners)
        size = worker_count(self._workers, max(setup.working_bytes for setup in self._setups))
        return resources.enter_context(Pool(trials, size if is_forked else None))

    def _load_kernels(self) -> None:
        """Once, for all workers. A user's function may call any solver of ours."""
        problem = self.plan.problem
        problem.load("score")
        if not self._files:
            problem.load("draw")
        has_function = any(each.format is None for each in self._externals.values())
        listed = [solver for solver, _ in self._setups[0].solvers.values()]
        for solver in problem.solvers if has_function else listed:
            solver.load()

    def _recall(self, first: int, units: int) -> tuple[list[range], int]:
        """Take a stage's batches from the journal. Returns the units left, and the trials taken."""
        stored = self._journal.batches if self._journal else {}
        gaps = []
        following = 0
        trials = 0
        for start in sorted(start for start in stored if first <= start < first + units):
            batch = stored[start]
            self._add(start, batch)
            gaps.append(range(following, start - first))
            following = start - first + batch.units
            trials += len(batch.rows)
        return list(filter(None, [*gaps, range(following, units)])), trials

    def _add(self, first: int, batch: Batch) -> None:
        self._batches[first] = batch
        self._totals.add(self.plan, batch)
        # In the order of the plan, so that no number of workers changes which trials are first.
        while (following := self._batches.get(self._examined)) is not None:
            for solver, first_trials in self._first_trials.items():
                _examine(self.plan, following, solver, first_trials)
            self._examined += following.units

    def _save(self, first: int) -> None:
        """The errors of a solver that has never worked are held back. If it is broken, its mended
        self then finds none of them in the journal."""
        unproven = {solver for solver, each in self._first_trials.items() if not each.has_worked}
        waiting = [*self._unsaved, first]
        self._unsaved = []
        for start in waiting:
            batch = self._batches[start]
            errors = [_column(self.plan, batch, solver, tally.ERROR).any() for solver in unproven]
            if any(errors):
                self._unsaved.append(start)
            elif self._journal:
                self._journal.add(start, batch)


def _column(plan: Plan, batch: Batch, solver: int, metric: str) -> Doubles:
    rows = batch.rows[batch.rows[:, tally.SOLVER] == solver]
    return np.asarray(rows[:, tally.FIRST_METRIC + plan.metrics.index(metric)])


def _examine(plan: Plan, batch: Batch, solver: int, first_trials: FirstTrials) -> None:
    """Only a trial with an answer has a verdict on its significance."""
    reasons = (mishap.reason for mishap in batch.mishaps if mishap.solver == solver)
    verdicts = _column(plan, batch, solver, "significant")
    for verdict, is_error in zip(verdicts, _column(plan, batch, solver, tally.ERROR), strict=True):
        first_trials.has_worked |= not math.isnan(verdict)
        if first_trials.has_worked:
            return
        reason = next(reasons)
        if is_error:
            first_trials.record_error(reason)
