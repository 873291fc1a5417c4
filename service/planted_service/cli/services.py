"""The subcommands that run the service."""

from argparse import Namespace

from planted_service.processes import roles


def run(arguments: Namespace) -> int:
    if arguments.command == "serve":
        roles.serve(arguments.host, arguments.port, arguments.data_dir, arguments.workers)
    elif arguments.command == "api":
        roles.api(arguments.host, arguments.port)
    elif arguments.command == "worker":
        roles.worker(arguments.concurrency)
    else:
        roles.compile_kernels()
    return 0
