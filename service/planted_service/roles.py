"""`planted serve`, `planted api` and `planted worker`."""

import contextlib
import functools
import importlib
import signal
import socket
from pathlib import Path

import redis

from planted.errors import InvalidInput
from planted.specs.catalog import SOLVERS
from planted_service.access import is_loopback
from planted_service.private_redis import PrivateRedis, default_folder
from planted_service.supervisor import Supervisor
from planted_worker import logs
from planted_worker.database import Database
from planted_worker.settings import Settings, load_settings

_GREETING = """
planted is ready at {url} (pages), with its API described at {url}/docs
{storage} Ctrl-C stops it. Try:

  curl {url}/v1/jobs/solve -H 'Prefer: wait=30'{key} \\
    --json '{{"model": {{"problem": "clique", "n": 1000, "k": 20}}}}'
"""


def _listen(host: str, port: int, settings: Settings) -> socket.socket:
    if not is_loopback(host) and settings.api_key is None:
        raise InvalidInput(f"{host} is not a loopback address, so PLANTED_API_KEY must be set")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=4096)
    except (OSError, OverflowError) as error:
        raise InvalidInput(f"cannot listen on {host} port {port}: {error}; try --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _start_pools(
    supervisor: Supervisor, settings: Settings, processes: int, *inherited: socket.socket
) -> None:
    from planted_worker.pool import run_pool
    from planted_worker.queue import LANES, Lane

    def run(lane: Lane) -> None:
        for listener in inherited:
            listener.close()
        run_pool(settings, lane, processes)

    for lane in LANES:
        supervisor.start(f"{lane} pool", functools.partial(run, lane))


def _upgrade(database: Database) -> None:
    from planted_worker.migrations import upgrade  # which loads the kernels

    upgrade(database)


def compile_kernels() -> None:
    """Importing a module compiles its kernels, or reads them from the cache."""
    for module in ("formats", "models", "solving", *(f"solvers.{s.module}" for s in SOLVERS)):
        importlib.import_module(f"planted.{module}")


def api(host: str, port: int) -> None:
    logs.configure()
    settings = load_settings()
    database, listener = Database(settings), _listen(host, port, settings)
    from planted_service.app import run_api

    database.wait_until_fit(_upgrade)
    run_api(settings, listener)


def worker(processes: int) -> None:
    logs.configure()
    settings = load_settings()
    database = Database(settings)
    compile_kernels()
    database.wait_until_fit(_upgrade)
    with Supervisor() as supervisor:
        _start_pools(supervisor, settings, processes)
        while True:
            supervisor.tend()


def serve(host: str, port: int, data_dir: Path | None, processes: int) -> None:
    logs.configure()
    settings, data_dir = load_settings(), data_dir or default_folder()
    listener = _listen(host, port, settings)
    with contextlib.ExitStack() as stack:
        private = None if settings.redis_url else PrivateRedis(data_dir)
        if private:
            stack.callback(private.tidy)
            settings = settings.model_copy(update={"redis_url": private.url})
        supervisor = stack.enter_context(Supervisor())
        if private:
            supervisor.start("Redis", private.execute, signal.SIGTERM)
        compile_kernels()
        from planted_service.app import run_api
        from planted_worker.status import live_workers

        database = Database(settings)
        database.wait_until_fit(_upgrade, supervisor.tend)
        supervisor.start("API", lambda: run_api(settings, listener))
        _start_pools(supervisor, settings, processes, listener)
        with contextlib.suppress(redis.RedisError):
            while not all(live_workers(database).values()):
                supervisor.tend()
        shown = f"[{host}]" if ":" in host else host
        greeting = _GREETING.format(
            url=f"http://{shown}:{listener.getsockname()[1]}",
            storage=f"Data is kept in {data_dir}." if private else "Data is kept in your Redis.",
            key=' -H "Authorization: Bearer $PLANTED_API_KEY"' * bool(settings.api_key),
        )
        print(greeting, flush=True)
        while True:
            supervisor.tend()
