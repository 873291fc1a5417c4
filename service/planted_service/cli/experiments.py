"""A sweep or threshold search as the command line asks for it: its request, commands and files."""

import json
import re
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from planted.core.errors import InvalidInput
from planted.core.spec import parse
from planted.external.command import Command
from planted.sources import File, read_path
from planted.specs.reading import ReadSettings
from planted.specs.results import InstanceInfo
from planted.specs.sweeps import SweepRequest, ThresholdRequest, parse_experiment
from planted.targets import given_targets, match_targets
from planted_service.cli.outcome import OUTPUTS, say, say_notes

_TARGETS = "targets.csv"
_NO_INSTANCE = re.compile(r"\.|readme|licen[cs]e|thumbs\.db|desktop\.ini", re.IGNORECASE)


def read_input(name: str) -> File:
    return File(sys.stdin.buffer.read()) if name == "-" else read_path(name)


def reading_flags(arguments: Namespace, **changes: object) -> ReadSettings:
    flags = {name: getattr(arguments, name, None) for name in ReadSettings.model_fields}
    return parse(ReadSettings, flags | changes)


def parse_commands(arguments: Namespace) -> dict[str, Command]:
    commands = {}
    for text in arguments.commands or []:
        name, has_name, line = text.partition("=")
        if not has_name or re.search(r"[/{]|\s-", name):
            raise InvalidInput(
                f"--command: expected NAME=LINE, as 'mine=./solver {{file}}', not {text!r}"
            )
        if name.strip() in commands:
            raise InvalidInput(f"--command: two are named {name!r}")
        commands[name.strip()] = Command(name.strip(), line, format=arguments.format)
    return commands


@dataclass(frozen=True)
class Experiment:
    spec: dict[str, Any]
    commands: dict[str, Command]
    files: dict[Path, ReadSettings]  # whose `filename` is each one's name in the sweep
    targets: list[Path]

    def request(self, instances: Sequence[InstanceInfo]) -> SweepRequest | ThresholdRequest:
        """Once the files have been read as these instances."""
        spec = dict(self.spec)
        if instances:
            spec["instances"] = [instance.id for instance in instances]
        if self.targets:
            tables = [given_targets(path, instances) for path in self.targets]
            spec["targets"] = {name: value for table in tables for name, value in table.items()}
            if any(spec["targets"][name] != each[name] for each in tables for name in each):
                raise InvalidInput("targets: two files give one name different values")
            matched = match_targets(spec["targets"], instances)
            for instance in instances:
                if instance.id not in matched:
                    say_notes(instance.name or instance.id, ["it has no target"])
        return parse_experiment(spec)


def parse_experiment_flags(arguments: Namespace) -> Experiment:
    """It refuses what it can before any file is read or sent."""
    paths: list[Path] = getattr(arguments, "files", None) or []
    if arguments.spec is None and not paths:
        raise InvalidInput("give a spec, or --files")
    spec = read_json(arguments.spec) if arguments.spec else {}
    changes = {name: getattr(arguments, name, None) for name in ("time_limit", "seed", "trials")}
    changes |= {"solvers": arguments.solver, "metric": arguments.metric}
    spec |= {name: value for name, value in changes.items() if value is not None}
    commands = parse_commands(arguments)
    if commands and isinstance(solvers := spec.get("solvers", ["auto"]), list):
        added = [{"external": name} for name in commands]
        spec["solvers"] = solvers + [each for each in added if each not in solvers]
    if arguments.command == "threshold":
        parse(ThresholdRequest, spec)
    parse_experiment(spec | {"instances": ["any"]} if paths else spec)

    targets = getattr(arguments, "targets", None)
    if not paths:
        if targets or getattr(arguments, "problem", None):
            raise InvalidInput("--targets and --problem are for --files")
        return Experiment(spec, commands, {}, [])
    if arguments.problem is None:
        raise InvalidInput("--files needs --problem")
    tables = [targets] if targets else []
    if not tables and "targets" not in spec:
        tables = [path / _TARGETS for path in paths if (path / _TARGETS).is_file()]
    return Experiment(spec, commands, _files(paths, targets, arguments), tables)


def read_json(name: str) -> dict[str, Any]:
    try:
        spec = json.loads(read_input(name).data)
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise InvalidInput(f"{name} is not JSON: {error}") from None
    if not isinstance(spec, dict):
        raise InvalidInput(f"{name} must hold one JSON object")
    return spec


def _files(
    paths: list[Path], targets: Path | None, arguments: Namespace
) -> dict[Path, ReadSettings]:
    """Those of each folder, but for hidden ones, a README, and this command's own."""
    own = [targets, arguments.spec, *(getattr(arguments, name, None) for name in OUTPUTS)]
    excluded = {Path(path).resolve() for path in own if path}
    found = []
    for path in paths:
        for entry in sorted(path.iterdir(), key=_natural_order) if path.is_dir() else [path]:
            if entry.resolve() in excluded or (entry != path and entry.name == _TARGETS):
                continue
            if entry == path or not (entry.is_dir() or _NO_INSTANCE.match(entry.name)):
                found.append(entry)
            elif not entry.name.startswith("."):
                say(f"left out: {entry}")
    if not found:
        raise InvalidInput(f"--files: there is no instance in {paths[0]}")
    is_named_once = len({path.name for path in found}) == len(found)
    names = {path: path.name if is_named_once else str(path) for path in found}
    return {
        path: reading_flags(arguments, format=arguments.read_as, filename=name)
        for path, name in names.items()
    }


def _natural_order(path: Path) -> list[str | int]:
    """G2 before G10."""
    parts = re.split(r"([0-9]+)", path.name)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
