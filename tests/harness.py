"""Real processes for tests and benchmarks: `planted serve`, or its roles one by one."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil

BIN = Path(sys.executable).parent
ROOT = Path(__file__).parent.parent
TINY = {"model": {"problem": "clique", "n": 30, "k": 15}, "solver": "degree"}
ENDLESS = {"model": {"problem": "clique", "n": 2000, "k": 0}, "target": 100, "time_limit": 600}


def environment(**settings):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("PLANTED_") or name == "PLANTED_CACHE_DIR"
    }
    return inherited | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | settings


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def until(condition, seconds=120):
    """Poll for something true. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(httpx.TransportError):
            if value := condition():
                return value
        time.sleep(0.05)
    raise TimeoutError(f"{condition} did not come true")


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Api(httpx.Client):
    def __init__(self, port, **options):
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        super().__init__(base_url=self.url, timeout=120, trust_env=False, **options)

    def ready(self):
        until(lambda: self.get("/readyz").status_code == 200, 300)
        return self

    def read(self, path):
        return self.get(path).raise_for_status().json()

    def create(self, path, **body):
        reply = self.post(path, json=body)
        assert reply.is_success, reply.text
        return reply.json()

    def upload(self, data, problem="clique", **query):
        reply = self.post("/v1/instances", params={"problem": problem, **query}, content=data)
        assert reply.status_code == 201, reply.text
        return reply.json()

    def submit(self, kind, **request):
        return self.create(f"/v1/jobs/{kind}", **request)

    def job(self, job):
        return self.read(f"/v1/jobs/{job['id']}")

    def ended(self, job, seconds=200):
        def state():
            reply = self.get(f"/v1/jobs/{job['id']}", headers={"Prefer": "wait=5"})
            is_over = reply.is_success and reply.json()["status"] not in ("queued", "running")
            return is_over and reply.json()

        return until(state, seconds)

    def finish(self, job):
        job = self.ended(job)
        assert job["status"] == "succeeded", job
        return job["result"]

    def run(self, kind, **request):
        return self.finish(self.submit(kind, **request))


class Processes(contextlib.AbstractContextManager):
    """Whatever is started here is ended here."""

    def __init__(self, folder):
        self.folder, self.started = Path(folder), []
        self.log = self.folder / "log"

    def start(self, *command, **settings):
        with self.log.open("ab") as log:
            process = psutil.Popen(
                [str(word) for word in command],
                cwd=self.folder,
                env=environment(**settings),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.started.append(process)
        return process

    def serve(self, workers=2, **settings):
        api = Api(free_port())
        flags = ["--port", api.port, "--data-dir", self.folder / "data", "--workers", workers]
        self.server = self.start("planted", "serve", *flags, **settings)
        until(lambda: self.server.poll() is not None or api.get("/readyz").is_success, 300)
        assert self.server.poll() is None, self.log.read_text()
        return api

    def redis(self, port, *flags, host="127.0.0.1"):
        durable = ["--appendonly", "yes", "--appendfsync", "always", "--save", ""]
        return self.start("redis-server", "--bind", host, "--port", port, *durable, *flags)

    def kill(self, process):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        self.started.remove(process)

    def __exit__(self, *_):
        for process in self.started[::-1]:
            with contextlib.suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
                process.terminate()
                process.wait(20)
            self.kill(process)


class Cluster:
    """Redis, the API and workers as separate processes, each of which can be killed."""

    def __init__(self, processes, workers=1, **settings):
        self.processes, self.api, self.redis_port = processes, Api(free_port()), free_port()
        self.settings = {"PLANTED_REDIS_URL": f"redis://127.0.0.1:{self.redis_port}/0", **settings}
        self.running = {}
        for role in ["redis", "api", *(f"worker{number}" for number in range(workers))]:
            self.start(role)
        self.api.ready()

    def start(self, role):
        if role == "redis":
            self.running[role] = self.processes.redis(self.redis_port)
            return
        words = (
            ["api", "--port", self.api.port] if role == "api" else ["worker", "--concurrency", 1]
        )
        self.running[role] = self.processes.start("planted", *words, **self.settings)

    def kill(self, role):
        self.processes.kill(self.running.pop(role))


def pool_processes(supervisor):
    """The processes that run trials: the children of the supervisor's children."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return [leaf for pool in supervisor.children() for leaf in pool.children()]
    return []


def busy_process(supervisor):
    def find():
        leaves = pool_processes(supervisor)
        with contextlib.suppress(psutil.NoSuchProcess):
            before = [leaf.cpu_times().user for leaf in leaves]
            time.sleep(0.2)
            for leaf, used in zip(leaves, before, strict=True):
                if leaf.cpu_times().user - used > 0.03:
                    return leaf
        return None

    return until(find)


def timeless(result):
    """A result without what the clock decides."""
    if isinstance(result, dict):
        timed = ("seconds", "time_to_solution", "trace", "mean_seconds", "se_seconds")
        return {key: timeless(value) for key, value in result.items() if not key.startswith(timed)}
    return [timeless(item) for item in result] if isinstance(result, list) else result
