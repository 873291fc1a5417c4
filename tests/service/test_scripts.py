"""The Lua scripts, run directly against Redis, for each state that a job can be in."""

import json
import struct

import pytest
from harness import Processes, free_port

from planted_worker.settings import Settings
from planted_worker.store.database import Database, key

JOB = "a" * 24
OPEN = ("queued", "running")
ENDED = ("succeeded", "failed", "canceled")
STATES = (*OPEN, *ENDED, "deleted")
SOLVE = {"kind": "solve", "planned": 1, "is_last": 1, "total": 1}
SWEEP = {"kind": "sweep", "total": 100, "metrics": "[]"}


class Scripts:
    """One job, driven by hand as a worker would."""

    def __init__(self, database):
        self.run, self.redis = database.run, database.redis

    def submit(self, kind=SOLVE, job=JOB, max_open_jobs=9, parent=None, **record):
        record |= kind | {"lane": "bulk", "reserved_bytes": 700, "request": "{}"}
        return self.run("submit", id=job, record=record, max_open_jobs=max_open_jobs, parent=parent)

    def field(self, name, job=JOB):
        value = self.redis.hget(key("job", job), name)
        return value and value.decode()

    def counter(self, name):
        return float(self.redis.hget(key("counters"), name) or 0)

    def claim(self, token, generation=None, seconds=600):
        """The first and last unit and the strikes, or None."""
        generation = generation or self.field("generation") or "0"
        claim = self.run(
            "claim", job=JOB, generation=generation, token=token, lease_seconds=seconds
        )
        return claim and tuple(claim[:3])

    def commit(self, token, *parts, units=1):
        parts = parts or [b"result"]
        return self.run("commit", *parts, token=token, units=units, trials=units, seconds=1e-3)

    def plan(self, units, is_last=True):
        first, last, _ = self.claim("planner")
        assert first == last
        stage = ["{}"] if units else []
        return self.run(
            "advance", *stage, token="planner", units=units, is_last=is_last, most_units=99
        )

    def reach(self, state, **record):
        """A solve in this state. Unless it is queued, the lease `held` was taken on it."""
        self.submit(**record)
        if state != "queued":
            self.claim("held")
        if state == "succeeded":
            self.commit("held")
        elif state == "failed":
            self.run("fail", token="held", reason="why")
        elif state in ("canceled", "deleted"):
            self.run("cancel" if state == "canceled" else "delete_job", job=JOB)

    def job_keys(self):
        """All that is stored of jobs, whatever its type."""
        return {name: self.redis.dump(name) for name in self.redis.keys(key("job*"))}

    def listed(self):
        names = self.redis.keys(key("jobs", "*"))
        return [name.decode().split(":")[2] for name in names if self.redis.zscore(name, JOB)]


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    with Processes(tmp_path_factory.mktemp("scripts")) as processes:
        processes.redis(port := free_port())
        database = Database(Settings(redis_url=f"redis://127.0.0.1:{port}"))
        database.wait_until_fit(lambda _: None)
        yield database


@pytest.fixture
def scripts(database):
    database.redis.flushall()
    return Scripts(database)


@pytest.mark.parametrize("state", STATES)
def test_each_state_is_listed_and_counted_once(scripts, state):
    scripts.reach(state)
    assert scripts.listed() == ([] if state == "deleted" else [state])
    assert scripts.counter("open_jobs") == (state in OPEN)
    assert scripts.counter("reserved_bytes") == 700 * (state in OPEN)
    assert bool(scripts.field("ended_at")) == (state in ENDED)
    assert bool(scripts.redis.zscore(key("waiting"), JOB)) == (state == "queued")


@pytest.mark.parametrize("state", [*ENDED, "deleted"])
def test_nothing_changes_a_job_that_has_ended(scripts, state):
    scripts.reach(state)
    before = scripts.job_keys()
    lease = json.dumps({"job": JOB, "first": 0, "last": 1, "strikes": 0})
    late_reports = [
        lambda: scripts.claim("late"),
        lambda: scripts.run("renew", token="held", lease_seconds=9),
        lambda: scripts.commit("held", b"another result"),
        lambda: scripts.run("advance", "{}", token="held", units=5, most_units=1),
        lambda: scripts.run("fail", token="held", reason="late"),
        lambda: scripts.run("reclaim", token="held", strikes=3, cause="late"),
        lambda: scripts.run("cancel", job=JOB),
        lambda: scripts.run("freeze", b"another result", job=JOB),
        lambda: scripts.run("reap", strikes=3),
    ]
    for report in late_reports:
        scripts.redis.hset(key("lease"), "held", lease)  # as if its holder had not yet heard
        assert not report()
        assert scripts.job_keys() == before
    assert scripts.counter("open_jobs") == 0


@pytest.mark.parametrize("state", STATES)
def test_cancel_and_delete(scripts, state):
    scripts.reach(state, idempotency="k", fingerprint="f", expires_in=99)
    scripts.run("cancel", job=JOB)
    assert scripts.field("status") == {"deleted": None}.get(
        state, "canceled" if state in OPEN else state
    )
    assert scripts.run("delete_job", job=JOB) == (state != "deleted")
    assert not scripts.job_keys() and not scripts.redis.keys(key("idempotency*"))
    assert not scripts.redis.exists(key("expiry"), key("waiting"))
    assert scripts.counter("open_jobs") == 0


@pytest.mark.parametrize("state", STATES)
def test_a_repeated_key_finds_its_job_for_as_long_as_that_is_stored(scripts, state):
    scripts.reach(state, idempotency="k", fingerprint="f")
    other = scripts.submit(job="b" * 24, idempotency="k", fingerprint="g")
    assert other[0] == (b"created" if state == "deleted" else b"reused")
    if state != "deleted":
        again = scripts.submit(job="c" * 24, idempotency="k", fingerprint="f", max_open_jobs=0)
        assert again == [b"repeat", JOB.encode()]


@pytest.mark.parametrize("state", STATES)
def test_only_open_jobs_crowd_and_only_a_success_is_extended(scripts, state):
    scripts.reach(state, metrics="[]")
    outcome = scripts.submit(job="b" * 24, max_open_jobs=1)[0]
    assert outcome == (b"crowded" if state in OPEN else b"created")
    outcome = scripts.submit(SWEEP, job="c" * 24, parent=JOB)[0]
    assert outcome == (b"created" if state == "succeeded" else b"gone")


@pytest.mark.parametrize("state", STATES)
def test_a_deleted_instance_lasts_while_an_open_job_uses_it(scripts, state):
    scripts.redis.rpush(key("instance", "i", "chunks"), b"data")
    scripts.run("keep_instance", instance="i", chunks=1, format=2, info="{}")
    scripts.reach(state, instance="i")
    assert [scripts.run("delete_instance", instance="i") for _ in range(2)] == [1, 0]
    assert bool(scripts.redis.keys(key("instance", "*"))) == (state in OPEN)
    assert scripts.submit(job="b" * 24, instance="i") == [b"gone"]
    scripts.run("cancel", job=JOB)
    assert not scripts.redis.keys(key("instance", "*"))


@pytest.mark.parametrize("state", [*OPEN, *ENDED])
def test_a_job_expires_only_after_its_end(scripts, state):
    scripts.reach(state, expires_in=-1)
    scripts.run("reap", strikes=3)
    assert scripts.field("status") == (state if state in OPEN else None)


def test_a_message_is_good_for_one_claim(scripts):
    _, _, (_, generation, _) = scripts.submit()
    assert scripts.claim("first", generation.decode()) == (0, 1, 0)
    assert scripts.claim("duplicate", generation.decode()) is None
    assert scripts.field("status") == "running"
    assert [scripts.run("renew", token=t, lease_seconds=9) for t in ("first", "duplicate")] == [
        1,
        0,
    ]


def test_a_silent_worker_loses_its_lease_and_its_say(scripts):
    scripts.submit()
    scripts.claim("silent", seconds=-1)
    assert [job for job, _, _ in scripts.run("reap", strikes=3)] == [JOB.encode()]
    assert scripts.claim("second") == (0, 1, 3)
    assert not scripts.run("reap", strikes=3)
    scripts.commit("silent", b"stale")
    assert scripts.field("status") == "running"
    scripts.run("reclaim", token="second", strikes=10, cause="it crashed")
    assert scripts.claim("third") == (0, 1, 13)
    scripts.commit("third", units=0)  # handing back neither adds strikes nor clears them
    assert scripts.claim("fourth") == (0, 1, 13)
    scripts.commit("fourth", b"fresh")
    assert scripts.redis.get(key("job", JOB, "result")) == b"fresh"
    assert scripts.counter("lost_leases") == 2


def test_a_lost_message_is_sent_again_only_if_its_queue_shows_that(scripts):
    scripts.submit()
    scripts.redis.zadd(key("waiting"), {JOB: 1})  # long ago
    scripts.redis.rpush(key("queue", "bulk"), "a message")
    assert not scripts.run("reap", strikes=3)
    scripts.redis.zadd(key("started"), {"bulk": 100})  # a later message has overtaken it
    assert len(scripts.run("reap", strikes=3)) == 1
    scripts.redis.zadd(key("waiting"), {JOB: 200})
    scripts.redis.delete(key("queue", "bulk"))
    assert len(scripts.run("reap", strikes=3)) == 1


def test_every_unit_of_a_sweep_counts_once_through_losses_and_repeats(scripts):
    scripts.submit(SWEEP)
    scripts.plan(100)
    done = []
    for turn in range(1000):
        if scripts.field("status") != "running":
            break
        first, last, _ = scripts.claim(token := str(turn))
        if turn % 3 == 1:
            scripts.run("reclaim", token=token, strikes=3, cause="lost")
            continue
        units = max(1, (last - first) // (1 + turn % 2))  # and the rest is handed back
        tally = struct.pack("<2d", units, sum(range(first, first + units)))
        for _ in range(2):
            scripts.commit(token, b"rows", "cell", tally, units=units)
        done += range(first, first + units)
    assert sorted(done) == list(range(100)) and scripts.field("status") == "succeeded"
    assert struct.unpack("<2d", scripts.redis.hget(key("job", JOB, "tallies"), "cell")) == (
        100,
        4950,
    )


def test_a_stage_waits_for_its_last_unit_and_an_ended_sweep_is_frozen_once(scripts):
    scripts.submit(SWEEP)
    scripts.plan(2, is_last=False)
    assert [scripts.claim(token) for token in "xy"] == [(0, 1, 0), (1, 2, 0)]
    assert not scripts.commit("y")
    assert scripts.commit("x")  # which asks for a worker to plan the next stage
    scripts.run("freeze", b"too soon", job=JOB)
    assert not scripts.plan(0) and scripts.field("status") == "succeeded"
    for result in (b"first", b"second"):
        scripts.run("freeze", result, job=JOB)
    assert scripts.redis.get(key("job", JOB, "result")) == b"first"


def test_an_instance_appears_only_whole_and_has_only_its_scores(scripts):
    scripts.redis.rpush(key("instance", "i", "chunks"), b"half")
    with pytest.raises(Exception, match="interrupted"):
        scripts.run("keep_instance", instance="i", chunks=2, format=2, info="{}")
    assert scripts.run("spend_score", instance="i", allowed=2) == 0
    scripts.run("keep_instance", instance="i", chunks=1, format=2, info="{}")
    assert [scripts.run("spend_score", instance="i", allowed=2) for _ in range(3)] == [1, 2, 0]
