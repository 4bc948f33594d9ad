"""Jobs in a given state, without the work that leads there."""

import time

from sqlalchemy import update

from acird.storage.catalog import job_tables, jobs
from acird.storage.catalog.job_kinds import JobState, Kind


def queue_fetches(directory, count, **columns):
    """Give `count` new pages a fetch job each, with these values."""
    directory.add([{"url": f"http://down.test/{n}", "text": f"page {n}"} for n in range(count)])
    with directory.system.catalog.write() as db:
        jobs.enqueue(db, Kind.FETCH, range(1, count + 1))
        db.execute(update(job_tables.jobs).filter_by(kind=Kind.FETCH).values(**columns))


def fail_fetches(directory, count):
    failed = {"state": JobState.FAILED, "cause_code": "refused", "cause": "it was refused"}
    queue_fetches(directory, count, **failed, not_before=time.time())
