"""The tables of classes and pages, with their contents and filings."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Double,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    and_,
    column,
    false,
    func,
    literal_column,
)

from acird.storage.catalog.schema import CompressedText, Id, link_to, metadata, numbered, required
from acird.storage.catalog.stored_messages import MessageText


def is_id(number: int) -> bool:
    """Whether a row could have this id. PostgreSQL refuses even to look for a larger one."""
    return 0 < number < 2**63


def is_set(text: ColumnElement[str]) -> ColumnElement[bool]:
    """`text != ''`, spelled out so that a query can use the partial index of the same condition."""
    return text != literal_column("''")


def is_in_trouble(link: ColumnElement[str]) -> ColumnElement[bool]:
    """Spelled out for the same reason."""
    return link.not_in([literal_column("'unchecked'"), literal_column("'live'")])


def _partial_index(name: str, rows: ColumnElement[bool]) -> Index:
    """An index of some pages only. Given an index on a flag, either planner may read all of it."""
    return Index(f"ix_pages_{name}", name, sqlite_where=and_(rows), postgresql_where=rows)


state = Table("state", metadata, Column("key", Text, primary_key=True), Column("value", JSON))

classes = numbered(
    "classes",
    required("name", Text),
    required("labels", JSON, dict),
    required("description", Text, ""),
    Column("uri", Text),
    Column("code", Text),
    required("manual_only", Boolean, False),
    required("inbox", Boolean, False),
    required("hidden_labels", JSON, list),
    required("deprecated", Boolean, False),
    required("split_into", JSON, list),
    required("edited_fields", JSON, list),
)

# Where each merged or deleted class's pages went. A deleted top class has no successor.
class_successors = Table(
    "class_successors",
    metadata,
    Column("class_id", Id, primary_key=True, autoincrement=False),
    Column("successor_id", Id),
)
# Digests of the paths that classes had before an edit. The class may since have been merged.
former_paths = Table(
    "former_paths", metadata, Column("digest", Text, primary_key=True), required("class_id", Id)
)

class_parents = Table(
    "class_parents",
    metadata,
    link_to("class_id", "classes.id"),
    link_to("parent_id", "classes.id", index=True),
    required("position", Integer, 0),
)

_IS_VISIBLE = column("visible", Boolean)
# An entry of a PostgreSQL index holds at most 2,704 bytes, and a page may be in thousands of classes.
HAS_LONG_PLACEMENT = func.length(column("placement")) > literal_column("2000")

# The entries. `page_values.StoredPage` says what each column means.
pages = numbered(
    "pages",
    Column("key", Text, nullable=False, unique=True),
    required("url", Text),
    required("site", Text),
    required("added_at", Double),
    # From people.
    required("origin", Text, "found"),
    required("given_title", Text, ""),
    required("description", Text, ""),
    required("tag_lines", Text, ""),
    Column("saved_at", Double),
    required("edited_fields", Text, ""),
    required("supplied", Boolean, False),
    required("trusted_digest", Text, ""),
    Column("deleted_at", Double),
    Column("deleted_key", Text),
    # Digests in `contents`.
    required("content", Text, ""),
    required("doubted_content", Text, ""),
    required("former_content", Text, ""),
    # From the parser.
    required("title", Text, ""),
    required("language", Text, ""),
    required("text_digest", Text, ""),
    required("former_text_digest", Text, ""),
    required("served_digest", Text, ""),
    required("words_digest", Text, ""),
    required("analyser", Text, ""),
    required("signature", Text, ""),
    required("canonical_key", Text, ""),
    required("lists_pages", Boolean, False),
    required("file_type", Text, ""),
    # Derived from the rest, for quick reading.
    required("twin_key", Text, ""),
    Column("duplicate_of", Id),
    required("has_twins", Boolean, False),
    required("visible", Boolean, False),
    required("revision", BigInteger, 0),
    required("indexed", Boolean, False),
    required("placement", Text, ""),
    required("soft_labels", Text, ""),
    # From the crawler.
    required("link", Text, "unchecked"),
    required("cause", MessageText, ""),
    Column("final_url", Text),
    Column("etag", Text),
    Column("last_modified", Text),
    Column("checked_at", Double),
    Index("ix_pages_indexed", "indexed"),
    # SQLite scans these in place of the wide rows. PostgreSQL would not, and refuses a very long name.
    Index("ix_pages_site", "site", postgresql_where=false()),
    Index(
        "ix_pages_placement",
        "placement",
        sqlite_where=and_(_IS_VISIBLE),
        postgresql_where=_IS_VISIBLE & ~HAS_LONG_PLACEMENT,
    ),
    _partial_index("id", ~_IS_VISIBLE),
    Index(
        "ix_pages_long_placement",
        "id",
        sqlite_where=false(),
        postgresql_where=_IS_VISIBLE & HAS_LONG_PLACEMENT,
    ),
    Index(
        "ix_pages_tag_lines",
        "visible",
        "tag_lines",
        sqlite_where=is_set(column("tag_lines")),
        postgresql_where=false(),
    ),
    _partial_index("link", is_in_trouble(column("link"))),
    *(
        _partial_index(name, is_set(column(name)))
        for name in (
            "content",
            "doubted_content",
            "former_content",
            "served_digest",
            "canonical_key",
            "twin_key",
        )
    ),
    *(
        _partial_index(name, column(name).is_not(None))
        for name in ("duplicate_of", "checked_at", "deleted_key")
    ),
)

# What a crawl saw or a person supplied. It never changes, and entries share it.
contents = Table(
    "contents",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("text", CompressedText),
    Column("html", CompressedText),
    Column("stored_at", Double),
)

# A response waits here until the parser accepts it, so a bad one never replaces good text.
# A sitemap's or a feed's stays, as its stored copy.
downloads = Table(
    "downloads",
    metadata,
    link_to("page_id", "pages.id"),
    required("url", Text),
    required("headers", JSON),
    required("content", LargeBinary),
    required("fetched_at", Double),
)
analyses = Table(
    "analyses",
    metadata,
    link_to("page_id", "pages.id"),
    required("tag_counts", JSON),
    Column("embedder", Text),
    Column("embedding", LargeBinary),
    required("text", CompressedText),
    required("runs", CompressedText),
    Column("doubted_runs", CompressedText),
    Column("sketch", LargeBinary),
)
# `embeddings.SketchBlock` says what each column means.
sketch_blocks = Table(
    "sketch_blocks",
    metadata,
    Column("embedder", Text, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("serial", BigInteger, nullable=False, index=True),
    required("page_ids", LargeBinary),
    required("sketches", LargeBinary),
)

filings = Table(
    "filings",
    metadata,
    link_to("page_id", "pages.id"),
    link_to("class_id", "classes.id", index=True),
    required("source", Text),
    required("rejected", Boolean, False),
    required("who", Text, ""),
    required("at", Double),
    required("confidence", Double, 1.0),
)
reviews = Table(
    "reviews",
    metadata,
    link_to("page_id", "pages.id"),
    required("reason", Text),
    Column("class_id", Id),
    required("confidence", Double, 0.0),
    required("usefulness", Double, 0.0),
    required("skipped_at", Double, 0.0),
    Index("ix_reviews_turn", "reason", "class_id", "skipped_at", "usefulness"),
)
advice = numbered(
    "advice",
    link_to("page_id", "pages.id", key=False, index=True),
    required("action", Text),
    required("classes", JSON),
    required("who", Text),
    required("at", Double),
    required("before", JSON),
    Column("undone_by", Text),
    Column("undone_at", Double),
)
# What a piece of advice said of each automatic filing of a page in the random sample.
audits = Table(
    "audits",
    metadata,
    link_to("advice_id", "advice.id"),
    Column("class_id", Id, primary_key=True, autoincrement=False),
    required("confidence", Double),
    required("is_right", Boolean),
)
