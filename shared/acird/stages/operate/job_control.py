"""What an operator can do: list, retry and discard failed and held jobs, and pause a queue."""

from collections.abc import Collection
from datetime import datetime

from acird.errors import with_exception
from acird.results import Result, Sentence, moment
from acird.stages.ingest.submissions import try_now
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.job_kinds import JobState, Kind, QueueName
from acird.storage.catalog.job_reports import FailedJobs, count_failed, discard_failed, list_failed
from acird.storage.catalog.jobs import remove_all_jobs
from acird.storage.catalog.models import lock_learning
from acird.storage.catalog.state import lock_state, read_state, set_state
from acird.storage.queues.port import Broker, announce
from acird.urls import shown


class FailedJob(Result):
    """A job that has failed at `at`, or else is held until then."""

    id: int
    queue: QueueName
    kind: Kind
    url: str | None
    code: str
    cause: Sentence
    attempts: int
    at: datetime
    held: bool


def failed_jobs(
    catalog: Catalog,
    queue: QueueName | None = None,
    cause: str | None = None,
    limit: int = 100,
    offset: int = 0,
    *,
    with_exceptions: bool = False,
) -> list[FailedJob]:
    """List failed and held jobs. What a crashed one raised is only for admins."""
    with catalog.read() as db:
        found = list_failed(db, FailedJobs(None, queue, cause), limit, offset)
    return [
        FailedJob(
            id=job.id,
            queue=Kind(job.kind).queue,
            kind=Kind(job.kind),
            url=job.url and shown(job.url),
            code=job.cause_code,
            cause=with_exception(job.cause) if with_exceptions else job.cause,
            attempts=job.attempts,
            at=moment(job.not_before),
            held=job.state != JobState.FAILED,
        )
        for job in found
    ]


def retry_jobs(
    catalog: Catalog,
    broker: Broker,
    ids: Collection[int] | None = None,
    queue: QueueName | None = None,
    cause: str | None = None,
) -> int:
    """Try now the failed and held jobs that fit all that is given. Returns how many there were."""
    return try_now(catalog, broker, FailedJobs(ids, queue, cause))


def count_failed_jobs(
    catalog: Catalog, ids: Collection[int] | None, queue: QueueName | None, cause: str | None
) -> int:
    """How many jobs `discard_jobs` would forget."""
    with catalog.read() as db:
        return count_failed(db, FailedJobs(ids, queue, cause))


def discard_jobs(
    catalog: Catalog,
    ids: Collection[int] | None = None,
    queue: QueueName | None = None,
    cause: str | None = None,
) -> int:
    """Forget failed jobs. Their pages and filings stay."""

    def discard(db: Connection) -> int:
        lock_learning(db)
        discarded = discard_failed(db, FailedJobs(ids, queue, cause))
        # A model that lacks one of its parts must never be published.
        if {Kind.TRAIN, Kind.MINE}.intersection(discarded):
            remove_all_jobs(db, [Kind.TRAIN, Kind.MINE])
        return len(discarded)

    return catalog.write_shared(discard)


def is_paused(catalog: Catalog, *queues: QueueName) -> bool:
    """Whether any of these queues is paused."""
    with catalog.read() as db:
        return not set(queues).isdisjoint(read_state(db).paused)


def set_paused(catalog: Catalog, broker: Broker, queue: QueueName, *, paused: bool) -> bool:
    """Pause or resume a queue, and say whether that changed it. Running jobs finish."""

    def store(db: Connection) -> bool:
        before = set(lock_state(db).paused)
        set_state(db, paused=sorted(before | {queue} if paused else before - {queue}))
        return (queue in before) != paused

    has_changed = catalog.write_shared(store)
    announce(broker, queue)
    return has_changed
