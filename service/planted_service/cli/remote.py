"""Commands that run on a service."""

import itertools
from argparse import Namespace
from collections.abc import Iterable, Sequence
from typing import Any

from planted.client import Client, cancel_if_abandoned
from planted.core.errors import InvalidInput, PlantedError
from planted.core.spec import fields_for
from planted.external.command import Command
from planted.plots.choices import ChartChoice
from planted.sources import read_path
from planted.specs.models import parse_model
from planted.specs.reading import ReadSettings
from planted.specs.requests import SolveSettings
from planted.specs.results import InstanceInfo, Job, JobPage, Kind, Solution
from planted.specs.sweeps import SweepRequest
from planted_service.cli.experiments import Experiment
from planted_service.cli.outcome import Outcome, naming, print_table, say, say_how_read, say_notes


def _outcome(
    client: Client, job: Job, arguments: Namespace, *, is_interrupted: bool = False
) -> Outcome:
    def export(name: str) -> Iterable[bytes]:
        choice = fields_for(ChartChoice, vars(arguments)) if name.startswith("plot") else {}
        return [client.export(job, name, **choice)]

    return Outcome(job.result, export, is_interrupted, job.request.get("metric", "rate"))


def _follow(
    client: Client, job: Job, arguments: Namespace, commands: Sequence[Command] = ()
) -> Outcome:
    say(f"job {job.id}")
    try:
        ended = (
            client.join(job, commands, workers=arguments.workers) if commands else client.wait(job)
        )
        return _outcome(client, ended, arguments)
    except PlantedError as error:
        cancel_if_abandoned(client, job, error)
        raise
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


def sweep(experiment: Experiment, arguments: Namespace) -> Outcome:
    client = Client(arguments.url)
    instances: list[InstanceInfo] = []
    try:
        for path, reading in experiment.files.items():
            data = read_path(path).data
            with naming(path):
                instances.append(client.upload(data, **reading.model_dump()))
            say_notes(reading.filename, instances[-1].notes)
        request = experiment.request(instances)
        kind: Kind = "sweep" if isinstance(request, SweepRequest) else "threshold"
        job = client.submit(kind, **request.model_dump())
    except PlantedError:
        for instance in instances:  # no job will use them
            client.delete_instance(instance)
        raise
    if request.seed is None and not request.blind:
        say(f"seed = {job.request['seed']}")
    for name in request.externals.keys() - experiment.commands.keys():
        say(f"{name} has no --command here, so the job waits for `planted join`")
    return _follow(client, job, arguments, list(experiment.commands.values()))


def join(commands: dict[str, Command], arguments: Namespace) -> Outcome:
    client = Client(arguments.url)
    try:
        job = client.join(arguments.id, list(commands.values()), workers=arguments.workers)
        return _outcome(client, job, arguments)
    except KeyboardInterrupt:  # the job goes on without this machine
        return _outcome(client, client.job(arguments.id), arguments, is_interrupted=True)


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
