"""Let a session belong to a person who has signed on, and not only to a token."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_OPEN_SESSIONS = """
SELECT sessions.digest, token_id, 'token:' || substr(tokens.digest, 1, 32) AS identity, name, role,
       expires_at - 14 * 24 * 3600 AS created_at, expires_at
FROM sessions JOIN tokens ON tokens.id = token_id
"""


def upgrade() -> None:
    kept = [row._asdict() for row in op.get_bind().execute(sa.text(_OPEN_SESSIONS))]
    op.drop_table("sessions")
    sessions = op.create_table(
        "sessions",
        sa.Column("digest", sa.Text(), primary_key=True),
        sa.Column("token_id", _ID, sa.ForeignKey("tokens.id", ondelete="CASCADE")),
        sa.Column("identity", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
    )
    op.bulk_insert(sessions, kept)
    op.create_table(
        "person_names",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("identity", sa.Text(), nullable=False),
    )
    op.create_table(
        "return_paths",
        sa.Column("state", sa.Text(), primary_key=True),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
    )
