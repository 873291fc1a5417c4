import json
import signal
import subprocess

import pytest
from harness import ENDLESS, environment, free_port, timeless, until

SWEEP = {
    "model": {"problem": "clique", "n": 80},
    "grid": {"k": [10, 30]},
    "solvers": ["spectral"],
    "trials": 5,
}


@pytest.fixture
def run(tmp_path):
    def command(line, stdin="", code=0):
        options = {"cwd": tmp_path, "env": environment(), "capture_output": True, "text": True}
        done = subprocess.run(["planted", *line.split()], input=stdin, **options)
        assert done.returncode == code and "Traceback" not in done.stderr, done.stderr
        return done

    return command


def test_here_and_on_a_service_give_the_same(run, api, tmp_path):
    results = []
    for place in ("", f"--url {api.url}"):
        graph = run(
            f"generate --problem clique --n 90 --k 20 --seed 1 --truth t.json {place}"
        ).stdout
        solved = json.loads(
            run(f"solve - --problem clique --json --plot m.png {place}", graph).stdout
        )
        assert solved["vertices"] == json.loads((tmp_path / "t.json").read_text())["vertices"]
        files = "--csv p.csv --trials-csv t.csv --plot p.svg"
        swept = json.loads(
            run(f"sweep - --seed 1 --json {files} {place}", json.dumps(SWEEP)).stdout
        )
        sizes = [len((tmp_path / name).read_text().splitlines()) for name in ("p.csv", "t.csv")]
        results.append(timeless([graph, solved, swept, sizes, (tmp_path / "m.png").read_bytes()]))
    assert results[0] == results[1]


def test_a_summary_a_missed_target_and_a_safe_csv(run, tmp_path):
    done = run(
        "solve - --problem maxcut --target 3 --csv out.csv", "=1+1 b\nb -7\n-7 =1+1\n", code=3
    )
    assert "a cut of 2. It is proved optimal." in done.stdout
    names = [line.split(",")[0] for line in (tmp_path / "out.csv").read_text().splitlines()]
    assert names == ["vertex", "'=1+1", "b", "-7"]


@pytest.mark.parametrize(
    ("line", "stdin", "cause"),
    [
        ("solve absent.txt --problem xor", "", "cannot read absent.txt"),
        ("solve - --problem xor --option q", "1 2", "NAME=NUMBER"),
        ("solve - --problem xor --plot no/such.png", "1 2", "cannot write"),
        ("solve - --problem clique", "p edge 2 1\ne 1 3", "line 2"),
        ("sweep -", "{", "not JSON"),
        ("threshold -", json.dumps(SWEEP), "vary"),
        ("generate --problem clique --n 5.5 --k 1", "", "model.clique.n"),
        ("sweep", "", "give a spec, or --files"),
        ("sweep --files .", "", "needs --problem"),
        ("sweep - --command ./solver", json.dumps(SWEEP), "NAME=LINE"),
        ("sweep - --command x=true --format gif", json.dumps(SWEEP), "'gif' is not supported"),
        ("worker", "", "PLANTED_REDIS_URL"),
    ],
)
def test_mistakes_are_explained(run, line, stdin, cause):
    assert cause in run(line, stdin, code=2).stderr


def test_an_absent_service(run):
    assert "cannot reach" in run(f"jobs --url 127.0.0.1:{free_port()}", code=1).stderr


def test_jobs_are_listed_canceled_and_watched(run, api):
    endless, sweep = api.submit("solve", **ENDLESS), api.submit("sweep", **SWEEP)
    assert "is canceled" in run(f"jobs cancel {endless['id']} --url {api.url}").stderr
    assert "95% interval" in run(f"jobs watch {sweep['id']} --url {api.url}").stdout
    assert endless["id"] in run(f"jobs list --status canceled --url {api.url}").stdout


@pytest.mark.parametrize(
    ("sent", "is_remote"), [(signal.SIGINT, False), (signal.SIGINT, True), (signal.SIGTERM, False)]
)
def test_an_interrupt_keeps_what_is_done(api, tmp_path, sent, is_remote):
    (tmp_path / "spec.json").write_text(json.dumps(SWEEP | {"trials": 10**6}))
    command = [
        "planted",
        "sweep",
        tmp_path / "spec.json",
        "--json",
        *(["--url", api.url] * is_remote),
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    signal.signal(signal.SIGINT, signal.default_int_handler)  # in case it was inherited as ignored
    with subprocess.Popen(command, env=environment(), **pipes) as process:
        progress = b""
        while b"trials/s" not in progress:
            progress += (more := process.stderr.read1())
            assert more, progress
        process.send_signal(sent)
        points = json.loads(process.communicate()[0])["points"]
    assert process.returncode == 130 and 0 < points[0]["trials"] < 10**6


def test_a_killed_search_goes_on_from_its_results(run, processes, tmp_path):
    search = {"model": SWEEP["model"], "vary": "k", "range": [5, 60], "precision": 0.01}
    (tmp_path / "spec.json").write_text(json.dumps(search | {"solvers": ["spectral"]}))
    line = "threshold spec.json --json --results kept.jsonl --thresholds-csv found.csv"
    process = processes.start("planted", *line.split())
    kept = tmp_path / "kept.jsonl"
    until(lambda: kept.exists() and kept.read_bytes().count(b"\n") > 3)
    processes.kill(process)
    resumed = json.loads(run(line).stdout)
    calm = json.loads(run(f"threshold spec.json --json --seed {resumed['seed']}").stdout)
    assert timeless(resumed) == timeless(calm)
    assert str(calm["thresholds"][0]["value"]) in (tmp_path / "found.csv").read_text()
