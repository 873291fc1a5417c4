"""The subcommands that solve, generate and sweep, here or on a service."""

import importlib
import json
import sys
from argparse import Namespace
from pathlib import Path
from types import ModuleType
from typing import Any

from planted.core.errors import InvalidInput
from planted.core.spec import parse
from planted.sources import File, read_path
from planted.specs.models import PARAMETERS
from planted.specs.reading import ReadSettings
from planted.specs.requests import SolveSettings
from planted.specs.results import SolveResult
from planted.specs.sweeps import SweepRequest, ThresholdRequest, kind_of
from planted_service.cli.main import INTERRUPTED, MISSED_TARGET
from planted_service.cli.outcome import Outcome, present, say

_READING_FLAGS = set(ReadSettings.model_fields)


def run(arguments: Namespace) -> int:
    _check_outputs(arguments)
    place = importlib.import_module(f"planted_service.cli.{'remote' if arguments.url else 'here'}")
    if arguments.command == "generate":
        _generate(place, arguments)
        return 0
    if arguments.command == "jobs":
        outcome: Outcome | None = place.jobs(arguments)
    else:
        outcome = (_solve if arguments.command == "solve" else _sweep)(place, arguments)
    if outcome is None:
        return 0
    present(outcome, arguments)
    if outcome.is_interrupted:
        return INTERRUPTED
    if getattr(arguments, "target", None) is not None and isinstance(outcome.result, SolveResult):
        return 0 if outcome.result.stopped == "target" else MISSED_TARGET
    return 0


def _check_outputs(arguments: Namespace) -> None:
    """Before the work, so that a mistyped path cannot waste it."""
    for name in ("plot", "csv", "trials_csv", "output", "truth"):
        path: Path | None = getattr(arguments, name, None)
        if path and (path.is_dir() or not path.parent.is_dir()):
            raise InvalidInput(f"cannot write {path}: it is a folder, or its folder does not exist")
        if path and name == "plot" and path.suffix not in (".png", ".svg"):
            raise InvalidInput(f"--plot: {path} must end in .png or .svg")


def _input(name: str) -> File:
    return File(sys.stdin.buffer.read()) if name == "-" else read_path(name)


def _option(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        return name, json.loads(value.lower())
    except ValueError:
        raise InvalidInput(f"--option: expected NAME=NUMBER, true or false, not {text!r}") from None


def _solve(place: ModuleType, arguments: Namespace) -> Outcome:
    given = {
        name: getattr(arguments, name)
        for name in ("solver", "target", "time_limit", "seed", "threads")
    }
    settings = parse(SolveSettings, given | {"options": dict(map(_option, arguments.option))})
    file = _input(arguments.file)
    flags = {name: value for name, value in vars(arguments).items() if name in _READING_FLAGS}
    reading = parse(ReadSettings, flags | {"filename": file.name})
    outcome: Outcome = place.solve(file.data, reading, settings, arguments)
    return outcome


def _sweep(place: ModuleType, arguments: Namespace) -> Outcome:
    try:
        spec = json.loads(_input(arguments.spec).data)
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise InvalidInput(f"{arguments.spec} is not JSON: {error}") from None
    if not isinstance(spec, dict):
        raise InvalidInput(f"{arguments.spec} must hold one JSON object")
    changes = {
        "solvers": arguments.solver,
        "time_limit": arguments.time_limit,
        "seed": arguments.seed,
        "metric": arguments.metric,
    }
    spec |= {name: value for name, value in changes.items() if value is not None}
    is_search = arguments.command == "threshold" or kind_of(spec) == "threshold"
    request = parse(ThresholdRequest, spec) if is_search else parse(SweepRequest, spec)
    if request.seed is None:
        request = request.seeded()
        say(f"seed = {request.seed}")
    outcome: Outcome = place.sweep(request, arguments)
    return outcome


def _generate(place: ModuleType, arguments: Namespace) -> None:
    if arguments.blind and (arguments.truth or not arguments.url):
        raise InvalidInput("--blind needs --url, and has no --truth")
    model = {name: getattr(arguments, name) for name in ("problem", "seed", *PARAMETERS)}
    pieces, truth = place.generate({k: v for k, v in model.items() if v is not None}, arguments)
    if arguments.truth:
        arguments.truth.write_text(truth.model_dump_json() + "\n")
    if arguments.output is None:
        sys.stdout.buffer.writelines(pieces)
        return
    with arguments.output.open("wb") as file:
        file.writelines(pieces)
