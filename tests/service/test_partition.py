"""Workers on hosts of their own, made here as network namespaces, and cut off from Redis."""

import os
import shutil
import subprocess

import pytest
from harness import Api, free_port, timeless, until

import planted

SWEEP = {
    "model": {"problem": "clique", "n": 1000},
    "grid": {"k": [36, 40]},
    "solvers": ["spectral"],
}
SWEEP |= {"trials": 3000, "seed": 1}


def ip(command):
    subprocess.run(["ip", *command.split()], check=True, capture_output=True)


@pytest.fixture
def hosts():
    """A hub, which forwards nothing, and two hosts that are each wired to it alone."""
    names = [f"planted-{os.getpid()}-{role}" for role in ("hub", "a", "b")]
    if (
        not shutil.which("ip")
        or subprocess.run(["ip", "netns", "add", names[0]], capture_output=True).returncode
    ):
        pytest.skip("making network namespaces needs root and iproute2")
    try:
        ip(f"-n {names[0]} link set lo up")
        for number, name in enumerate(names[1:]):
            ip(f"netns add {name}")
            ip(f"-n {names[0]} link add wire{number} type veth peer name wire netns {name}")
            for place, device, end in ((names[0], f"wire{number}", 1), (name, "wire", 2)):
                ip(f"-n {place} addr add 192.0.2.{4 * number + end}/30 dev {device}")
                ip(f"-n {place} link set {device} up")
        yield names
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], capture_output=True)


def test_two_hosts_share_a_sweep_through_a_partition(hosts, processes):
    hub, api, socket = hosts[0], Api(free_port()), processes.folder / "s"
    durable = ["--appendonly", "yes", "--appendfsync", "always", "--protected-mode", "no"]
    processes.start("ip", "netns", "exec", hub, "redis-server", "--unixsocket", "s", *durable)
    processes.start("planted", "api", "--port", api.port, PLANTED_REDIS_URL=f"unix://{socket}")
    for number, host in enumerate(hosts[1:]):
        url = f"redis://192.0.2.{4 * number + 1}"
        worker = ["ip", "netns", "exec", host, "planted", "worker", "--concurrency", 1]
        processes.start(*worker, PLANTED_REDIS_URL=url, PLANTED_LEASE_SECONDS="3")

    def shows(line):
        return lambda: line in api.get("/metrics").text

    until(shows('planted_workers{pool="bulk"} 2'))
    job = api.submit("sweep", **SWEEP)
    until(lambda: api.job(job)["progress"]["done"] > 1000)
    ip(f"-n {hub} link set wire0 down")
    until(shows('planted_workers{pool="bulk"} 1'))
    assert timeless(api.finish(job)) == timeless(planted.sweep(**SWEEP).model_dump())

    # Once healed, the host that was cut off works again, and its late report counts for nothing.
    ip(f"-n {hub} link set wire0 up")
    ip(f"-n {hub} link set wire1 down")
    api.run("sweep", **SWEEP | {"trials": 10})
    assert api.job(job)["progress"]["done"] == 6000
