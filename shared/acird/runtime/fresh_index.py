"""Show a person's change in search results at once, without waiting for a worker."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from acird.errors import BackendDownError
from acird.runtime.index_sync import index_pages, index_stored
from acird.runtime.system import System
from acird.runtime.worker import work_here
from acird.storage.catalog.job_kinds import Kind, Priority, QueueName
from acird.storage.catalog.jobs import urgent_subjects
from acird.storage.index.patience import impatience
from acird.storage.queues.port import announce


@contextmanager
def unless_held_up() -> Iterator[None]:
    """Give up if the index is down or stays locked. The jobs are stored, so a worker does them."""
    with suppress(BackendDownError), impatience():
        yield


def follow_up(system: System) -> None:
    """Do the urgent index jobs."""
    with unless_held_up():
        work_here(system, QueueName.PARSE, {Kind.INDEX: index_pages}, Priority.URGENT)
        # A worker may have taken some first. It is not waited for, since a second write is harmless.
        with system.catalog.read() as db:
            taken = urgent_subjects(db, [Kind.INDEX])
        index_now(system, taken)
    announce(system.broker, QueueName.PARSE)


def index_now(system: System, page_ids: Collection[int]) -> None:
    """Write these pages ahead of their jobs."""
    if page_ids:
        with unless_held_up():
            index_stored(system.catalog, system.index, sorted(page_ids))
