"""The entry point, and its exit codes."""

import importlib
import os
import sys

import planted
from planted_service.cli.arguments import parse_arguments

FAILED = 1
MISUSED = 2
MISSED_TARGET = 3
INTERRUPTED = 130


def main() -> int:
    arguments = parse_arguments(sys.argv[1:])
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
        is_misuse = isinstance(error, planted.InvalidInput) or status in (404, 413, 422)
        return MISUSED if is_misuse else FAILED
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        print(f"planted: {error}", file=sys.stderr)
        return MISUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    return code
