"""Commands that run on a service."""

import itertools
from argparse import Namespace
from collections.abc import Iterable
from typing import Any

from planted.client import Client
from planted.core.errors import InvalidInput
from planted.specs.models import parse_model
from planted.specs.reading import ReadSettings
from planted.specs.requests import SolveSettings
from planted.specs.results import Job, JobPage, Solution
from planted.specs.sweeps import SweepRequest, ThresholdRequest
from planted_service.cli.outcome import Outcome, print_table, say, say_how_read


def _outcome(
    client: Client, job: Job, arguments: Namespace, *, is_interrupted: bool = False
) -> Outcome:
    def export(name: str) -> Iterable[bytes]:
        metric = getattr(arguments, "metric", None) if name.startswith("plot") else None
        return [client.export(job, name, metric=metric)]

    return Outcome(job.result, export, is_interrupted, job.request.get("metric", "rate"))


def _follow(client: Client, job: Job, arguments: Namespace) -> Outcome:
    say(f"job {job.id}")
    try:
        return _outcome(client, client.wait(job), arguments)
    except KeyboardInterrupt:
        say(f"canceled job {job.id}")
        return _outcome(client, client.cancel(job), arguments, is_interrupted=True)


def solve(
    data: bytes, reading: ReadSettings, settings: SolveSettings, arguments: Namespace
) -> Outcome:
    client = Client(arguments.url)
    instance = client.upload(data, **reading.model_dump())
    say_how_read(instance.preview or [], instance.notes)
    job = client.submit("solve", instance=instance.id, **settings.model_dump())
    return _follow(client, job, arguments)


def sweep(request: SweepRequest | ThresholdRequest, arguments: Namespace) -> Outcome:
    client = Client(arguments.url)
    is_sweep = isinstance(request, SweepRequest)
    job = client.submit("sweep" if is_sweep else "threshold", **request.model_dump())
    return _follow(client, job, arguments)


def generate(
    model: dict[str, Any], arguments: Namespace
) -> tuple[Iterable[bytes], Solution | None]:
    client = Client(arguments.url)
    parse_model(model)  # which names a missing parameter, as a service would
    info = client.generate(**model, blind=arguments.blind)
    say(f"instance {info.id}: n = {info.n}, m = {info.m}, seed = {info.model and info.model.seed}")
    file = client.download(info, arguments.format)
    return [file], client.truth(info) if arguments.truth else None


def jobs(arguments: Namespace) -> Outcome | None:
    client = Client(arguments.url)
    if arguments.action == "list":
        found = list(itertools.islice(client.jobs(status=arguments.status), arguments.limit))
        if arguments.json:
            print(JobPage(jobs=found, next_cursor=None).model_dump_json(include={"jobs"}))
            return None
        rows = [
            [job.id, job.kind, job.status, f"{job.progress.done}/{job.progress.total}", job.title]
            for job in found
        ]
        print_table([["id", "kind", "status", "trials", "title"], *rows])
        return None
    if arguments.id is None:
        raise InvalidInput(f"`jobs {arguments.action}` needs a job's id")
    if arguments.action == "cancel":
        job = client.cancel(arguments.id)
        say(f"job {job.id} is {job.status}")
        return _outcome(client, job, arguments)
    try:
        job = client.job(arguments.id)
        return _outcome(client, job if job.status == "canceled" else client.wait(job), arguments)
    except KeyboardInterrupt:  # one who only watches leaves the job running
        return _outcome(client, client.job(arguments.id), arguments, is_interrupted=True)
