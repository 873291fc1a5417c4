"""The product outside its checkout: as a wheel, and as Compose would run it."""

import json
import re
import shutil
import subprocess
import sys

import yaml
from harness import ROOT, TINY, Api, environment, free_port


def test_the_wheel_holds_all_that_the_service_needs(processes, tmp_path):
    """It is built from exactly what the Dockerfile copies."""
    source, site = tmp_path / "source", tmp_path / "site"
    source.mkdir()
    for names in re.findall(r"^COPY (.+) /source", (ROOT / "Dockerfile").read_text(), re.MULTILINE):
        subprocess.run(["cp", "-R", *(ROOT / name for name in names.split()), source], check=True)
    install = [
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        site,
        source,
    ]
    subprocess.run([sys.executable, "-m", *install], check=True)
    shutil.rmtree(source)
    where = [sys.executable, "-c", "import planted_service; print(planted_service.__file__)"]
    assert str(site) in subprocess.check_output(
        where, env=environment(PYTHONPATH=str(site)), cwd=site, text=True
    )
    api = processes.serve(
        workers=1, PYTHONPATH=str(site), PLANTED_CACHE_DIR=str(tmp_path / "cache")
    )
    assert api.run("solve", **TINY)["solver"] == "degree"
    assert "Hidden clique" in api.get("/").text and api.get("/static/pages.js").is_success
    assert processes.log.read_text().count("Compiling kernels") == 1


def test_the_commands_of_compose_work_as_plain_processes(processes):
    text = (ROOT / "docker-compose.yml").read_text()
    services = yaml.safe_load(re.sub(r"\$\{(\w+)[^}]*\}", r"\1", text))["services"]
    assert "ports" not in services["redis"] and "ports" not in services["worker"]
    api, redis_port = (
        Api(free_port(), headers={"Authorization": "Bearer PLANTED_API_KEY"}),
        free_port(),
    )
    processes.start(*services["redis"]["command"], "--bind", "127.0.0.1", "--port", redis_port)
    for role in ("api", "worker", "worker"):
        local = json.dumps(services[role]).replace("redis:6379", f"127.0.0.1:{redis_port}")
        service = json.loads(local.replace("0.0.0.0", "127.0.0.1").replace("8000", str(api.port)))
        processes.start("planted", *service["command"], **service["environment"])
    assert api.ready().run("solve", **TINY)["solver"] == "degree"
