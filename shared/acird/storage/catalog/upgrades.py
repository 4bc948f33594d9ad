"""Bring a catalog of an earlier format up to date."""

from collections.abc import Callable

from sqlalchemy import Connection, inspect, text

from acird.errors import AcirdError

# Every stored format, oldest first. Each has a file in `migrations/versions`.
REVISIONS = (
    "0001",
    "0002",
    "0003",
    "0004",
    "0005",
    "0006",
    "0007",
    "0008",
    "0009",
    "0010",
    "0011",
    "0012",
    "0013",
    "0014",
)
SCHEMA_REVISION = REVISIONS[-1]

Report = Callable[[str], object]


def stored_revision(db: Connection) -> str | None:
    """The catalog's format, or None if it is still empty. A newer format is refused."""
    if not inspect(db).has_table("alembic_version"):
        return None
    revision: str | None = db.scalar(text("SELECT version_num FROM alembic_version"))
    if revision is not None:
        refuse_newer(revision, "directory")
    return revision


def refuse_newer(revision: object, what: str) -> None:
    if revision not in REVISIONS:
        raise AcirdError(
            "a newer ACIRD wrote this {0}, in format {1}; this one reads formats up to {2}. "
            "Upgrade ACIRD to open it",
            what,
            revision,
            SCHEMA_REVISION,
        )


def upgrade(db: Connection, report: Report, to: str = SCHEMA_REVISION) -> None:
    """Run the migrations inside the caller's transaction. On SQLite, foreign keys must be off."""
    from alembic import command, config

    def report_step(step: str) -> None:
        if not is_new:
            report(f"Upgrading to format {to}: {step}")

    is_new = stored_revision(db) is None
    setup = config.Config(attributes={"connection": db, "report": report_step})
    setup.set_main_option("script_location", "acird.storage.catalog:migrations")
    command.upgrade(setup, to)
