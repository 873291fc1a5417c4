"""The solvers on offer, and the service's own health."""

from collections.abc import Iterator
from typing import Literal

import prometheus_client
from fastapi import APIRouter, HTTPException, Response
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    Metric,
    SummaryMetricFamily,
)
from prometheus_client.registry import Collector
from pydantic import BaseModel

from planted.specs import catalog
from planted.specs.results import ENDED, SolverInfo
from planted_service.web.context import Shared
from planted_worker.store import status
from planted_worker.store.database import Database

router = APIRouter(tags=["service"])


class Health(BaseModel):
    status: Literal["ok"] = "ok"


@router.get("/v1/solvers")
def list_solvers() -> list[SolverInfo]:
    """Each solver's problems, options, source and limits."""
    return catalog.list_solvers()


@router.get("/healthz")
async def check_alive() -> Health:
    """Answers as long as this process does."""
    return Health()


@router.get("/readyz")
def check_ready(context: Shared) -> Health:
    """200 if Redis answers and both pools have a warm worker; else 503."""
    workers = status.live_workers(context.store.database)
    if missing := [lane for lane, count in workers.items() if not count]:
        raise HTTPException(503, f"no worker serves the {' or the '.join(missing)} pool")
    return Health()


class _StoreMetrics(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database

    def collect(self) -> Iterator[Metric]:
        now = status.gauges(self._database)
        used, limit = self._database.memory()
        for name, text, label, values in (
            ("queue_depth", "Messages that wait for a worker.", "pool", now.queued_messages),
            ("workers", "Live workers.", "pool", status.live_workers(self._database)),
            ("jobs", "Stored jobs.", "status", now.jobs),
        ):
            family = GaugeMetricFamily(f"planted_{name}", text, labels=[label])
            for label_value, value in values.items():
                family.add_metric([label_value], value)
            yield family
        yield GaugeMetricFamily("planted_leases", "Pieces of work in progress.", now.leases)
        yield GaugeMetricFamily("planted_memory_bytes", "Used in Redis or promised to jobs.", used)
        yield GaugeMetricFamily("planted_memory_limit_bytes", "Where 507 begins.", limit)
        total = now.counters.get
        yield CounterMetricFamily("planted_trials", "Trials done.", total("trials", 0))
        yield CounterMetricFamily(
            "planted_trial_seconds", "Time in trials.", total("trial_seconds", 0)
        )
        yield CounterMetricFamily(
            "planted_lost_leases", "Work taken back.", total("lost_leases", 0)
        )
        ended = int(sum(total(f"jobs_{each}", 0) for each in ENDED))
        yield SummaryMetricFamily(
            "planted_job_seconds", "From submission to end.", ended, total("job_seconds", 0)
        )


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def read_metrics(context: Shared) -> Response:
    """Prometheus metrics: queue depth, trials, durations, lost leases and memory."""
    collectors = (_StoreMetrics(context.store.database), prometheus_client.REGISTRY)
    text = b"".join(prometheus_client.generate_latest(collector) for collector in collectors)
    return Response(text, media_type="text/plain; version=0.0.4")
