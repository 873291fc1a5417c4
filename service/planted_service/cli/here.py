"""Commands that run in this process."""

import itertools
import signal
from argparse import Namespace
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from planted.anytime import solve_instance
from planted.core.errors import InvalidInput
from planted.core.spec import fields_for, parse
from planted.formats import read_instance, write_instance
from planted.formats.answers import answer_graphml
from planted.instance import Instance, draw
from planted.plots.choices import ChartChoice, image_format
from planted.solving import Interrupt
from planted.sources import read_path
from planted.specs.models import parse_model
from planted.specs.reading import ReadSettings
from planted.specs.requests import SolveSettings
from planted.specs.results import Solution
from planted.sweeps.export import points_csv, thresholds_csv, trials_csv
from planted.sweeps.local_run import LocalRun, local_files
from planted_service.cli.experiments import Experiment
from planted_service.cli.outcome import Outcome, naming, say, say_how_read, say_notes

Result = TypeVar("Result")


def _interruptible(work: Callable[[], Result], interrupt: Interrupt) -> Result:
    """Work on another thread, so that Ctrl-C is heard during a kernel and loses nothing."""
    signal.signal(signal.SIGTERM, lambda *_: interrupt.set())  # as a batch system ends a job
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        try:
            return future.result()
        except KeyboardInterrupt:
            interrupt.set()
            return future.result()


def solve(data: bytes, reading: ReadSettings, settings: SolveSettings, _: Namespace) -> Outcome:
    instance = read_instance(data, reading)
    interrupt = Interrupt()
    say_how_read(instance.preview, instance.notes)
    result = _interruptible(lambda: solve_instance(instance, settings, interrupt), interrupt)

    def export(name: str) -> Iterable[bytes]:
        if name == "answer.graphml":
            return answer_graphml(result, instance)
        from planted.plots.matrix import picture

        return [picture(instance, result, image_format(name))]

    return Outcome(result, export, interrupt.is_set)


def sweep(experiment: Experiment, arguments: Namespace) -> Outcome:
    from tqdm import tqdm

    if experiment.spec.get("instances") and not experiment.files:
        raise InvalidInput("instances: those are a service's ids; give its --url, or --files")
    files = local_files(dict(itertools.starmap(_read, experiment.files.items())))
    request = experiment.request([info for info, _ in files.values()])
    run = LocalRun(
        request,
        files=files,
        externals=experiment.commands,
        workers=arguments.workers,
        results=arguments.results,
    )
    if request.seed is None:
        say(f"seed = {run.plan.request.seed}")
    if run.recalled:
        say(f"{run.recalled:,} trials are taken from {arguments.results}")
    choice = parse(ChartChoice, fields_for(ChartChoice, vars(arguments)))
    if arguments.plot:
        from planted.plots.charts import Chart

        Chart(run.result(), choice)  # which refuses a bad choice before the work
    interrupt = Interrupt()

    def work() -> None:
        with tqdm(total=request.most_trials, unit=" trials", leave=False, delay=1) as bar:
            for trials in run.steps(interrupt):
                bar.update(trials)

    _interruptible(work, interrupt)
    result = run.result()

    def export(name: str) -> Iterable[bytes]:
        if name == "trials.csv":
            return map(str.encode, trials_csv(run.plan, run.rows, result))
        if name.endswith(".csv"):
            return [(points_csv if name == "points.csv" else thresholds_csv)(result).encode()]
        from planted.plots.charts import chart

        return [chart(result, image_format(name), choice)]

    return Outcome(result, export, interrupt.is_set, request.metric)


def _read(path: Path, reading: ReadSettings) -> tuple[str, Instance]:
    data = read_path(path).data
    with naming(path):
        instance = read_instance(data, reading)
    say_notes(reading.filename, instance.notes)
    return reading.filename, instance


def generate(
    model: dict[str, Any], arguments: Namespace
) -> tuple[Iterable[bytes], Solution | None]:
    instance = draw(parse_model(model).seeded())
    pieces = write_instance(instance, arguments.format)
    say(f"n = {instance.n}, m = {instance.m}, seed = {instance.model and instance.model.seed}")
    return pieces, None if instance.hidden is None else instance.to_solution(instance.hidden)
