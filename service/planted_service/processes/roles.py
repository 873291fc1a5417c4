"""`planted serve`, `planted api` and `planted worker`."""

import contextlib
import functools
import importlib
import signal
import socket
from pathlib import Path

import redis

from planted.core.errors import InvalidInput
from planted_service.processes.private_redis import PrivateRedis, default_folder
from planted_service.processes.supervisor import Supervisor
from planted_service.web.access import is_loopback
from planted_service.wording import KEY_FLAG
from planted_worker import logs
from planted_worker.settings import Settings, load_settings
from planted_worker.store.database import Database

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
    from planted_worker.store.lanes import LANES, Lane
    from planted_worker.tasks.pool import run_pool

    def run(lane: Lane) -> None:
        for listener in inherited:
            listener.close()
        run_pool(settings, lane, processes)

    for lane in LANES:
        supervisor.start(f"{lane} pool", functools.partial(run, lane))


def _upgrade(database: Database) -> None:
    from planted_worker.store.migrations import upgrade

    upgrade(database)


def compile_kernels() -> None:
    """Importing a module compiles its kernels, or reads them from the cache."""
    importlib.import_module("planted.local")
    importlib.import_module("planted.solving").load_everything()


def api(host: str, port: int) -> None:
    logs.configure()
    settings = load_settings()
    database = Database(settings)
    listener = _listen(host, port, settings)
    from planted_service.web.app import run_api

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
            supervisor.poll()


def serve(host: str, port: int, data_dir: Path | None, processes: int) -> None:
    logs.configure()
    settings = load_settings()
    data_dir = data_dir or default_folder()
    listener = _listen(host, port, settings)
    with contextlib.ExitStack() as stack:
        private = None if settings.redis_url else PrivateRedis(data_dir)
        if private:
            stack.callback(private.remove_socket_folder)
            settings = settings.model_copy(update={"redis_url": private.url})
        supervisor = stack.enter_context(Supervisor())
        if private:
            supervisor.start("Redis", private.execute, signal.SIGTERM)
        compile_kernels()
        from planted_service.web.app import run_api
        from planted_worker.store.status import live_workers

        database = Database(settings)
        database.wait_until_fit(_upgrade, supervisor.poll)
        supervisor.start("API", lambda: run_api(settings, listener))
        _start_pools(supervisor, settings, processes, listener)
        with contextlib.suppress(redis.RedisError):
            while not all(live_workers(database).values()):
                supervisor.poll()
        shown = f"[{host}]" if ":" in host else host
        greeting = _GREETING.format(
            url=f"http://{shown}:{listener.getsockname()[1]}",
            storage=f"Data is kept in {data_dir}." if private else "Data is kept in your Redis.",
            key=KEY_FLAG if settings.api_key else "",
        )
        print(greeting, flush=True)
        while True:
            supervisor.poll()
