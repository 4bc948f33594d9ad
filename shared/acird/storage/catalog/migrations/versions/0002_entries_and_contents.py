"""Part what people entered from what crawls saw, and undo the merging of duplicates."""

import hashlib
import time
from typing import Any
from urllib.parse import urlsplit

import sqlalchemy as sa
import zstandard
from alembic import context, op

revision = "0002"
down_revision = "0001"
Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

_PAGES_AT_ONCE = 10_000
# A text that packs into fewer bytes than this may be a placeholder.
_SHORT_TEXT_BYTES = 1_000
_NEW_TEXTS = (
    "origin tag_lines edited_fields trusted_digest doubted_content former_content "
    "former_text_digest twin_key"
).split()
_NEW_FLAGS = ("lists_pages", "has_twins")


def upgrade() -> None:
    report = context.config.attributes["report"]
    report("changing the tables")
    _change_tables()
    last_id = _run("SELECT coalesce(max(id), 0) FROM pages").scalar_one()
    for first in range(1, last_id + 1, _PAGES_AT_ONCE):
        report(f"moving pages, {(first - 1) / last_id:.0%} done")
        _move_contents(first, first + _PAGES_AT_ONCE - 1)
    report("restoring merged pages")
    _create_indexes()
    _forget_validators_of_files()
    _find_origins()
    _return_copied_filings()
    _unmerge()
    _remember_lost_classes()
    op.drop_table("bodies")
    report("saving")


def _run(statement: str, **values: object) -> sa.CursorResult[*tuple[Any, ...]]:
    return op.get_bind().execute(sa.text(statement), values)


def _change_tables() -> None:
    op.create_table(
        "contents",
        sa.Column("digest", sa.Text(), primary_key=True),
        sa.Column("text", sa.LargeBinary()),
        sa.Column("html", sa.LargeBinary()),
    )
    op.create_table(
        "class_successors",
        sa.Column("class_id", Id, primary_key=True, autoincrement=False),
        sa.Column("successor_id", Id),
    )
    op.create_table(
        "unread",
        sa.Column(
            "submission_id",
            sa.Text(),
            sa.ForeignKey("submissions.id", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("key", sa.Text(), primary_key=True, index=True),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("suffix", sa.Text(), nullable=False),
    )
    op.create_table(
        "former_paths",
        sa.Column("digest", sa.Text(), primary_key=True),
        sa.Column("class_id", Id, nullable=False),
    )
    op.add_column("classes", _flag("inbox"))
    op.add_column("analyses", sa.Column("doubted_runs", sa.LargeBinary()))
    for (
        name
    ) in "served_digest placement content_digest canonical_key duplicate_of checked_at".split():
        op.drop_index(f"ix_pages_{name}", "pages")
    for name in _NEW_TEXTS:
        op.add_column("pages", sa.Column(name, sa.Text(), nullable=False, server_default=""))
    _run("UPDATE pages SET origin = CASE WHEN listed THEN 'listed' ELSE 'added' END")
    _rebuild_pages()


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())


def _rebuild_pages() -> None:
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    counter = "sqlite_sequence WHERE name = 'pages'"
    last_used = _run(f"SELECT seq FROM {counter}").scalar() if is_sqlite else None
    with op.batch_alter_table(
        "pages",
        naming_convention={"fk": "%(table_name)s_%(column_0_name)s_fkey"},
        table_kwargs={"sqlite_autoincrement": True},
    ) as pages:
        # It deleted a page's duplicates with it.
        pages.drop_constraint("pages_duplicate_of_fkey", type_="foreignkey")
        pages.drop_column("listed")
        pages.alter_column("body_digest", new_column_name="content")
        pages.alter_column("content_digest", new_column_name="text_digest")
        pages.alter_column("leanings", new_column_name="soft_labels")
        pages.add_column(sa.Column("saved_at", sa.Double()))
        pages.add_column(sa.Column("deleted_at", sa.Double()))
        pages.add_column(sa.Column("deleted_key", sa.Text()))
        for name in _NEW_FLAGS:
            pages.add_column(_flag(name))
    # The copy forgets the ids of deleted pages, which the index would never accept again.
    if last_used:
        _run(f"DELETE FROM {counter}")
        _run("INSERT INTO sqlite_sequence VALUES ('pages', :last)", last=last_used)


def _create_indexes() -> None:
    conditions: dict[str, sa.ColumnElement[bool]] = {
        "placement": sa.and_(sa.column("visible", sa.Boolean))
    }
    for (
        name
    ) in "content doubted_content former_content served_digest canonical_key twin_key".split():
        conditions[name] = sa.column(name) != sa.literal_column("''")
    for name in ("duplicate_of", "checked_at", "deleted_key"):
        conditions[name] = sa.column(name).is_not(None)
    for name, rows in conditions.items():
        op.create_index(
            f"ix_pages_{name}", "pages", [name], sqlite_where=rows, postgresql_where=rows
        )


def _move_contents(first: int, last: int) -> None:
    some = "FROM bodies JOIN pages ON id = page_id WHERE id BETWEEN :first AND :last"
    _run(
        f"INSERT INTO contents SELECT content, text, html {some} AND content != '' "
        "ON CONFLICT DO NOTHING",
        first=first,
        last=last,
    )
    replaced = _run(
        "SELECT id, url, final_url, (SELECT length(text) FROM analyses WHERE page_id = id) "
        f"{some} AND NOT supplied AND content != '' "
        "AND (former_text IS NOT NULL OR former_html IS NOT NULL)",
        first=first,
        last=last,
    )
    for page_id, url, final_url, text_bytes in replaced.all():
        if _is_front_page(final_url or url) and not _is_front_page(url):
            _bring_back_former(page_id)
        elif (text_bytes or 0) < _SHORT_TEXT_BYTES:
            _keep_former(page_id)


def _is_front_page(url: str) -> bool:
    parts = urlsplit(url)
    return parts.path in ("", "/", "/index.html", "/index.php") and not parts.query


def _store_former(page_id: int) -> str:
    former = "former_text, former_html FROM bodies WHERE page_id = :id"
    parts = [
        b"\x01" if packed is None else zstandard.decompress(packed)
        for packed in _run(f"SELECT {former}", id=page_id).one()
    ]
    digest = hashlib.sha256(b"\x00".join(parts)).hexdigest()[:24]
    _run(
        f"INSERT INTO contents SELECT CAST(:digest AS TEXT), {former} ON CONFLICT DO NOTHING",
        digest=digest,
        id=page_id,
    )
    return digest


def _keep_former(page_id: int) -> None:
    """Keep the text that a short one replaced. The parser brings it back if many share the new."""
    _run(
        "UPDATE pages SET former_content = :digest, former_text_digest = :digest WHERE id = :id",
        digest=_store_former(page_id),
        id=page_id,
    )


def _bring_back_former(page_id: int) -> None:
    """Give an article its text back, where a redirect to the front page replaced it."""
    _run(
        "UPDATE pages SET doubted_content = content, content = :digest, text_digest = '', "
        "link = 'suspect', cause = 'the address leads to a front page', final_url = NULL, "
        "etag = NULL, last_modified = NULL WHERE id = :id",
        digest=_store_former(page_id),
        id=page_id,
    )


def _forget_validators_of_files() -> None:
    """Have the next crawl fetch PDFs and text files whole: only their text as once read is kept."""
    _run(
        "UPDATE pages SET etag = NULL, last_modified = NULL WHERE NOT supplied "
        "AND content IN (SELECT digest FROM contents WHERE html IS NULL)"
    )


def _find_origins() -> None:
    """Take a page for a person's, unless a crawl on record found it and nobody has filed it."""
    first_depth = "CAST(scope ->> 'depth' AS INTEGER)"
    if op.get_bind().dialect.name == "sqlite":
        first_depth = "json_extract(scope, '$.depth')"
    crawls = (
        "SELECT 1 FROM submission_pages JOIN submissions ON submissions.id = submission_id "
        "WHERE page_id = pages.id"
    )
    _run(
        "UPDATE pages SET origin = 'found' WHERE origin = 'added' "
        f"AND EXISTS ({crawls} AND created_at <= added_at) "
        f"AND NOT EXISTS ({crawls} AND depth = {first_depth}) "
        "AND NOT EXISTS (SELECT 1 FROM filings WHERE page_id = pages.id AND source != 'model')"
    )
    _run("UPDATE pages SET saved_at = round(added_at) WHERE origin = 'added'")
    _run(
        "UPDATE pages SET lists_pages = TRUE "
        "WHERE NOT visible AND cause LIKE '%addresses, which is not a page itself'"
    )


def _return_copied_filings() -> None:
    """Take from a page the filings that merging copied to it from a duplicate.

    One request files several pages at the same moment, so an equal filing proves nothing unless
    the request that made it is on record, and did not name the page.
    """
    _run(
        """DELETE FROM filings WHERE source != 'model'
        AND page_id IN (SELECT duplicate_of FROM pages WHERE duplicate_of IS NOT NULL)
        AND EXISTS (
            SELECT 1 FROM pages AS twin
            JOIN filings AS original ON original.page_id = twin.id
            JOIN submission_pages AS named ON named.page_id = twin.id
            JOIN submissions AS request ON request.id = named.submission_id
            WHERE twin.duplicate_of = filings.page_id
            AND original.class_id = filings.class_id AND original.at = filings.at
            AND request.created_at <= original.at
            AND NOT EXISTS (
                SELECT 1 FROM submission_pages AS own
                JOIN submissions AS other ON other.id = own.submission_id
                WHERE own.page_id = filings.page_id
                AND other.created_at BETWEEN request.created_at AND original.at))"""
    )


def _unmerge() -> None:
    """Part the duplicates whose text is their own, and have all merged pages read again."""
    _run("UPDATE pages SET words_digest = '' WHERE NOT visible AND duplicate_of IS NULL")
    _run("UPDATE pages SET twin_key = text_digest WHERE words_digest != ''")
    shown = "SELECT duplicate_of FROM pages WHERE duplicate_of IS NOT NULL"
    merged = f"duplicate_of IS NOT NULL OR id IN ({shown}) OR doubted_content != ''"
    _run(f"UPDATE pages SET revision = revision + 1 WHERE {merged}")
    for kind in ("index", "parse"):
        _run(
            "INSERT INTO jobs (queue, kind, subject, payload, size, priority, state, again, "
            "attempts, crashes, created_at, not_before, published_at, cause_code, cause) "
            f"SELECT 'parse', '{kind}', id, '{{}}', 0, 1, 'waiting', FALSE, 0, 0, :now, :now, 0, "
            f"'', '' FROM pages WHERE {merged} ON CONFLICT DO NOTHING",
            now=time.time(),
        )
    _run(
        "UPDATE pages SET duplicate_of = NULL, visible = TRUE WHERE duplicate_of IS NOT NULL AND "
        "(twin_key = '' OR twin_key != "
        "(SELECT twin_key FROM pages AS shown WHERE shown.id = pages.duplicate_of))"
    )
    _run(f"UPDATE pages SET has_twins = TRUE WHERE id IN ({shown})")


def _remember_lost_classes() -> None:
    """Where a merged class's pages went was not recorded, but its id must not be used again."""
    advice = sa.table("advice", sa.column("before", sa.JSON))
    named = {
        filing["class_id"]
        for before in op.get_bind().scalars(sa.select(advice.c.before))
        for filing in before
    }
    for class_id in named.difference(_run("SELECT id FROM classes").scalars()):
        _run("INSERT INTO class_successors VALUES (:id, NULL)", id=class_id)
