"""Keep the type of file that a crawl found each page to be, for the `type:` filter."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("pages", sa.Column("file_type", sa.Text, nullable=False, server_default=""))
