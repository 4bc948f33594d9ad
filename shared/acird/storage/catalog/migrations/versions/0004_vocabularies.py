"""Give every class a URI, and keep what vocabularies say."""

import json
import re
from collections import Counter, defaultdict
from typing import Any
from urllib.parse import quote

import sqlalchemy as sa
from alembic import op

from acird.method.knowledge.paths import format_path
from acird.storage.catalog.compression import compress

revision = "0004"
down_revision = "0003"
Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_OWN_URIS = "urn:acird:class:"
_CLASSES = sa.table(
    "classes",
    *(sa.column(name) for name in ("id", "name", "uri", "code")),
    *(sa.column(name, sa.JSON) for name in ("labels", "edited_fields")),
)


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
    for rows in _schemes():
        members = compress(json.dumps([row.uri for row in rows]))
        op.execute(vocabularies.insert().values(scheme_uris=[], members=members))
        _keep_renames(rows)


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


def _schemes() -> list[list[sa.Row[Any]]]:
    """Group schemes' classes by the stems of their URIs: nothing else shows where they came from."""
    groups = defaultdict(list)
    for row in op.get_bind().execute(sa.select(_CLASSES)).all():
        if not row.uri.startswith(_OWN_URIS):
            groups[row.uri[: 1 + max(map(row.uri.rfind, "/#:"))]].append(row)
        elif row.code:
            groups[_OWN_URIS].append(row)
    return list(groups.values())


def _keep_renames(rows: list[sa.Row[Any]]) -> None:
    """Make a name that a person gave the preferred label, or readers would see the old one again.

    Where most of a scheme's classes are named by a label, one that is not was renamed.
    """

    def name_languages(row: sa.Row[Any]) -> list[str]:
        names = (row.name, re.sub(r" \(\d+\)$", "", row.name))
        return [tag for tag, own in row.labels.items() if own and own[0] in names]

    counts = Counter(tag for row in rows for tag in name_languages(row)[:1])
    if not counts or 2 * counts.total() < len(rows):
        return
    [(language, _)] = counts.most_common(1)
    for row in rows:
        if row.labels.get(language) and not name_languages(row):
            labels = row.labels | {language: list(dict.fromkeys([row.name, *row.labels[language]]))}
            change = _CLASSES.update().where(_CLASSES.c.id == row.id)
            op.execute(change.values(labels=labels, edited_fields=["name"]))
