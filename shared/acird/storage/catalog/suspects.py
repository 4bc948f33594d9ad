"""Tell a job that kills its worker from one whose worker is killed.

A job that keeps being at crashes becomes a suspect, and runs without other suspects or batches.
It fails at its third crash as a suspect, unless other workers die meanwhile too. Then something
else is killing them, such as an orchestrator or an outage, and the count starts again.
"""

from sqlalchemy import Connection, case, select, update

from acird.storage.catalog.job_kinds import JobState, Kind
from acird.storage.catalog.job_tables import jobs
from acird.storage.catalog.locks import unless_locked

# A crawler holds a fetch for seconds, among hundreds, so more of them are bystanders twice.
_CRASHES_UNTIL_SUSPECT = case((jobs.c.kind == Kind.FETCH, 5), else_=2)
_TRIES_AS_SUSPECT = 3

IS_SUSPECT = jobs.c.crashes >= _CRASHES_UNTIL_SUSPECT
IS_ON_LAST_TRY = jobs.c.crashes + 1 >= _CRASHES_UNTIL_SUSPECT + _TRIES_AS_SUSPECT


def holders_of_suspects(db: Connection) -> set[str]:
    query = select(jobs.c.worker).where(jobs.c.state == JobState.RUNNING, IS_SUSPECT)
    return set(db.scalars(query))


def excuse_suspects(db: Connection, cause_code: str) -> None:
    """Give the suspects whose last crash had this cause all their tries again."""
    accused = select(jobs.c.id).where(
        jobs.c.cause_code == cause_code, jobs.c.state != JobState.FAILED, IS_SUSPECT
    )
    job_ids = unless_locked(db, accused).correlate(None)
    db.execute(update(jobs).where(jobs.c.id.in_(job_ids)).values(crashes=_CRASHES_UNTIL_SUSPECT))
