"""A long solve shows its best answer, and neither a cancel nor a crash loses it."""

import csv
import io
import json
import signal
import subprocess

import dimod
import networkx as nx
import pytest
import redis
from harness import ENDLESS, Cluster, environment, until

import planted

GLASS = {"model": {"problem": "ising", "family": "sk", "n": 300, "seed": 1}, "target": -1000}


def best(api, job):
    return api.job(job)["progress"].get("best")


def energy(result):
    return planted.score(planted.generate(**GLASS["model"]), assignment=result["assignment"]).energy


def test_a_cancel_returns_the_best_so_far(api):
    job = api.submit("solve", **GLASS, time_limit=600)
    with api.stream("GET", f"/v1/jobs/{job['id']}/events") as events:
        states = (json.loads(line[5:]) for line in events.iter_lines() if line.startswith("data:"))
        seen = next(state["progress"]["best"] for state in states if "best" in state["progress"])
    assert "best so far" in api.get(f"/jobs/{job['id']}").text
    job = api.create(f"/v1/jobs/{job['id']}/cancel")
    result = job["result"]
    assert (job["status"], result["stopped"]) == ("canceled", "canceled")
    assert energy(result) == result["metrics"]["energy"] == result["trace"][-1][1] <= seen
    assert api.job(job) == job and api.get(f"/v1/jobs/{job['id']}/plot.png").is_success


def test_a_crash_loses_neither_the_best_nor_the_time(processes):
    cluster = Cluster(processes, PLANTED_LEASE_SECONDS="2")
    api = cluster.api
    store = redis.Redis(port=cluster.redis_port)
    job = api.submit("solve", **GLASS, time_limit=100_000)
    until(lambda: best(api, job))
    cluster.kill("worker0")
    seen = best(api, job)
    store.hset(f"planted:job:{job['id']}", "used_seconds", 99_999.9)  # as if it had run for a day
    cluster.start("worker0")
    result = api.finish(job)
    assert energy(result) <= seen and result["metrics"]["seconds"] >= 100_000

    job = api.submit("solve", **GLASS, time_limit=100_000)
    until(lambda: best(api, job))
    cluster.kill("worker0")
    job = api.create(f"/v1/jobs/{job['id']}/cancel")  # with no worker to hand anything in
    assert (energy(job["result"]), job["result"]["stopped"]) == (
        job["progress"]["best"],
        "canceled",
    )
    assert not store.keys("*checkpoint*")


def test_ctrl_c_prints_the_best_so_far(api, tmp_path):
    (file := tmp_path / "g.clq").write_bytes(planted.write(planted.generate(**ENDLESS["model"])))
    flags = ["--problem", "clique", "--target", "99", "--time-limit", "600", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    signal.signal(signal.SIGINT, signal.default_int_handler)  # in case it was inherited as ignored
    command = ["planted", "solve", file, *flags, "--url", api.url]
    with subprocess.Popen(command, env=environment(), **pipes) as process:
        job = {"id": next(line.split()[1] for line in process.stderr if line.startswith("job "))}
        seen = until(lambda: best(api, job))
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate()[0])
    assert process.returncode == 130 and len(result["vertices"]) >= seen


@pytest.mark.parametrize("problem", ["maxcut", "clique", "qubo"])
def test_the_answer_by_name(api, problem):
    names = ["Li, Wei", "=1+1", "<Zoë>"]
    text = 'source,target,weight\n"Li, Wei",=1+1,2\n=1+1,<Zoë>,3\n'
    job = api.submit(
        "solve",
        instance=api.upload(
            text.encode(), problem, **{"sense": "max"} if problem == "qubo" else {}
        )["id"],
    )
    result = api.finish(job)
    values = result.get("assignment") or [int(name in result["vertices"]) for name in names]
    rows = list(csv.DictReader(api.get(f"/v1/jobs/{job['id']}/answer.csv").text.splitlines()))
    assert [(row["vertex"].lstrip("'"), int(row["value"])) for row in rows] == list(
        zip(names, values, strict=True)
    )
    assert rows[1]["vertex"] == "'=1+1" and rows[0]["version"] == planted.__version__
    graph = nx.read_graphml(io.BytesIO(api.get(f"/v1/jobs/{job['id']}/answer.graphml").content))
    assert (
        list(graph.nodes(data="value")) == list(zip(names, values, strict=True))
        and graph.size() == 2
    )


def test_the_sampler_on_a_service_leaves_no_instance(api):
    bqm = dimod.generators.gnp_random_bqm(12, 0.6, "BINARY", random_state=1)
    before = api.read("/v1/instances?limit=1")
    samples = planted.PlantedSampler(api.url).sample(bqm, num_reads=3)
    assert samples.first.energy == pytest.approx(dimod.ExactSolver().sample(bqm).first.energy)
    assert samples.info["energy"] == pytest.approx(samples.first.energy) and len(samples) == 3
    assert api.read("/v1/instances?limit=1") == before


def test_a_claim_has_the_planted_energy_as_its_target(api):
    def told(instance):
        return planted.solve(instance, target=instance.target + 0, time_limit=100)

    model = {"problem": "ising", "family": "wishart", "alpha": 1}
    result = planted.Client(api.url).sweep(
        model=model, grid={"n": [12, 20]}, solvers=[told], trials=2
    )
    assert [point.rate for point in result.points] == [1, 1]


def test_a_qubo_at_the_command_line(api, tmp_path):
    def run(line):
        options = {"cwd": tmp_path, "env": environment(), "text": True}
        return subprocess.check_output(["planted", *line.split()], **options)

    run("generate --problem ising --family tile --n 16 --p2 1 --format qbsolv -o tile.qubo")
    first = run("solve tile.qubo --problem qubo --json --solutions 2 --graphml tile.graphml")
    (tmp_path / "first.json").write_text(first)
    again = json.loads(
        run(f"solve tile.qubo --problem qubo --json --start first.json --url {api.url}")
    )
    assert again["trace"] == [[0, -32]] and len(nx.read_graphml(tmp_path / "tile.graphml")) == 16
