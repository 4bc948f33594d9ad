"""Keep editors' answers on the random sample of automatic filings."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"
Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    of_advice = sa.ForeignKey("advice.id", ondelete="CASCADE")
    op.create_table(
        "audits",
        sa.Column("advice_id", Id, of_advice, primary_key=True, autoincrement=False),
        sa.Column("class_id", Id, primary_key=True, autoincrement=False),
        sa.Column("confidence", sa.Double, nullable=False),
        sa.Column("is_right", sa.Boolean, nullable=False),
    )
