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
from planted.plots.choices import image_format
from planted.specs.models import PARAMETERS
from planted.specs.requests import SolveSettings
from planted.specs.results import SolveResult
from planted_service.cli.experiments import (
    Experiment,
    parse_commands,
    parse_experiment_flags,
    read_input,
    read_json,
    reading_flags,
)
from planted_service.cli.main import INTERRUPTED, MISSED_TARGET
from planted_service.cli.outcome import OUTPUTS, Outcome, present


def run(arguments: Namespace) -> int:
    _check_outputs(arguments)
    place = importlib.import_module(f"planted_service.cli.{'remote' if arguments.url else 'here'}")
    if arguments.command == "generate":
        _generate(place, arguments)
        return 0
    outcome: Outcome | None
    if arguments.command == "jobs":
        outcome = place.jobs(arguments)
    elif arguments.command == "join":
        outcome = place.join(parse_commands(arguments), arguments)
    elif arguments.command == "solve":
        outcome = _solve(place, arguments)
    else:
        outcome = place.sweep(_experiment(arguments), arguments)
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
    paths = [each.resolve() for name in OUTPUTS if (each := getattr(arguments, name, None))]
    if twice := [path for path in paths if paths.count(path) > 1 and not path.is_char_device()]:
        raise InvalidInput(f"cannot write {twice[0]}: two flags name it")
    for name in OUTPUTS:
        path: Path | None = getattr(arguments, name, None)
        if path and (path.is_dir() or not path.parent.is_dir()):
            raise InvalidInput(f"cannot write {path}: it is a folder, or its folder does not exist")
        if path and name == "plot":
            image_format(path)


def _experiment(arguments: Namespace) -> Experiment:
    experiment = parse_experiment_flags(arguments)
    if arguments.results and arguments.url:
        raise InvalidInput("--results is for a run on this machine; a service keeps its own")
    if arguments.thresholds_csv and "vary" not in experiment.spec:
        raise InvalidInput("--thresholds-csv is for a threshold search")
    return experiment


def _option(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        return name, json.loads(value.lower())
    except ValueError:
        raise InvalidInput(f"--option: expected NAME=NUMBER, true or false, not {text!r}") from None


def _solve(place: ModuleType, arguments: Namespace) -> Outcome:
    given = {
        name: getattr(arguments, name)
        for name in ("solver", "target", "time_limit", "seed", "threads", "solutions")
    }
    if arguments.start:
        given["start"] = read_json(arguments.start)
    settings = parse(SolveSettings, given | {"options": dict(map(_option, arguments.option))})
    file = read_input(arguments.file)
    reading = reading_flags(arguments, filename=file.name)
    outcome: Outcome = place.solve(file.data, reading, settings, arguments)
    return outcome


def _generate(place: ModuleType, arguments: Namespace) -> None:
    if arguments.blind and (arguments.truth or not arguments.url):
        raise InvalidInput("--blind needs --url, and has no --truth")
    model = {name: getattr(arguments, name) for name in ("problem", "seed", *PARAMETERS)}
    pieces, truth = place.generate({k: v for k, v in model.items() if v is not None}, arguments)
    if arguments.truth and truth is None:
        raise InvalidInput("--truth: nothing is planted in this model")
    if arguments.truth:
        arguments.truth.write_text(truth.model_dump_json() + "\n")
    if arguments.output is None:
        sys.stdout.buffer.writelines(pieces)
        return
    with arguments.output.open("wb") as file:
        file.writelines(pieces)
