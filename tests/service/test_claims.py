"""External solvers on a service: over HTTP, through the client, and from the command line."""

import csv
import json
import subprocess
import sys

import pytest
import redis
from harness import ROOT, TINY, Cluster, environment, timeless, until
from own import CLIQUE, SWEEP, by_degree, degree_line

import planted
from planted.specs.claims import ClaimAnswer

MINE = {"external": "mine"}
ONE = {"model": CLIQUE | {"k": 70}, "solvers": [MINE], "seed": 1}


@pytest.fixture
def client(api):
    with planted.Client(api.url, progress=False) as opened:
        yield opened


def take(api, job, count=1):
    """It waits until some are free."""
    path = f"/v1/jobs/{job['id']}/claims"
    return until(lambda: api.create(path, solver="mine", count=count)["claims"])


def answer(api, claim, **body):
    return api.post(f"/v1/claims/{claim['id']}/answer", json=body).status_code


def solution(api, claim):
    file = api.get(f"/v1/claims/{claim['id']}/file").content
    return planted.solve(planted.read(file, "clique")).vertices


def unordered(result):
    rows = sorted(timeless(result.trial_rows()), key=lambda row: (row["solver"], row["seed"]))
    return timeless(result.model_dump()), rows


@pytest.mark.parametrize("kind", ["sweep", "threshold"])
def test_a_service_gives_what_this_machine_gives(client, kind, tmp_path):
    def moody(instance):
        return by_degree(instance) if instance.random_state % 7 else ["0"]

    search = {"model": CLIQUE, "vary": "k", "range": [8, 90], "precision": 0.2, "seed": 1}
    request = SWEEP | {"trials": 24, "width": 0.3} if kind == "sweep" else search
    script = planted.Command("script", degree_line(tmp_path))
    request = request | {"solvers": [moody, "spectral", script, "degree"]}
    remote, local = (getattr(place, kind)(**request) for place in (client, planted))
    assert unordered(remote) == unordered(local) and len(local.failures) > 1


def test_the_first_answer_stands_and_a_malformed_one_may_be_sent_again(api):
    job = api.submit("sweep", **ONE, trials=2)
    first, second = take(api, job, 5)
    assert first["params"] == {"n": 120, "k": 70, "p": 0.5} and "seed" not in json.dumps(first)
    for wrong in ({"vertices": ["121"]}, {"assignment": [1]}, {}, {"vertices": [], "error": "x"}):
        assert answer(api, first, **wrong) == 422
    assert answer(api, first, vertices=solution(api, first), seconds=2) == 204
    assert answer(api, first, vertices=["1"]) == 409
    assert api.get(f"/v1/claims/{first['id']}/file").status_code == 409
    assert answer(api, second, error="<b>no luck</b>") == 204
    result = api.finish(job)
    (point,) = result["points"]
    assert (point["successes"], point["errors"], point["means"]["seconds"]) == (1, 1, 2)
    assert result["failures"] == [{"params": {}, "solver": "mine", "reason": "<b>no luck</b>"}]
    assert "&lt;b&gt;no luck" in api.get(f"/jobs/{job['id']}").text
    assert api.create(f"/v1/jobs/{job['id']}/claims", solver="mine") == {
        "status": "succeeded",
        "claims": [],
    }


def test_tiny_files_come_with_their_claims_and_answers_go_together(api):
    job = api.submit("sweep", **ONE | {"grid": {"n": [120, 121, 500]}}, trials=1)
    path = f"/v1/jobs/{job['id']}/claims"
    tiny, other, large = until(
        lambda: api.create(path, solver="mine", count=3, format="mtx")["claims"]
    )
    assert tiny["file"] == api.get(f"/v1/claims/{tiny['id']}/file?format=mtx").text
    assert "file" not in large
    answers = {tiny["id"]: {"vertices": solution(api, tiny)}, large["id"]: {"error": "too large"}}
    receipt = api.create("/v1/claims/answers", answers=answers | {other["id"]: {"vertices": ["0"]}})
    assert receipt == {"malformed": {other["id"]: "vertices: no vertex is named '0'"}, "closed": []}
    receipt = api.create("/v1/claims/answers", answers=answers | {other["id"]: {"vertices": []}})
    assert receipt == {"malformed": {}, "closed": list(answers)}
    assert [point["rate"] for point in api.finish(job)["points"]] == [1, 0, 0]


def test_times_are_the_users_word(api):
    job = api.submit("sweep", **ONE | {"model": CLIQUE, "grid": {"k": [70, 71, 72, 73]}}, trials=1)
    for claim, seconds in zip(take(api, job, 4), [None, 9, 10.5, 12], strict=True):
        assert answer(api, claim, vertices=solution(api, claim), seconds=seconds) == 204
    points = api.finish(job)["points"]
    found = [(p["rate"], p["timeouts"], p["time_to_solution"], p["external"]) for p in points]
    assert found == [(1, 0, None, True), (1, 0, 9, True), (1, 1, 10.5, True), (0, 1, None, True)]


def test_a_claim_expires_is_renewed_and_is_released(api):
    job = api.submit("sweep", **ONE, trials=3, time_limit=0.01)
    (lost,) = take(api, job)
    kept, released = take(api, job, 2)
    assert api.delete(f"/v1/claims/{released['id']}").status_code == 204
    assert take(api, job)[0]["id"] == released["id"] and answer(api, released, vertices=[]) == 204

    def renew_and_ask():
        renewed = api.create(f"/v1/claims/{kept['id']}/renew")
        assert renewed["expires_at"] >= kept["expires_at"]
        return api.create(f"/v1/jobs/{job['id']}/claims", solver="mine", count=9)["claims"]

    assert [claim["id"] for claim in until(renew_and_ask)] == [lost["id"]]
    assert [answer(api, claim, vertices=[]) for claim in (lost, kept)] == [204, 204]
    assert api.finish(job)["points"][0]["trials"] == 3


def test_wrong_claims_are_explained(api):
    job = api.submit("sweep", **ONE)
    (claim,) = take(api, job)
    assert "solvers: mine" in api.post(f"/v1/jobs/{job['id']}/claims", json={"solver": "x"}).text
    assert api.get(f"/v1/claims/{claim['id']}/file?format=gif").status_code == 422
    assert answer(api, {"id": "nonsense"}, vertices=[]) == 404
    assert answer(api, {"id": f"{job['id']}-0-50"}, vertices=[]) == 409  # nobody has taken it
    solve = api.submit("solve", **TINY)
    assert api.post(f"/v1/jobs/{solve['id']}/claims", json={"solver": "x"}).status_code == 409
    api.create(f"/v1/jobs/{job['id']}/cancel")
    assert answer(api, claim, vertices=[]) == 409
    api.delete(f"/v1/jobs/{job['id']}")
    assert answer(api, claim, vertices=[]) == 404
    assert api.post(f"/v1/jobs/{job['id']}/claims", json={"solver": "mine"}).status_code == 404


def test_a_blind_job_shows_no_seed_until_it_ends(api):
    seed = 987654321012
    job = api.submit(
        "sweep", **ONE | {"seed": seed, "solvers": ["degree", MINE]}, blind=True, trials=2
    )
    first, second = take(api, job, 2)
    answer(api, first, vertices=["1"])
    base = f"/v1/jobs/{job['id']}"
    paths = [
        base,
        f"/jobs/{job['id']}",
        *(f"{base}/{end}" for end in ("points.csv", "trials.csv", "plot.svg")),
    ]

    def trial_seeds():
        return {
            row["seed"] for row in csv.DictReader(api.get(f"{base}/trials.csv").text.splitlines())
        }

    assert str(seed) not in json.dumps(job) + "".join(api.get(path).text for path in paths)
    assert trial_seeds() == {""}
    answer(api, second, vertices=["1"])
    api.finish(job)
    assert all(str(seed) in api.get(path).text for path in paths) and len(trial_seeds() - {""}) == 2
    assert api.post(f"{base}/extend", json={"trials": 1}).status_code == 409


def test_a_claim_on_a_stored_instance_hides_its_names_and_its_truth(api):
    secret = api.create("/v1/instances/generate", **CLIQUE, k=70, blind=True)
    named = api.upload(b"Ana Bo\nBo Cy\n", filename="friends.txt")
    ids = [secret["id"], named["id"]]
    job = api.submit("sweep", instances=ids, targets={"friends": 2}, solvers=[MINE], trials=1)
    first, second = take(api, job, 2)
    assert api.delete(f"/v1/instances/{named['id']}").status_code == 204  # the job keeps it
    assert b"Ana" not in api.get(f"/v1/claims/{second['id']}/file?format=json").content
    assert answer(api, first, vertices=solution(api, first)) == answer(api, second, vertices=[2, 3])
    blind, friends = api.finish(job)["points"]
    assert (blind["best"], blind["rate"], "overlap" in blind["means"]) == (70, None, False)
    assert (friends["params"]["name"], friends["rate"], second["target"]) == ("friends.txt", 1, 2)


def test_an_extension_goes_on_pairing(client):
    job = client.submit("sweep", **SWEEP, solvers=["spectral", {"external": "by_degree"}])
    longer = client.extend(client.join(job, [by_degree]), 4)
    remote = client.result(client.join(longer, [by_degree]))
    local = planted.sweep(**SWEEP | {"trials": 10}, solvers=["spectral", by_degree])
    assert unordered(remote) == unordered(local)


def test_a_broken_machine_leaves_no_miss_and_a_broken_submitter_no_job(client):
    job = client.submit("sweep", **SWEEP, solvers=[{"external": "by_degree"}])
    with pytest.raises(planted.SolverFailed, match="exit code 1"):
        client.join(job, [planted.Command("by_degree", "false")])
    slow_then_broken = iter([ClaimAnswer(error="too slow", seconds=10)])
    broken = planted.Command("by_degree", "false")
    broken.solve = lambda *_: next(slow_then_broken, ClaimAnswer(error="broken"))
    with pytest.raises(planted.SolverFailed, match="broken"):
        client.join(job, [broken], workers=1)
    assert {point.errors for point in client.join(job, [by_degree]).result.points} == {0}
    with pytest.raises(planted.SolverFailed):
        client.sweep(**SWEEP, solvers=[lambda _: None], title="broken")
    assert next(job.status for job in client.jobs() if job.title == "broken") == "canceled"


def test_a_waiting_job_holds_no_core_and_its_claims_survive_a_restart(processes):
    cluster = Cluster(processes)
    api = cluster.api
    job = api.submit("sweep", **ONE | {"solvers": ["degree", MINE]}, trials=2, time_limit=600)
    first, second = take(api, job, 2)
    assert answer(api, first, vertices=solution(api, first)) == 204
    assert api.run("sweep", model=TINY["model"], trials=1)  # on the only process of its pool
    for role in ("redis", "api", "worker0"):
        cluster.kill(role)
        cluster.start(role)
    api.ready()
    assert api.create(f"/v1/jobs/{job['id']}/claims", solver="mine")["claims"] == []
    assert [answer(api, claim, vertices=["1"]) for claim in (first, second)] == [409, 204]
    (comparison,) = api.finish(job)["comparisons"]
    assert (comparison["only_first"], comparison["only_second"]) == (1, 0)
    api.delete(f"/v1/jobs/{job['id']}")
    assert not redis.Redis(port=cluster.redis_port).keys(f"*{job['id']}*")


def command_line(folder, *words, code=0):
    options = {"cwd": folder, "env": environment(), "capture_output": True, "text": True}
    done = subprocess.run(["planted", *words], **options)
    assert done.returncode == code and "Traceback" not in done.stderr, done.stderr
    return done


def test_a_machine_joins_from_the_command_line(api, tmp_path):
    job = api.submit("sweep", **SWEEP, solvers=[MINE])
    assert f"planted join {job['id']}" in api.get(f"/jobs/{job['id']}").text
    words = ["join", job["id"], "--url", api.url, "--command"]
    assert "solvers: mine" in command_line(tmp_path, *words, "other=true", code=2).stderr
    assert "first 10 trials" in command_line(tmp_path, *words, "mine=true", code=1).stderr
    done = command_line(tmp_path, *words, f"mine={degree_line(tmp_path)}")
    assert "errors" in done.stdout and "its times are its user's word" in done.stderr
    assert [point["rate"] for point in api.finish(job)["points"]][::2] == [0, 1]


def test_a_folder_of_files_in_one_command(api, tmp_path):
    (folder := tmp_path / "set").mkdir()
    for n in (5, 10):
        (folder / f"ring{n}.txt").write_text("".join(f"v{v} v{(v + 1) % n}\n" for v in range(n)))
    (folder / "README.md").write_text("Two rings")
    (folder / "targets.csv").write_text("name,best\nring5,4\nring10,10\nring99,98\n")
    words = ["sweep", "--files", "set", "--problem", "maxcut", "--trials", "2", "--seed", "1"]
    words += [
        "--command",
        "same=awk 'NR == 1 {for (i = 0; i < $1; i++) print 1}'",
        "--format",
        "gset",
    ]
    for place in ([], ["--url", api.url]):
        done = command_line(tmp_path, *words, *place, "--plot", "profile.pdf", "--csv", "p.csv")
        rows = csv.DictReader((tmp_path / "p.csv").read_text().splitlines())
        assert [(row["name"], row["solver"], row["best"], row["rate"]) for row in rows] == [
            ("ring5.txt", "auto", "4", "1.0"),
            ("ring5.txt", "same", "0", "0.0"),
            ("ring10.txt", "auto", "10", "1.0"),
            ("ring10.txt", "same", "0", "0.0"),
        ]
        assert "time to solution" in done.stdout and (tmp_path / "profile.pdf").stat().st_size
    (folder / "torn.txt").write_text("p edge 2 1\ne 1 3\n")
    for place in ([], ["--url", api.url]):
        assert "torn.txt: line 2" in command_line(tmp_path, *words, *place, code=2).stderr


def test_the_example_that_speaks_http(api):
    script = ROOT / "examples/solvers/claims.py"
    printed = subprocess.check_output([sys.executable, "-S", script, api.url], text=True)
    assert "top degrees {'k': 30} 0.0" in printed and "auto {'k': 70} 1.0" in printed
