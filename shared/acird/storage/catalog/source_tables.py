"""The tables of sources and their runs. `sources.py` and its neighbours say what the columns mean."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Integer, Table, Text

from acird.storage.catalog.schema import Id, metadata
from acird.storage.catalog.stored_messages import MessageText

sources = Table(
    "sources",
    metadata,
    Column("id", Id, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("url", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("who", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("run_at", Double),
    Column("settings", JSON, nullable=False),
    sqlite_autoincrement=True,
)
source_pages = Table(
    "source_pages",
    metadata,
    Column("source_id", Id, ForeignKey("sources.id", ondelete="CASCADE"), primary_key=True),
    Column("page_id", Id, ForeignKey("pages.id", ondelete="CASCADE"), primary_key=True, index=True),
    Column("level", Integer, nullable=False, default=0),
    Column("is_hub", Boolean, nullable=False, default=False),
    Column("is_on_mount", Boolean, nullable=False, default=False),
    Column("reached_in", Id),
    Column("missed_in", Id),
    Column("seen_digest", Text, nullable=False, default=""),
    Column("stamp", Text, nullable=False, default=""),
    Column("stamp_holds_from", Double, nullable=False, default=0.0),
)
runs = Table(
    "runs",
    metadata,
    Column("id", Id, primary_key=True),
    Column(
        "source_id", Id, ForeignKey("sources.id", ondelete="CASCADE"), nullable=False, index=True
    ),
    Column("submission_id", Text, nullable=False, index=True),
    Column("prunes", Boolean, nullable=False),
    Column("saw_all_links", Boolean, nullable=False, default=False),
    Column("phase", Text, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("ended_at", Double),
    Column("trouble", Text, nullable=False, default=""),
    Column("cause", MessageText, nullable=False, default=""),
    Column("counts", JSON, nullable=False, default=dict),
    Column("left_out", JSON, nullable=False, default=dict),
    sqlite_autoincrement=True,
)
# A report outlasts its pages, so it holds their addresses itself.
run_pages = Table(
    "run_pages",
    metadata,
    Column("run_id", Id, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("key", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("cause", MessageText, nullable=False),
    Column("is_removed", Boolean, nullable=False),
)
# The addresses that editors have deleted, as digests. These outlast the pages themselves.
deleted_keys = Table(
    "deleted_keys",
    metadata,
    Column("key", Text, primary_key=True),
    Column("is_hub", Boolean, nullable=False),
)
