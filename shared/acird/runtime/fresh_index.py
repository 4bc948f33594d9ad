"""Show a person's change in search results at once, without waiting for a worker."""

from contextlib import suppress

from acird.errors import BackendDownError
from acird.runtime.index_sync import index_pages, index_stored
from acird.runtime.system import System
from acird.runtime.worker import work_here
from acird.storage.catalog.job_kinds import Kind, Priority, QueueName
from acird.storage.catalog.jobs import urgent_subjects
from acird.storage.queues.port import announce


def follow_up(system: System) -> None:
    # The jobs are stored, so if the index is down a worker does them when it is back.
    with suppress(BackendDownError):
        work_here(system, QueueName.PARSE, {Kind.INDEX: index_pages}, Priority.URGENT)
        # A worker may have taken some first. It is not waited for, since a second write is harmless.
        with system.catalog.read() as db:
            taken = urgent_subjects(db, [Kind.INDEX])
        if taken:
            index_stored(system.catalog, system.index, taken)
    announce(system.broker, QueueName.PARSE)
