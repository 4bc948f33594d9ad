"""Give each fetch its host, so that every host has a queue of its own."""

import time

import sqlalchemy as sa
from alembic import op

from acird.urls import queue_host

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("host", sa.Text))
    db = op.get_bind()
    fetches = db.exec_driver_sql(
        "SELECT jobs.id, url FROM jobs LEFT JOIN pages ON pages.id = subject WHERE kind = 'fetch'"
    )
    if rows := [{"id": job_id, "host": queue_host(url or "")} for job_id, url in fetches]:
        db.execute(sa.text("UPDATE jobs SET host = :host WHERE id = :id"), rows)
    # These had only booked a turn at their host, perhaps days ahead.
    booked = "kind = 'fetch' AND cause = '' AND not_before > :now"
    db.execute(sa.text(f"UPDATE jobs SET not_before = :now WHERE {booked}"), {"now": time.time()})
    has_host = sa.text("host IS NOT NULL")
    op.create_index(
        "ix_jobs_host",
        "jobs",
        ["state", "priority", "host", "not_before", "id"],
        sqlite_where=has_host,
        postgresql_where=has_host,
    )
