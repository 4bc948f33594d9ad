"""Date stored copies, keep imports' reports, and index tags and the links that are in trouble."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("contents", sa.Column("stored_at", sa.Double))
    op.add_column("submissions", sa.Column("file_name", sa.Text))
    op.add_column("submissions", sa.Column("report", sa.JSON(none_as_null=True)))
    in_trouble = sa.text("link NOT IN ('unchecked', 'live')")
    op.create_index(
        "ix_pages_link", "pages", ["link"], sqlite_where=in_trouble, postgresql_where=in_trouble
    )
    op.create_index(
        "ix_pages_tag_lines",
        "pages",
        ["visible", "tag_lines"],
        sqlite_where=sa.text("tag_lines != ''"),
        postgresql_where=sa.false(),
    )
