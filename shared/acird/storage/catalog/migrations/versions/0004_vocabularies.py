"""Give every class a URI, and keep what vocabularies say."""

import json
from collections import defaultdict
from urllib.parse import quote

import sqlalchemy as sa
from alembic import op

from acird.method.knowledge.paths import format_path
from acird.storage.catalog.compression import compress

revision = "0004"
down_revision = "0003"
Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_OWN_URIS = "urn:acird:class:"


def upgrade() -> None:
    for name in ("hidden_labels", "split_into", "edited_fields"):
        op.add_column("classes", sa.Column(name, sa.JSON, nullable=False, server_default="[]"))
    flag = sa.Column("deprecated", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("classes", flag)
    op.create_table(
        "former_uris",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("uri", sa.Text, nullable=False),
        sa.Column("successor_id", Id),
        sa.Column("fate", sa.Text, nullable=False),
    )
    vocabularies = op.create_table(
        "vocabularies",
        sa.Column("id", Id, primary_key=True),
        sa.Column("scheme_uris", sa.JSON, nullable=False),
        sa.Column("members", sa.LargeBinary, nullable=False),
        sa.Column("statements", sa.LargeBinary),
        sqlite_autoincrement=True,
    )
    _give_uris()
    for members in _schemes():
        row = {"scheme_uris": [], "members": compress(json.dumps(members))}
        op.execute(vocabularies.insert().values(row))


def _give_uris() -> None:
    """Give each class without a URI the one that exports have made of its path, now for good."""
    db = op.get_bind()
    names: dict[int, str] = dict(db.execute(sa.text("SELECT id, name FROM classes")).all())
    links = "SELECT class_id, parent_id FROM class_parents ORDER BY position DESC"
    first_parents: dict[int, int] = dict(db.execute(sa.text(links)).all())
    rows = []
    for class_id in db.scalars(sa.text("SELECT id FROM classes WHERE uri IS NULL")).all():
        trail = [class_id]
        while trail[0] in first_parents:
            trail.insert(0, first_parents[trail[0]])
        path = format_path(names[each] for each in trail)
        rows.append({"id": class_id, "uri": _OWN_URIS + quote(path)})
    if rows:
        db.execute(sa.text("UPDATE classes SET uri = :uri WHERE id = :id"), rows)


def _schemes() -> list[list[str]]:
    """Group schemes' classes by the stems of their URIs: nothing else shows where they came from."""
    groups = defaultdict(list)
    for uri, code in op.get_bind().execute(sa.text("SELECT uri, code FROM classes")).all():
        if not uri.startswith(_OWN_URIS):
            groups[uri[: 1 + max(map(uri.rfind, "/#:"))]].append(uri)
        elif code:
            groups[_OWN_URIS].append(uri)
    return list(groups.values())
