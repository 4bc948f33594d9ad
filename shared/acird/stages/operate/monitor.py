"""Counts, queues and failures."""

import time
from collections import defaultdict
from datetime import datetime

from pydantic import Field

from acird.results import Result, Sentence, moment
from acird.storage.catalog import job_counts
from acird.storage.catalog.classes import count_classes
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.job_kinds import JobState, QueueName
from acird.storage.catalog.job_reports import StateCount, count_by_cause, count_by_state
from acird.storage.catalog.latencies import recent_quantiles
from acird.storage.catalog.models import get_model
from acird.storage.catalog.pages import count_searchable
from acird.storage.catalog.reviews import Reason, count_reviews
from acird.storage.catalog.state import read_state
from acird.storage.catalog.workers import live_workers

_OPEN = (JobState.WAITING, JobState.RUNNING)


class QueueStatus(Result):
    waiting: int
    running: int
    failed: int
    retrying: int = Field(description="Waiting or running jobs whose last attempt failed")
    held: int = Field(description="Those of them whose next try is far off")
    oldest_age: float = Field(description="Seconds that the longest-waiting due job has been due")
    longest_open: float = Field(
        description="Seconds since the first job that waits or runs was asked for, due or not"
    )
    rate: float = Field(description="Jobs done per second, over the last half minute")
    workers: int
    paused: bool


class FailureCount(Result):
    queue: QueueName
    cause: str
    failed: int
    retrying: int
    held: int
    next_try_at: datetime | None = Field(description="When the first held job is tried again")
    example: Sentence


class Latency(Result):
    """The gateways' searches of the last minute. Each figure is a bucket's upper bound, in seconds."""

    searches: int
    p50: float | None
    p95: float | None


class Queues(Result):
    queues: dict[QueueName, QueueStatus]
    failures: list[FailureCount]
    model: int | None
    model_age: float | None = Field(description="Seconds since the serving model was published")
    search_latency: Latency


class Status(Queues):
    pages: int = Field(description="Searchable pages")
    rebuilding: bool = Field(description="The index is being built again, so `pages` is too low")
    classes: int
    review: dict[Reason, int]


def status(catalog: Catalog) -> Status:
    with catalog.read(snapshot=True) as db:
        return Status(
            **dict(_queues(db)),
            pages=count_searchable(db),
            rebuilding=read_state(db).is_refilling,
            classes=count_classes(db),
            review=count_reviews(db),
        )


def queues(catalog: Catalog) -> Queues:
    with catalog.read(snapshot=True) as db:
        return _queues(db)


def _queues(db: Connection) -> Queues:
    state, now = read_state(db), time.time()
    counts: dict[tuple[str, str], StateCount] = defaultdict(lambda: StateCount(0, now, now))
    counts |= count_by_state(db)
    failures, rates, workers = _failures(db), job_counts.rates(db), live_workers(db)
    statuses = {
        queue: QueueStatus(
            waiting=counts[queue, JobState.WAITING].jobs,
            running=counts[queue, JobState.RUNNING].jobs,
            failed=counts[queue, JobState.FAILED].jobs,
            retrying=sum(each.retrying for each in failures if each.queue is queue),
            held=sum(each.held for each in failures if each.queue is queue),
            oldest_age=round(max(0, now - counts[queue, JobState.WAITING].first_due), 1),
            longest_open=round(max(0, *(now - counts[queue, s].first_asked for s in _OPEN)), 1),
            rate=round(rates.get(queue, 0), 2),
            workers=workers.get(queue, 0),
            paused=queue in state.paused,
        )
        for queue in QueueName
    }
    age = round(now - get_model(db, state.model).published_at, 1) if state.model else None
    searches, (p50, p95) = recent_quantiles(db, (0.5, 0.95))
    latency = Latency(searches=searches, p50=p50, p95=p95)
    return Queues(
        queues=statuses, failures=failures, model=state.model, model_age=age, search_latency=latency
    )


def _failures(db: Connection) -> list[FailureCount]:
    return [
        FailureCount(
            queue=QueueName(each.queue),
            cause=each.code,
            failed=each.failed,
            retrying=each.total - each.failed,
            held=each.held,
            next_try_at=moment(each.next_try_at) if each.next_try_at else None,
            example=each.example,
        )
        for each in sorted(count_by_cause(db), key=lambda each: -each.total)
    ]
