"""Health checks and Prometheus metrics."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import product
from typing import Any

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from acird.errors import BackendDownError
from acird.results import Result
from acird.runtime.system import System
from acird.runtime.upkeep import save_search_counts
from acird.stages.operate import monitor
from acird.stages.operate.readiness import backends_up
from acird.stages.sources.reports import Source, list_sources
from acird.storage.catalog import job_counts
from acird.storage.catalog.job_kinds import JobState, QueueName
from acird.storage.catalog.latencies import BOUNDS, all_latencies
from acird.storage.catalog.runs import Outcome
from acird_services.gateway.access import OpenSystem, Reader

router = APIRouter(tags=["health"])
_WATCHED_OUTCOMES = (job_counts.DONE, "worker-died", "internal-error")


class Readiness(Result):
    ready: bool
    down: list[str]
    detail: str


@router.get("/healthz")
async def is_alive() -> dict[str, bool]:
    return {"alive": True}


@router.get("/readyz", responses={503: {"model": Readiness}})
def is_ready(system: OpenSystem, response: Response) -> Readiness:
    """Say whether every back end answers. A 503 names those that are down, without addresses."""
    down = [name for name, is_up in backends_up(system).items() if not is_up]
    response.status_code = 503 if down else 200
    return Readiness(
        ready=not down, down=down, detail=f"not available: {', '.join(down)}" if down else "ready"
    )


@router.get("/metrics", response_class=Response)
def metrics(system: OpenSystem, _: Reader) -> Response:
    """Give Prometheus its figures. They are the whole directory's, so scrape one gateway."""
    return Response(generate_latest(_Metrics(system)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Metrics(Collector):
    def __init__(self, system: System) -> None:
        self._system = system

    def collect(self) -> Iterator[Metric]:
        is_up = backends_up(self._system)
        by_name = {(backend,): answers for backend, answers in is_up.items()}
        yield _gauge("backend_up", "Whether the back end answers", ["backend"], by_name)
        if not is_up[self._system.catalog.name]:
            return
        with suppress(BackendDownError):
            save_search_counts(self._system.catalog, self._system.search_counts)
            yield from _status_metrics(monitor.status(self._system.catalog))
            yield from _source_metrics(list_sources(self._system.catalog))
            yield from self._totals()

    def _totals(self) -> Iterator[Metric]:
        with self._system.catalog.read() as db:
            totals = job_counts.totals(db)
            within, seconds = all_latencies(db)
        attempts = CounterMetricFamily(
            "acird_job_attempts", "Ended attempts: done, or a cause", labels=["queue", "outcome"]
        )
        # Prometheus sees no increase in a counter that first appears with its count.
        for watched in product(QueueName, _WATCHED_OUTCOMES):
            totals.setdefault(watched, 0)
        for (queue, outcome), count in totals.items():
            if queue in list(QueueName):
                attempts.add_metric([queue, outcome], count)
        yield attempts
        buckets = list(zip([*map(str, BOUNDS), "+Inf"], within, strict=True))
        yield HistogramMetricFamily(
            "acird_search_seconds", "Time to answer a search", buckets=buckets, sum_value=seconds
        )


def _status_metrics(status: monitor.Status) -> Iterator[Metric]:
    yield _gauge("pages", "Searchable pages", [], {(): status.pages})
    yield _gauge("classes", "Classes", [], {(): status.classes})
    waiting = {(reason,): count for reason, count in status.review.items()}
    yield _gauge("review_pages", "Pages that wait for a person", ["reason"], waiting)
    counts = {
        (name, state): getattr(queue, state)
        for name, queue in status.queues.items()
        for state in JobState
    }
    yield _gauge("queue_jobs", "Jobs by state", ["queue", "state"], counts)
    for name, field, meaning in (
        ("oldest_age_seconds", "oldest_age", "How long the oldest due job has waited"),
        ("rate", "rate", "Jobs done per second"),
        ("held_jobs", "held", "Jobs whose next try is far off"),
        ("workers", "workers", "Live workers"),
        ("paused", "paused", "Whether the queue is paused"),
    ):
        values = {(queue,): getattr(figures, field) for queue, figures in status.queues.items()}
        yield _gauge(f"queue_{name}", meaning, ["queue"], values)
    failures = {(each.queue, each.cause): each.failed for each in status.failures}
    yield _gauge("failed_jobs", "Jobs that have failed for good", ["queue", "cause"], failures)
    age = {} if status.model_age is None else {(): status.model_age}
    yield _gauge("model_age_seconds", "Age of the serving model", [], age)


def _source_metrics(sources: list[Source]) -> Iterator[Metric]:
    labels = ["source", "url"]
    ended = {(each.id, each.url): each.last_run for each in sources if each.last_run}
    for name, field, meaning in (
        ("pages", "pages", "The source's pages"),
        ("held_pages", "held", "Its pages that wait for a later try"),
        ("paused", "paused", "Whether it is paused"),
        ("trouble", "is_in_trouble", "Whether its last run was in trouble"),
    ):
        values = {(each.id, each.url): getattr(each, field) for each in sources}
        yield _gauge(f"source_{name}", meaning, labels, values)
    began = {source: run.started_at.timestamp() for source, run in ended.items()}
    yield _gauge("source_last_run_timestamp_seconds", "When its last run began", labels, began)
    counts = {
        (*source, each): getattr(run, each) for source, run in ended.items() for each in Outcome
    }
    yield _gauge("source_last_run_pages", "That run's pages", [*labels, "outcome"], counts)


def _gauge(name: str, meaning: str, labels: list[str], values: Mapping[Any, float]) -> Metric:
    gauge = GaugeMetricFamily(f"acird_{name}", meaning, labels=labels)
    for labelled, value in values.items():
        gauge.add_metric(list(map(str, labelled)), value)
    return gauge
