"""The tables of jobs, their workers, and the submissions that ask for them."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    column,
)

from acird.storage.catalog.schema import link_to, metadata, numbered, required
from acird.storage.catalog.stored_messages import MessageText

jobs = numbered(
    "jobs",
    required("queue", Text),
    required("kind", Text),
    required("subject", BigInteger),
    required("payload", JSON, dict),
    required("size", Integer, 0),
    required("priority", Integer),
    required("state", Text, "waiting"),
    # Set when the job is asked for again while it runs.
    required("again", Boolean, False),
    required("attempts", Integer, 0),
    required("crashes", Integer, 0),
    required("created_at", Double),
    required("not_before", Double),
    required("published_at", Double, 0.0),
    Column("worker", Text),
    Column("lease", Text),
    required("cause_code", Text, ""),
    required("cause", MessageText, ""),
    # For a fetch, the host in whose queue it waits.
    Column("host", Text),
    UniqueConstraint("subject", "kind", name="uq_jobs_subject_kind"),
    Index("ix_jobs_cause", "cause_code"),
    Index("ix_jobs_due", "state", "queue", "priority", "not_before", "id"),
    Index(
        "ix_jobs_host",
        *("state", "priority", "host", "not_before", "id"),
        sqlite_where=column("host").is_not(None),
        postgresql_where=column("host").is_not(None),
    ),
)
job_counts = Table(
    "job_counts",
    metadata,
    Column("period", BigInteger, primary_key=True, autoincrement=False),
    Column("queue", Text, primary_key=True),
    Column("outcome", Text, primary_key=True),
    required("count", BigInteger),
)
workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    required("queue", Text),
    required("host", Text),
    required("pid", Integer),
    required("seen_at", Double),
)
host_turns = Table(
    "host_turns", metadata, Column("host", Text, primary_key=True), required("free_at", Double)
)
submissions = Table(
    "submissions",
    metadata,
    Column("id", Text, primary_key=True),
    required("who", Text),
    required("created_at", Double),
    required("scope", JSON, dict),
    required("page_count", BigInteger, 0),
    required("cancelled", Boolean, False),
    required("cut_short", Boolean, False),
    # The pages whose fetches were dropped when it was cancelled. Most of them no longer exist.
    required("stopped_count", BigInteger, 0),
    # Of a file that was imported in the web app.
    Column("file_name", Text),
    Column("report", JSON(none_as_null=True)),
)
submission_pages = Table(
    "submission_pages",
    metadata,
    link_to("submission_id", "submissions.id"),
    link_to("page_id", "pages.id", index=True),
    # How many more links may be followed from the page; -1 for none, not even a sitemap's.
    required("depth", Integer, -1),
    required("expanded", Boolean, False),
    required("stopped", Boolean, False),
    # The cause of its failed job, once that has been discarded.
    required("failure", MessageText, ""),
)
unread = Table(
    "unread",
    metadata,
    link_to("submission_id", "submissions.id"),
    Column("key", Text, primary_key=True, index=True),
    required("cause", MessageText),
    required("suffix", Text),
)
