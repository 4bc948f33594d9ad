"""Index pages by their site, so that a search by meaning can keep to one."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_index("ix_pages_site", "pages", ["site"], postgresql_where=sa.false())
