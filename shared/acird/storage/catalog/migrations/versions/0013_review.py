"""Note which editor holds which waiting pages, and read the queue without reading every page."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"
Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "review_claims",
        sa.Column("page_id", Id, primary_key=True, autoincrement=False),
        sa.Column("editor", sa.Text, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
    )
    op.create_index(
        "ix_reviews_turn", "reviews", ["reason", "class_id", "skipped_at", "usefulness"]
    )
    is_hidden = ~sa.column("visible", sa.Boolean)
    op.create_index(
        "ix_pages_id", "pages", ["id"], sqlite_where=is_hidden, postgresql_where=is_hidden
    )
