"""Keep sources, their runs, the addresses that editors deleted, and how submissions' pages ended."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"
Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _required(name: str, kind: Any, *parts: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *parts, nullable=False, **options)


def _of(target: str) -> sa.ForeignKey:
    return sa.ForeignKey(target, ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "sources",
        sa.Column("id", Id, primary_key=True),
        _required("key", sa.Text, unique=True),
        _required("url", sa.Text),
        _required("kind", sa.Text),
        _required("who", sa.Text),
        _required("created_at", sa.Double),
        sa.Column("run_at", sa.Double),
        _required("settings", sa.JSON),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "source_pages",
        _required("source_id", Id, _of("sources.id"), primary_key=True),
        _required("page_id", Id, _of("pages.id"), primary_key=True, index=True),
        _required("level", sa.Integer),
        _required("is_hub", sa.Boolean),
        _required("is_on_mount", sa.Boolean),
        sa.Column("reached_in", Id),
        sa.Column("missed_in", Id),
        _required("seen_digest", sa.Text),
        _required("stamp", sa.Text),
        _required("stamp_holds_from", sa.Double),
    )
    op.create_table(
        "runs",
        sa.Column("id", Id, primary_key=True),
        _required("source_id", Id, _of("sources.id"), index=True),
        _required("submission_id", sa.Text, index=True),
        _required("prunes", sa.Boolean),
        _required("saw_all_links", sa.Boolean),
        _required("phase", sa.Text),
        _required("started_at", sa.Double),
        sa.Column("ended_at", sa.Double),
        _required("trouble", sa.Text),
        _required("cause", sa.Text),
        _required("counts", sa.JSON),
        _required("left_out", sa.JSON),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "run_pages",
        _required("run_id", Id, _of("runs.id"), primary_key=True),
        _required("key", sa.Text, primary_key=True),
        _required("url", sa.Text),
        _required("outcome", sa.Text),
        _required("cause", sa.Text),
        _required("is_removed", sa.Boolean),
    )
    op.create_table(
        "deleted_keys", _required("key", sa.Text, primary_key=True), _required("is_hub", sa.Boolean)
    )
    op.execute(
        "INSERT INTO deleted_keys"
        " SELECT DISTINCT deleted_key, false FROM pages WHERE deleted_key IS NOT NULL"
    )
    op.add_column("submissions", _required("stopped_count", sa.BigInteger, server_default="0"))
    op.add_column("submission_pages", _required("stopped", sa.Boolean, server_default=sa.false()))
    op.add_column("submission_pages", _required("failure", sa.Text, server_default=""))
