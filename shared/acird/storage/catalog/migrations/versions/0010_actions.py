"""Remember what people did in the web app, so that it is done once and can be undone."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"
Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "actions",
        sa.Column("id", Id, primary_key=True),
        sa.Column("key", sa.Text, unique=True),
        sa.Column("identity", sa.Text, nullable=False, index=True),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("destination", sa.Text),
        sa.Column("summary", sa.Text, nullable=False),
        sa.Column("undo", sa.JSON, nullable=False),
        sa.Column("is_undone", sa.Boolean, nullable=False),
        sqlite_autoincrement=True,
    )
