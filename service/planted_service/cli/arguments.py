"""The subcommands and their flags.

Flags that depend on the register of problems would make `planted --help` wait for pydantic. So a
subcommand gets its flags only when it is the one that is asked for.
"""

import argparse
import os
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

import planted

_EXIT_CODES = """exit codes: 0 done; 1 the job, the service or your own solver failed;
2 bad arguments or input; 3 --target was not reached; 130 interrupted, after printing
what was done"""
_MOST_COUNT = 1024


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= _MOST_COUNT:
        raise argparse.ArgumentTypeError(f"{text!r} is not a count from 1 to {_MOST_COUNT}")
    return int(text)


def _add_address(command: ArgumentParser) -> None:
    command.add_argument("--port", type=int, default=8000)
    command.add_argument("--host", default="127.0.0.1", help="any other needs PLANTED_API_KEY")


def _add_output(command: ArgumentParser, *, tables: bool) -> None:
    command.add_argument("--json", action="store_true", help="print the API's result object alone")
    command.add_argument("--plot", type=Path, metavar="FILE", help="draw it: .png, .svg or .pdf")
    rows = "each point" if tables else "each vertex"
    command.add_argument("--csv", type=Path, metavar="FILE", help=f"write a row for {rows}")
    if not tables:
        command.add_argument("--graphml", type=Path, metavar="FILE", help="or the graph with them")
    else:
        command.add_argument("--trials-csv", type=Path, metavar="FILE", help="and for each trial")
        command.add_argument(
            "--thresholds-csv", type=Path, metavar="FILE", help="and for each threshold"
        )
        command.add_argument("--metric", help="what --plot shows")
        command.add_argument("--x", help="its horizontal axis: a parameter, or such as k/sqrt(n)")
        command.add_argument("--kind", choices=["curves", "heatmap", "thresholds", "profile"])


def _add_url(command: ArgumentParser) -> None:
    command.add_argument("--url", help="use this service, not this process")


def _add_processes(command: ArgumentParser, flag: str) -> None:
    cores = os.cpu_count() or 1
    command.add_argument(flag, type=_count, default=cores, help="processes in each pool")


def _add_reading(command: ArgumentParser) -> None:
    command.add_argument("--weights", choices=["sign"], help="keep only their signs")
    command.add_argument("--columns", metavar="A,B", help="the vertices, by title or number")
    command.add_argument("--weight", metavar="W", help="its column or attribute, or none")
    command.add_argument("--labels", metavar="L", help="the attribute that names the vertices")
    command.add_argument("--complement", action="store_true", help="find an independent set")
    command.add_argument("--encoding", help="if not UTF-8, UTF-16 or Windows-1252")
    command.add_argument("--member", help="the file in an archive, or a workbook's sheet")
    command.add_argument("--min-weight", type=float, metavar="X", help="drop lighter edges")
    command.add_argument("--repeats", choices=["sum"], help="count both directions of an edge")
    command.add_argument("--sense", choices=["min", "max"], help="of an energy")
    command.add_argument("--loops", choices=["drop"], help="leave out the loops")
    command.add_argument("--header", choices=["true", "false"], help="whether an edge list has one")


def _add_commands(command: ArgumentParser, *, required: bool = False) -> None:
    command.add_argument(
        "--command",
        action="append",
        dest="commands",
        required=required,
        metavar="NAME=LINE",
        help="a solver of your own, as 'mine=./solver {file}'",
    )
    command.add_argument("--format", default="dimacs", help="of the file that a command gets")
    command.add_argument("--workers", type=_count, help="trials at once here; default: all cores")


def _serve(command: ArgumentParser) -> None:
    _add_address(command)
    command.add_argument("--data-dir", type=Path, help="default: ~/.local/share/planted")
    _add_processes(command, "--workers")


def _solve(command: ArgumentParser) -> None:
    from planted.problems import PROBLEMS

    _add_url(command)
    command.add_argument("file", help="- for standard input")
    command.add_argument("--problem", required=True, choices=list(PROBLEMS))
    command.add_argument("--solver", default="auto")
    command.add_argument(
        "--option", action="append", default=[], metavar="NAME=VALUE", help="as k=12"
    )
    command.add_argument("--target", type=float, help="go on until the objective is this good")
    command.add_argument("--time-limit", type=float, default=10, metavar="SECONDS")
    command.add_argument("--seed", type=int)
    command.add_argument("--threads", type=int, default=1)
    command.add_argument(
        "--start", metavar="FILE", help="begin from the answer that --json printed"
    )
    command.add_argument("--solutions", type=int, metavar="N", help="list up to N distinct answers")
    command.add_argument("--format", help="if the file's own header does not tell")
    _add_reading(command)
    _add_output(command, tables=False)


def _generate(command: ArgumentParser) -> None:
    from planted.specs.models import MODELS, PARAMETERS, SWITCHES, WORDS, meanings

    _add_url(command)
    command.add_argument("--problem", required=True, choices=list(MODELS))
    for name in PARAMETERS:
        if name in SWITCHES:
            command.add_argument(f"--{name}", action="store_const", const=True, help=meanings(name))
        else:
            kind = str if name in WORDS else float
            command.add_argument(f"--{name}", type=kind, help=meanings(name))
    command.add_argument("--seed", type=float, help="drawn if absent")
    command.add_argument("--format", default="dimacs")
    command.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="default: standard output"
    )
    command.add_argument("--truth", type=Path, metavar="FILE", help="write what was planted")
    command.add_argument("--blind", action="store_true", help="with --url: keep the truth secret")


def _add_experiment(command: ArgumentParser) -> None:
    _add_url(command)
    command.add_argument("--solver", action="append", help="in place of the spec's")
    _add_commands(command)
    command.add_argument("--time-limit", type=float, metavar="SECONDS", help="for each trial")
    command.add_argument("--seed", type=int)
    command.add_argument(
        "--results", type=Path, metavar="FILE", help="keep trials here, and go on from those it has"
    )
    _add_output(command, tables=True)


def _sweep(command: ArgumentParser) -> None:
    from planted.problems import PROBLEMS

    command.add_argument("spec", nargs="?", help="a JSON request; - for standard input")
    _add_experiment(command)
    command.add_argument("--trials", type=int, help="for each point or file, and solver")
    command.add_argument(
        "--files", nargs="+", type=Path, metavar="FOLDER", help="or files, in place of a model"
    )
    command.add_argument("--problem", choices=list(PROBLEMS), help="that --files are read as")
    command.add_argument(
        "--targets", type=Path, metavar="CSV", help="best known values; default: FOLDER/targets.csv"
    )
    command.add_argument("--read-as", metavar="FORMAT", help="if the files' headers do not tell")
    _add_reading(command)


def _threshold(command: ArgumentParser) -> None:
    command.add_argument("spec", help="a JSON request; - for standard input")
    _add_experiment(command)


def _join(command: ArgumentParser) -> None:
    command.add_argument("id", help="of a job with external solvers")
    command.add_argument("--url", default="http://127.0.0.1:8000")
    _add_commands(command, required=True)
    _add_output(command, tables=True)


def _jobs(command: ArgumentParser) -> None:
    command.add_argument("action", nargs="?", default="list", choices=["list", "watch", "cancel"])
    command.add_argument("id", nargs="?")
    command.add_argument("--url", default="http://127.0.0.1:8000")
    command.add_argument(
        "--status", choices=["queued", "running", "succeeded", "failed", "canceled"]
    )
    command.add_argument("--limit", type=_count, default=20)
    _add_output(command, tables=True)


_COMMANDS: dict[str, tuple[str, Callable[[ArgumentParser], None]]] = {
    "serve": ("Run the API, the workers, and a private Redis.", _serve),
    "api": ("Run the API alone, against PLANTED_REDIS_URL.", _add_address),
    "worker": (
        "Run both pools of workers, against PLANTED_REDIS_URL.",
        lambda command: _add_processes(command, "--concurrency"),
    ),
    "compile": (
        "Compile the kernels now, so that no later command waits for that.",
        lambda command: None,
    ),
    "solve": ("Solve a file.", _solve),
    "generate": ("Draw an instance from a model.", _generate),
    "sweep": ("Run a sweep.", _sweep),
    "threshold": ("Find where success crosses a level.", _threshold),
    "join": ("Run your own solver on this machine, for a service's job.", _join),
    "jobs": ("List, watch or cancel a service's jobs.", _jobs),
}


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = ArgumentParser(
        "planted", description="Hide a structure in noise and find it again.", epilog=_EXIT_CODES
    )
    parser.add_argument("--version", action="version", version=planted.__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (summary, add_flags) in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if words[:1] == [name]:
            add_flags(command)
    return parser.parse_args(words)
