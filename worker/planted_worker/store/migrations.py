"""Bringing what an earlier release stored up to this one's format.

Every process does this before it serves. Each job is rewritten in one step that also marks it as
done, so an upgrade can be killed, or run by several processes at once.
"""

import json
import zlib
from collections.abc import Callable

from planted.core.theory import is_overlap_landmark
from planted.specs.results import ENDED
from planted.sweeps.report import report
from planted.sweeps.totals import Totals
from planted_worker.logs import log
from planted_worker.store.database import FORMAT, Database, key
from planted_worker.store.refusals import UnfitRedis
from planted_worker.store.trials import plan_of, read_tallies

_FORMAT_1_VERSION = "0.1.0"  # the release that wrote it
# The columns of format 1's rows and tallies, which it kept by position alone.
_SHARED_METRICS = ["seconds", "significant", "optimal", "overlap", "diff", "exact", "success"]
_FORMAT_1_METRICS = {
    "xor": ["satisfied", "unsatisfied", "undecided", "expected_overlap", "fitted_q"],
    "clique": ["size", "is_clique", "operator_norm"],
    "bisection": ["cut", "expected_overlap", "fitted_q", "fitted_p"],
}
# Its default rules of success, where they differ from today's.
_FORMAT_1_RULES = {"clique": {"metric": "size", "at_least": "k", "is_clique": True}}


def upgrade(database: Database) -> None:
    stored = database.run("begin_upgrade", format=FORMAT)
    if stored > FORMAT:
        raise UnfitRedis(f"the data has format {stored}, from a newer release of planted")
    for old_format in range(stored, FORMAT):
        log("upgrading stored data", from_format=old_format)
        for name in database.redis.scan_iter(key("job", "?" * 24), count=1000):
            _UPGRADES[old_format](database, name.decode().removeprefix(key("job", "")))
    if stored < FORMAT:
        database.redis.delete(key("upgrading_from"))


def _job_from_format_1(database: Database, job_id: str) -> None:
    """Name a sweep's metrics, write its rule into its request, and freeze it if it has ended."""
    job = key("job", job_id)
    stored_format, kind, status, text = database.redis.hmget(
        job, "format", "kind", "status", "request"
    )
    if stored_format != b"1":
        return
    fields = {"format": "2"}
    results = []
    if kind != b"solve":
        request = json.loads(text)
        problem = request["model"]["problem"]
        if problem in _FORMAT_1_RULES:
            request.setdefault("success", _FORMAT_1_RULES[problem])
        fields["request"] = json.dumps(request, separators=(",", ":"), ensure_ascii=False)
        fields["metrics"] = json.dumps(_SHARED_METRICS + _FORMAT_1_METRICS[problem])
        if status.decode() in ENDED:
            results.append(_format_1_result(database, job_id, kind, fields))
    database.run("upgrade_job", *results, job=job_id, old_format=1, fields=fields)


def _format_1_result(database: Database, job_id: str, kind: bytes, fields: dict[str, str]) -> bytes:
    """Today's report, but for its landmarks: format 1 had none for an overlap, and drew all.

    The samples in tests/stored hold the rest to the values that format 1 gave.
    """
    plan = plan_of(kind, fields["request"].encode(), fields["metrics"].encode())
    tallies = read_tallies(database.redis.hgetall(key("job", job_id, "tallies")))
    result = report(plan, Totals(tallies))
    landmarks = [
        landmark.model_copy(update={"for_success": True})
        for landmark in result.theory
        if not is_overlap_landmark(landmark.name)
    ]
    result = result.model_copy(update={"theory": landmarks, "version": _FORMAT_1_VERSION})
    return zlib.compress(result.model_dump_json().encode())


_UPGRADES: dict[int, Callable[[Database, str], None]] = {1: _job_from_format_1}
