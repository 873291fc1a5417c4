"""Commands that run in this process."""

from argparse import Namespace
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from planted.formats import read_instance, write_instance
from planted.instance import draw
from planted.plots.choices import ChartChoice, ImageFormat
from planted.solving import Interrupt, solve_instance
from planted.specs.models import parse_model
from planted.specs.reading import ReadSettings
from planted.specs.requests import SolveSettings
from planted.specs.results import Solution
from planted.specs.sweeps import SweepRequest, ThresholdRequest
from planted.sweeps.export import points_csv, trials_csv
from planted.sweeps.plan import Plan
from planted.sweeps.runner import LocalRun
from planted_service.cli.outcome import Outcome, say, say_how_read

Result = TypeVar("Result")


def _interruptible(work: Callable[[], Result], interrupt: Interrupt) -> Result:
    """Work on another thread, so that Ctrl-C is heard during a kernel and loses nothing."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        try:
            return future.result()
        except KeyboardInterrupt:
            interrupt.set()
            return future.result()


def _image_format(name: str) -> ImageFormat:
    return "svg" if name.endswith(".svg") else "png"


def solve(data: bytes, reading: ReadSettings, settings: SolveSettings, _: Namespace) -> Outcome:
    instance = read_instance(data, reading)
    interrupt = Interrupt()
    say_how_read(instance.preview, instance.notes)
    result = _interruptible(lambda: solve_instance(instance, settings, interrupt), interrupt)

    def export(name: str) -> Iterable[bytes]:
        from planted.plots.matrix import picture

        return [picture(instance, result, _image_format(name))]

    return Outcome(result, export, interrupt.is_set)


def sweep(request: SweepRequest | ThresholdRequest, arguments: Namespace) -> Outcome:
    from tqdm import tqdm

    run = LocalRun(Plan(request))
    interrupt = Interrupt()

    def work() -> None:
        with tqdm(total=request.most_trials, unit=" trials", leave=False, delay=1) as bar:
            for trials in run.steps(interrupt):
                bar.update(trials)

    _interruptible(work, interrupt)
    result = run.result()

    def export(name: str) -> Iterable[bytes]:
        if name == "points.csv":
            return [points_csv(result).encode()]
        if name == "trials.csv":
            return map(str.encode, trials_csv(run.plan, run.batches))
        from planted.plots.charts import chart

        return [chart(request, result, _image_format(name), ChartChoice(metric=arguments.metric))]

    return Outcome(result, export, interrupt.is_set, request.metric)


def generate(
    model: dict[str, Any], arguments: Namespace
) -> tuple[Iterable[bytes], Solution | None]:
    instance = draw(parse_model(model).seeded())
    pieces = write_instance(instance, arguments.format)
    say(f"n = {instance.n}, m = {instance.m}, seed = {instance.model and instance.model.seed}")
    return pieces, None if instance.hidden is None else instance.to_solution(instance.hidden)
