"""Let writers lock names, and let a page be in more classes than an entry of an index can list."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table("locks", sa.Column("name", sa.Text(), primary_key=True))
    op.create_index(
        "ix_pages_long_placement",
        "pages",
        ["id"],
        sqlite_where=sa.false(),
        postgresql_where=sa.text("visible AND length(placement) > 2000"),
    )
    if op.get_bind().dialect.name == "postgresql":
        op.drop_index("ix_pages_placement")
        is_short = sa.text("visible AND length(placement) <= 2000")
        op.create_index("ix_pages_placement", "pages", ["placement"], postgresql_where=is_short)
