"""A problem is one folder and one line: tests/toy then works through every interface."""

import ast
import json
import subprocess
import sys

import pytest
from harness import ROOT, Api, environment, free_port

from planted.problems import PROBLEMS

PATH = {"PYTHONPATH": str(ROOT / "tests")}
MAIN = "import sys, toy.register; from planted_service.cli.main import main; sys.exit(main())"
MODEL = {"problem": "toy", "n": 40, "q": 0.2}
SWEEP = {"model": MODEL, "grid": {"readings": [1, 9, 41]}, "trials": 10, "seed": 1}


def python(*words, **options):
    command = [sys.executable, *map(str, words)]
    done = subprocess.run(
        command, env=environment(**PATH), capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_toy_is_served_swept_and_drawn(processes):
    api = Api(free_port())
    flags = ["--port", api.port, "--data-dir", processes.folder, "--workers", 1]
    processes.start(sys.executable, "-c", MAIN, "serve", *flags, **PATH)
    assert api.ready().read("/v1/solvers")[-1]["problems"] == ["toy"]
    assert "Noisy readings" in api.get("/").text and "margin" in api.get("/openapi.json").text

    instance = api.create("/v1/instances/generate", **MODEL, readings=41, seed=1)
    solve = api.ended(api.submit("solve", instance=instance["id"]))
    metrics = solve["result"]["metrics"]
    assert metrics["exact"] and metrics["significant"]
    assert f"Won by {metrics['margin']} readings." in api.get(f"/jobs/{solve['id']}").text
    assert api.get(f"/v1/jobs/{solve['id']}/plot.png").is_success
    upload = api.upload(api.get(f"/v1/instances/{instance['id']}/file").content, "toy")
    assert api.run("solve", instance=upload["id"], target=100)["stopped"] == "target"

    sweep = api.ended(api.submit("sweep", **SWEEP))
    first, _, last = sweep["result"]["points"]
    assert (first["rate"], last["rate"]) == (0, 1)
    assert last["means"]["margin"] == pytest.approx(last["theory"]["margin"], rel=0.05)
    assert "three sigma" in api.get(f"/v1/jobs/{sweep['id']}/plot.svg").text
    search = api.run("threshold", model=MODEL, vary="readings", range=[1, 41], seed=1)
    assert 3 < search["thresholds"][0]["value"] < 9


def test_the_toy_is_on_the_command_line():
    flags = ["--problem", "toy", "--n", 5, "--readings", 3, "--q", 0]
    file = python("-c", MAIN, "generate", *flags)
    result = python("-c", MAIN, "solve", "-", "--problem", "toy", "--json", input=file)
    assert json.loads(result)["metrics"]["margin"] == 15


def test_the_toy_meets_the_conformance_tests():
    tests = ROOT / "tests/library/test_conformance.py"
    report = python("-m", "pytest", "-p", "toy.register", "-k", "toy", tests, cwd=ROOT)
    assert "7 passed" in report


def test_no_code_outside_the_problems_compares_a_name():
    for folder in ("planted", "service", "worker"):
        for path in (ROOT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text())):
                if isinstance(node, ast.Compare | ast.Match) and "problems" not in path.parts:
                    texts = {
                        each.value for each in ast.walk(node) if isinstance(each, ast.Constant)
                    }
                    assert not texts & set(PROBLEMS), f"{path}:{node.lineno}"


def test_help_and_validation_stay_light():
    code = """
import contextlib, sys
from planted_service.cli.arguments import parse_arguments
with contextlib.suppress(SystemExit):
    parse_arguments(["--help"])
assert "pydantic" not in sys.modules
from planted.specs.requests import SolveRequest
SolveRequest(model={"problem": "clique", "n": 9, "k": 3}, solver="amp")
assert not {"numba", "numpy"} & set(sys.modules)
"""
    assert "threshold" in python("-c", code)
