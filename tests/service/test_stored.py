"""What any release stored opens in this one, and an ended job's result never moves."""

import csv
import json
import signal
import tarfile

import pytest
import redis
from harness import ROOT, Cluster, free_port, until

from planted_worker.settings import Settings
from planted_worker.store import jobs, migrations
from planted_worker.store.database import FORMAT, Database
from planted_worker.store.handle import Store
from planted_worker.store.refusals import UnfitRedis
from planted_worker.tasks.queue import Queue

SAMPLES = ROOT / "tests/stored"
SWEEP = {"model": {"problem": "clique", "n": 60}, "grid": {"k": [5, 30]}, "solvers": ["spectral"]}


def unpack(name, folder):
    with tarfile.open(SAMPLES / name) as archive:
        archive.extractall(folder, filter="data")
    return json.loads((folder / "expected.json").read_text())


def holds(old, new):
    """Later releases may add fields."""
    if isinstance(old, dict):
        return all(key in new and holds(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(holds, old, new))
    return old == pytest.approx(new) if isinstance(old, float) else old == new


def assert_replies_hold(stored, api):
    for path, text in stored["replies"].items():
        reply = api.get(path)
        if path.endswith(".csv"):
            old, new = (list(csv.DictReader(each.splitlines())) for each in (text, reply.text))
            assert holds(old, new), path
        else:
            assert holds(json.loads(text), reply.json()), path


@pytest.mark.parametrize("name", sorted(path.name for path in SAMPLES.glob("*.tar.gz")))
def test_data_stored_by_every_release_still_opens(processes, name):
    stored, api = unpack(name, processes.folder), processes.serve()
    assert_replies_hold(stored, api)
    if "long_solve" in stored:
        best = api.read(f"/v1/jobs/{stored['long_solve']}")["progress"]["best"]
        canceled = api.create(f"/v1/jobs/{stored['long_solve']}/cancel")
        assert canceled["result"]["metrics"]["energy"] <= best
    job = api.ended({"id": stored["unfinished"]})
    assert {point["trials"] for point in job["result"]["points"]} == {job["request"]["trials"]}
    if "claimed" in stored:  # one of its claims is answered, and another is open
        claim = stored["claimed"]["claim"]
        assert api.post(f"/v1/claims/{claim}/answer", json={"vertices": ["1"]}).status_code == 204
        assert api.finish(stored["claimed"])["comparisons"][0]["only_first"] == 2
    if "retried" in stored:
        reply = api.post(
            "/v1/jobs/sweep", json=stored["retried"], headers={"Idempotency-Key": "old"}
        )
        assert reply.status_code == 200


def test_an_upgrade_survives_being_cut_off_and_keeps_each_rule(processes, monkeypatch):
    stored = unpack("format-1-rules.tar.gz", processes.folder)
    server = processes.redis(port := free_port(), "--dir", processes.folder / "data/redis")
    database = Database(Settings(redis_url=f"redis://127.0.0.1:{port}"))
    upgraded = []

    def dies_at_the_fifth(database, job_id):
        if len(upgraded) == 4:
            raise SystemExit
        upgraded.append(migrations._job_from_format_1(database, job_id))

    monkeypatch.setitem(migrations._UPGRADES, 1, dies_at_the_fifth)
    with pytest.raises(SystemExit):
        database.wait_until_fit(migrations.upgrade, lambda: until(lambda: server.poll() is None, 1))
    assert int(database.redis.get("planted:format")) == FORMAT  # which an old release refuses
    processes.kill(server)

    api = processes.serve()
    assert_replies_hold(stored, api)
    # Any clique of k vertices was a success when this job began, and so it stays, extended too.
    unfinished = {"id": stored["unfinished"]}
    assert {point["rate"] for point in api.finish(unfinished)["points"]} == {1}
    longer = api.finish(api.create(f"/v1/jobs/{unfinished['id']}/extend", trials=5))
    assert {point["rate"] for point in longer["points"]} == {1}
    assert longer["success"] == {"metric": "size", "at_least": "k", "is_clique": True}

    # An old bisection's rows have fewer columns than a new one's.
    listed = api.read("/v1/jobs?kind=sweep")["jobs"]
    old = next(job for job in listed if job["title"] == "bisection: bp")
    longer = api.ended(api.create(f"/v1/jobs/{old['id']}/extend", trials=2))
    rows = api.get(f"/v1/jobs/{longer['id']}/trials.csv").text.splitlines()
    assert len(rows) == 16 and len(set(map(len, csv.reader(rows)))) == 1

    processes.server.send_signal(signal.SIGTERM)
    processes.server.wait(60)
    processes.serve()
    assert processes.log.read_text().count("upgrading stored data") == 1


def test_data_from_a_newer_release_is_refused_and_left_alone(processes):
    processes.redis(port := free_port())
    database = Database(Settings(redis_url=f"redis://127.0.0.1:{port}"))
    database.wait_until_fit(migrations.upgrade)
    database.redis.set("planted:format", FORMAT + 1)
    with pytest.raises(UnfitRedis, match="newer release"):
        database.wait_until_fit(migrations.upgrade)
    assert int(database.redis.get("planted:format")) == FORMAT + 1


def test_a_result_is_frozen_when_its_job_ends_though_nobody_reads_it(processes, monkeypatch):
    cluster = Cluster(processes)
    url = cluster.settings["PLANTED_REDIS_URL"]
    store = Store.open(Settings(redis_url=url), Queue(url).send)
    finished = store.jobs.submit(jobs.SweepRequest(**SWEEP, trials=5, seed=1), None)
    until(lambda: store.jobs.summary(finished).status == "succeeded")
    # As if the API had died between the cancel and its reply, with no worker on the job.
    cluster.kill("worker0")
    canceled = store.jobs.submit(jobs.SweepRequest(**SWEEP), None)
    store.jobs.cancel(canceled)
    redis.Redis(port=cluster.redis_port).delete("planted:queue:bulk")
    cluster.start("worker0")
    until(lambda: not store.database.redis.exists("planted:unfrozen"))

    monkeypatch.setattr(jobs, "report", None)  # a later release's, which must not be asked
    assert [store.jobs.job(job).result.points[1].rate for job in (finished, canceled)] == [1, None]
