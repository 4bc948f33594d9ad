"""How many jobs ended in each way: in all, and for each recent ten seconds."""

import time
from collections.abc import Mapping

from sqlalchemy import Connection, delete, func, select

from acird.storage.catalog.bulk import upsert
from acird.storage.catalog.job_tables import job_counts
from acird.storage.catalog.locks import Busy, change_last

DONE = "done"
_ALL_TIME = 0
_PERIOD_SECONDS = 10
_RATE_PERIODS = 3


def count_outcomes(db: Connection, counts: Mapping[tuple[str, str], int]) -> None:
    """Add to the counts of each queue and outcome, which is `DONE` or a cause's code."""
    rows = [
        {"period": period, "queue": queue, "outcome": outcome, "count": count}
        for (queue, outcome), count in sorted(counts.items())
        for period in (_ALL_TIME, _period())
    ]
    change_last(db, Busy.COUNTS, lambda: upsert(db, job_counts, rows, add=True))


def totals(db: Connection) -> dict[tuple[str, str], int]:
    rows = db.execute(select(job_counts).where(job_counts.c.period == _ALL_TIME))
    return {(queue, outcome): count for _, queue, outcome, count in rows}


def recent_counts(db: Connection, queue: str) -> dict[str, int]:
    """Each outcome's count over the last minute."""
    recent = (job_counts.c.period > _period() - 2 * _RATE_PERIODS, job_counts.c.queue == queue)
    query = select(job_counts.c.outcome, func.sum(job_counts.c["count"])).where(*recent)
    return {
        outcome: int(count) for outcome, count in db.execute(query.group_by(job_counts.c.outcome))
    }


def rates(db: Connection) -> dict[str, float]:
    """Jobs done per second in each queue, over the last half minute or so."""
    first = _period() - _RATE_PERIODS
    seconds = time.time() - first * _PERIOD_SECONDS
    recent = select(job_counts).where(job_counts.c.period >= first, job_counts.c.outcome == DONE)
    found: dict[str, float] = {}
    for _, queue, _, count in db.execute(recent):
        found[queue] = found.get(queue, 0) + count / seconds
    return found


def forget_old_counts(db: Connection) -> None:
    db.execute(
        delete(job_counts).where(job_counts.c.period.between(1, _period() - 2 * _RATE_PERIODS))
    )


def _period() -> int:
    return int(time.time() // _PERIOD_SECONDS)
