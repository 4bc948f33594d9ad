"""Keep a sketch of each embedding, and the visible pages' sketches in blocks."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("analyses", sa.Column("sketch", sa.LargeBinary))
    op.create_table(
        "sketch_blocks",
        sa.Column("embedder", sa.Text, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("serial", sa.BigInteger, nullable=False, index=True),
        sa.Column("page_ids", sa.LargeBinary, nullable=False),
        sa.Column("sketches", sa.LargeBinary, nullable=False),
    )
