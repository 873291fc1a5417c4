"""A results file: the trials of a local run, written as they finish, so that it can be resumed.

It is JSON Lines. The first line is a `Header`, and each other is a batch of trials. A last line
that a crash has cut short is left out.
"""

import fcntl
import json
import os
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from planted.core.errors import InvalidInput
from planted.core.spec import Spec, parse
from planted.core.version import VERSION
from planted.specs.results import InstanceInfo
from planted.specs.sweeps import parse_experiment
from planted.sweeps.plan import Plan
from planted.sweeps.totals import Batch, Mishap

_MARK = b'{"planted_results":'
_FREE_FIELDS = {"title", "metric", "trials", "blind"}  # which change no trial


class Header(Spec):
    planted_results: Literal[1] = 1  # the format
    version: str
    request: dict[str, Any]
    metrics: list[str]
    files: list[InstanceInfo]

    def plan(self) -> Plan:
        return Plan(parse_experiment(self.request), self.metrics, self.files)


class _Line(msgspec.Struct):
    first: int  # unit, counted through all stages
    units: int
    rows: list[list[float | None]]
    mishaps: list[Mishap]


def is_journal(data: bytes) -> bool:
    return data.startswith(_MARK)


def read_journal(data: bytes, name: object) -> tuple[Header, dict[int, Batch]]:
    """The batches come by their first unit. A later header stands for a longer run."""
    header = None
    batches = {}
    for number, text in enumerate(data.split(b"\n")[:-1], 1):
        try:
            if is_journal(text):
                header = parse(Header, text)
            else:
                line = msgspec.json.decode(text, type=_Line)
                batches[line.first] = Batch(line.units, np.array(line.rows, float), line.mishaps)
        except ValueError as error:
            raise InvalidInput(f"{name}, line {number}: {error}") from None
    if header is None:
        raise InvalidInput(f"{name} holds no results")
    return header, batches


class Journal:
    def __init__(self, path: Path) -> None:
        """Open it for this process alone, and read what it has."""
        self._path = path
        self._file = path.open("a+b", buffering=0)
        self.header: Header | None = None
        self.batches: dict[int, Batch] = {}
        try:
            self._read()
        except BaseException:
            self.close()
            raise

    def _read(self) -> None:
        try:
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise InvalidInput(f"another run is writing {self._path}") from None
        self._file.seek(0)
        data = self._file.read()
        if not _MARK.startswith(data[: len(_MARK)]):
            raise InvalidInput(f"{self._path} is no results file, so it is left as it is")
        if whole := data.rfind(b"\n") + 1:
            self.header, self.batches = read_journal(data, self._path)
        self._file.truncate(whole)

    def begin(self, plan: Plan) -> None:
        """Refuses a request whose trials are not those of the file."""
        header = Header(
            version=VERSION,
            request=plan.request.as_recorded(),
            metrics=list(plan.metrics),
            files=list(plan.files.values()),
        )
        if self.header and self.batches:
            self._require_same_trials(self.header, header)
        if header != self.header:
            self._append(header.model_dump_json().encode())

    def _require_same_trials(self, old: Header, new: Header) -> None:
        advice = "run it as it was, or name another file"
        if old.version != new.version:
            raise InvalidInput(f"{self._path} was begun by planted {old.version}; {advice}")
        for name in sorted((old.request.keys() | new.request.keys()) - _FREE_FIELDS):
            # As text, since the order of a grid's parameters numbers its points.
            was, now = (json.dumps(each.request.get(name)) for each in (old, new))
            if was != now:
                raise InvalidInput(f"{self._path} has other `{name}`: {was:.80}; {advice}")
        if new.request.get("trials", 0) < (trials := old.request.get("trials", 0)):
            raise InvalidInput(f"{self._path} is of {trials:,} trials, which may only grow")

    def add(self, first: int, batch: Batch) -> None:
        line = _Line(first, batch.units, batch.rows.tolist(), batch.mishaps)
        self._append(msgspec.json.encode(line))

    def _append(self, line: bytes) -> None:
        if self._file.write(line + b"\n") <= len(line):
            raise OSError(f"cannot write {self._path}: the disk is full")

    def close(self) -> None:
        if not self._file.closed:
            os.fsync(self._file)
            self._file.close()
