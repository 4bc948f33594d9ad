"""The tables of sources and their runs. `sources.py` and its neighbours say what the columns mean."""

from sqlalchemy import JSON, Boolean, Column, Double, Integer, Table, Text

from acird.storage.catalog.schema import Id, link_to, metadata, numbered, required
from acird.storage.catalog.stored_messages import MessageText

sources = numbered(
    "sources",
    Column("key", Text, nullable=False, unique=True),
    required("url", Text),
    required("kind", Text),
    required("who", Text),
    required("created_at", Double),
    Column("run_at", Double),
    required("settings", JSON),
)
source_pages = Table(
    "source_pages",
    metadata,
    link_to("source_id", "sources.id"),
    link_to("page_id", "pages.id", index=True),
    required("level", Integer, 0),
    required("is_hub", Boolean, False),
    required("is_on_mount", Boolean, False),
    Column("reached_in", Id),
    Column("missed_in", Id),
    required("seen_digest", Text, ""),
    required("stamp", Text, ""),
    required("stamp_holds_from", Double, 0.0),
)
runs = numbered(
    "runs",
    link_to("source_id", "sources.id", key=False, index=True),
    Column("submission_id", Text, nullable=False, index=True),
    required("prunes", Boolean),
    required("saw_all_links", Boolean, False),
    required("phase", Text),
    required("started_at", Double),
    Column("ended_at", Double),
    required("trouble", Text, ""),
    required("cause", MessageText, ""),
    required("counts", JSON, dict),
    required("left_out", JSON, dict),
)
# A report outlasts its pages, so it holds their addresses itself.
run_pages = Table(
    "run_pages",
    metadata,
    link_to("run_id", "runs.id"),
    Column("key", Text, primary_key=True),
    required("url", Text),
    required("outcome", Text),
    required("cause", MessageText),
    required("is_removed", Boolean),
)
# The addresses that editors have deleted, as digests. These outlast the pages themselves.
deleted_keys = Table(
    "deleted_keys",
    metadata,
    Column("key", Text, primary_key=True),
    required("is_hub", Boolean),
)
