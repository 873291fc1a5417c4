"""Arguments and exit codes."""

import argparse
import importlib
import os
import sys
from pathlib import Path

import planted

FAILED, MISUSED, MISSED_TARGET, INTERRUPTED = 1, 2, 3, 130

_EXIT_CODES = """exit codes: 0 done; 1 the job or the service failed; 2 bad arguments or input;
3 --target was not reached; 130 interrupted, after printing what was done"""
MODEL_FLAGS = {
    "n": "variables or vertices",
    "k": "clique: its size",
    "arity": "xor: variables in each equation",
    "m": "xor: equations",
    "p": "the probability of an equation, an edge, or an edge inside a half",
    "q": "xor: noise; bisection: the probability of an edge across",
    "c": "clique: k/sqrt(n); xor: the paper's scaled p",
    "a": "bisection: p times n",
    "b": "bisection: q times n",
    "degree": "the mean degree",
    "snr": "bisection: the signal-to-noise ratio",
    "seed": "drawn if absent",
}


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 1024:
        raise argparse.ArgumentTypeError(f"{text!r} is not a count from 1 to 1024")
    return int(text)


def _add_address(command: argparse.ArgumentParser) -> None:
    command.add_argument("--port", type=int, default=8000)
    command.add_argument("--host", default="127.0.0.1", help="any other needs PLANTED_API_KEY")


def _add_output(command: argparse.ArgumentParser, *, tables: bool) -> None:
    command.add_argument("--json", action="store_true", help="print the API's result object alone")
    command.add_argument("--plot", type=Path, metavar="FILE", help="draw it, as .png or .svg")
    rows = "each point" if tables else "each vertex"
    command.add_argument("--csv", type=Path, metavar="FILE", help=f"write a row for {rows}")
    if tables:
        command.add_argument("--trials-csv", type=Path, metavar="FILE", help="and for each trial")
        command.add_argument("--metric", help="what --plot shows")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "planted", description="Hide a structure in noise and find it again.", epilog=_EXIT_CODES
    )
    parser.add_argument("--version", action="version", version=planted.__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    cores = os.cpu_count() or 1

    def add(name: str, summary: str, *, remote: bool = False) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if remote:
            command.add_argument("--url", help="use this service, not this process")
        return command

    serve = add("serve", "Run the API, the workers, and a private Redis.")
    _add_address(serve)
    serve.add_argument("--data-dir", type=Path, help="default: ~/.local/share/planted")
    serve.add_argument("--workers", type=_count, default=cores, help="processes in each pool")
    _add_address(add("api", "Run the API alone, against PLANTED_REDIS_URL."))
    worker = add("worker", "Run both pools of workers, against PLANTED_REDIS_URL.")
    worker.add_argument("--concurrency", type=_count, default=cores, help="processes in each pool")
    add("compile", "Compile the kernels now, so that no later command waits for that.")

    solve = add("solve", "Solve a file.", remote=True)
    solve.add_argument("file", help="- for standard input")
    solve.add_argument("--problem", required=True, choices=["xor", "maxcut", "clique", "bisection"])
    solve.add_argument("--solver", default="auto")
    solve.add_argument(
        "--option", action="append", default=[], metavar="NAME=VALUE", help="as k=12"
    )
    solve.add_argument("--target", type=float, help="go on until this size, cut or unsatisfied")
    solve.add_argument("--time-limit", type=float, default=10, metavar="SECONDS")
    solve.add_argument("--seed", type=int)
    solve.add_argument("--threads", type=int, default=1)
    solve.add_argument("--format", help="if the file's own header does not tell")
    solve.add_argument("--weights", choices=["sign"], help="keep only their signs")
    solve.add_argument("--weight", choices=["none"], help="ignore the weights")
    solve.add_argument("--min-weight", type=float, metavar="X", help="drop lighter edges")
    solve.add_argument("--repeats", choices=["sum"], help="count both directions of an edge")
    solve.add_argument("--loops", choices=["drop"], help="leave out the loops")
    solve.add_argument("--header", choices=["true", "false"], help="whether an edge list has one")
    _add_output(solve, tables=False)

    generate = add("generate", "Draw an instance from a model.", remote=True)
    generate.add_argument("--problem", required=True, choices=["xor", "clique", "bisection"])
    for name, meaning in MODEL_FLAGS.items():
        generate.add_argument(f"--{name}", type=float, help=meaning)
    generate.add_argument("--format", default="dimacs")
    generate.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="default: standard output"
    )
    generate.add_argument("--truth", type=Path, metavar="FILE", help="write what was planted")
    generate.add_argument("--blind", action="store_true", help="with --url: keep the truth secret")

    for name, summary in (
        ("sweep", "Run a sweep."),
        ("threshold", "Find where success crosses a level."),
    ):
        command = add(name, summary, remote=True)
        command.add_argument("spec", help="a JSON request; - for standard input")
        command.add_argument("--solver", action="append", help="in place of the spec's")
        command.add_argument("--time-limit", type=float, metavar="SECONDS", help="for each trial")
        command.add_argument("--seed", type=int)
        _add_output(command, tables=True)

    jobs = add("jobs", "List, watch or cancel a service's jobs.")
    jobs.add_argument("action", nargs="?", default="list", choices=["list", "watch", "cancel"])
    jobs.add_argument("id", nargs="?")
    jobs.add_argument("--url", default="http://127.0.0.1:8000")
    jobs.add_argument("--status", choices=["queued", "running", "succeeded", "failed", "canceled"])
    jobs.add_argument("--limit", type=_count, default=20)
    _add_output(jobs, tables=True)
    return parser


def main() -> int:
    arguments = build_parser().parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before numpy loads: our own processes use the cores
    is_role = arguments.command in ("serve", "api", "worker", "compile")
    try:
        module = importlib.import_module(
            f"planted_service.cli.{'services' if is_role else 'commands'}"
        )
        code: int = module.run(arguments)
        sys.stdout.flush()
    except planted.PlantedError as error:
        print(f"planted: {error}", file=sys.stderr)
        status = getattr(error, "status", None) or 0
        return (
            MISUSED
            if isinstance(error, planted.InvalidInput) or status in (404, 413, 422)
            else FAILED
        )
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        print(f"planted: {error}", file=sys.stderr)
        return MISUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    return code
