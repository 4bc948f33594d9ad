"""The catalog's tables. Times are seconds since 1970."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    and_,
    column,
    false,
    func,
    literal_column,
)

from acird.storage.catalog.compression import compress, decompress
from acird.storage.catalog.stored_messages import MessageText

metadata = MetaData()
# SQLite numbers rows only for a plain INTEGER key.
Id = BigInteger().with_variant(Integer(), "sqlite")


class CompressedText(TypeDecorator[str]):
    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: str | bytes | None, dialect: Dialect) -> bytes | None:
        # Writers of many rows compress first, so as not to do it while others wait.
        return compress(value) if isinstance(value, str) else value

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> str | None:
        return None if value is None else decompress(value)


def _required(name: str, kind: Any, default: object = None) -> Column[Any]:
    return Column(name, kind, nullable=False, default=default)


def _link(name: str, target: str, *, key: bool = True, index: bool = False) -> Column[Any]:
    kind = Text if target == "submissions.id" else Id
    link = ForeignKey(target, ondelete="CASCADE")
    return Column(
        name, kind, link, primary_key=key, nullable=False, index=index, autoincrement=False
    )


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


def _numbered(name: str, *parts: Any) -> Table:
    """A table whose ids are never used twice."""
    return Table(
        name, metadata, Column("id", Id, primary_key=True), *parts, sqlite_autoincrement=True
    )


state = Table("state", metadata, Column("key", Text, primary_key=True), Column("value", JSON))

classes = _numbered(
    "classes",
    _required("name", Text),
    _required("labels", JSON, dict),
    _required("description", Text, ""),
    Column("uri", Text),
    Column("code", Text),
    _required("manual_only", Boolean, False),
    _required("inbox", Boolean, False),
    _required("hidden_labels", JSON, list),
    _required("deprecated", Boolean, False),
    _required("split_into", JSON, list),
    _required("edited_fields", JSON, list),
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
    "former_paths", metadata, Column("digest", Text, primary_key=True), _required("class_id", Id)
)

class_parents = Table(
    "class_parents",
    metadata,
    _link("class_id", "classes.id"),
    _link("parent_id", "classes.id", index=True),
    _required("position", Integer, 0),
)

_IS_VISIBLE = column("visible", Boolean)
# An entry of a PostgreSQL index holds at most 2,704 bytes, and a page may be in thousands of classes.
HAS_LONG_PLACEMENT = func.length(column("placement")) > literal_column("2000")

# The entries. `page_values.StoredPage` says what each column means.
pages = _numbered(
    "pages",
    Column("key", Text, nullable=False, unique=True),
    _required("url", Text),
    _required("site", Text),
    _required("added_at", Double),
    # From people.
    _required("origin", Text, "found"),
    _required("given_title", Text, ""),
    _required("description", Text, ""),
    _required("tag_lines", Text, ""),
    Column("saved_at", Double),
    _required("edited_fields", Text, ""),
    _required("supplied", Boolean, False),
    _required("trusted_digest", Text, ""),
    Column("deleted_at", Double),
    Column("deleted_key", Text),
    # Digests in `contents`.
    _required("content", Text, ""),
    _required("doubted_content", Text, ""),
    _required("former_content", Text, ""),
    # From the parser.
    _required("title", Text, ""),
    _required("language", Text, ""),
    _required("text_digest", Text, ""),
    _required("former_text_digest", Text, ""),
    _required("served_digest", Text, ""),
    _required("words_digest", Text, ""),
    _required("analyser", Text, ""),
    _required("signature", Text, ""),
    _required("canonical_key", Text, ""),
    _required("lists_pages", Boolean, False),
    _required("file_type", Text, ""),
    # Derived from the rest, for quick reading.
    _required("twin_key", Text, ""),
    Column("duplicate_of", Id),
    _required("has_twins", Boolean, False),
    _required("visible", Boolean, False),
    _required("revision", BigInteger, 0),
    _required("indexed", Boolean, False),
    _required("placement", Text, ""),
    _required("soft_labels", Text, ""),
    # From the crawler.
    _required("link", Text, "unchecked"),
    _required("cause", MessageText, ""),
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
    _link("page_id", "pages.id"),
    _required("url", Text),
    _required("headers", JSON),
    _required("content", LargeBinary),
    _required("fetched_at", Double),
)
analyses = Table(
    "analyses",
    metadata,
    _link("page_id", "pages.id"),
    _required("tag_counts", JSON),
    Column("embedder", Text),
    Column("embedding", LargeBinary),
    _required("text", CompressedText),
    _required("runs", CompressedText),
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
    _required("page_ids", LargeBinary),
    _required("sketches", LargeBinary),
)

filings = Table(
    "filings",
    metadata,
    _link("page_id", "pages.id"),
    _link("class_id", "classes.id", index=True),
    _required("source", Text),
    _required("rejected", Boolean, False),
    _required("who", Text, ""),
    _required("at", Double),
    _required("confidence", Double, 1.0),
)
reviews = Table(
    "reviews",
    metadata,
    _link("page_id", "pages.id"),
    _required("reason", Text),
    Column("class_id", Id),
    _required("confidence", Double, 0.0),
    _required("usefulness", Double, 0.0),
    _required("skipped_at", Double, 0.0),
    Index("ix_reviews_turn", "reason", "class_id", "skipped_at", "usefulness"),
)
advice = _numbered(
    "advice",
    _link("page_id", "pages.id", key=False, index=True),
    _required("action", Text),
    _required("classes", JSON),
    _required("who", Text),
    _required("at", Double),
    _required("before", JSON),
    Column("undone_by", Text),
    Column("undone_at", Double),
)
# What a piece of advice said of each automatic filing of a page in the random sample.
audits = Table(
    "audits",
    metadata,
    _link("advice_id", "advice.id"),
    Column("class_id", Id, primary_key=True, autoincrement=False),
    _required("confidence", Double),
    _required("is_right", Boolean),
)
keyword_advice = Table(
    "keyword_advice",
    metadata,
    _link("class_id", "classes.id"),
    Column("key", Text, primary_key=True),
    _required("term", Text),
    _required("pinned", Boolean),
    _required("who", Text),
    _required("at", Double),
)
terms = Table(
    "terms",
    metadata,
    Column("key", Text, primary_key=True),
    _required("term", Text),
    _required("source", Text),
    _required("banned", Boolean, False),
)
query_counts = Table(
    "query_counts", metadata, Column("term", Text, primary_key=True), _required("count", Integer)
)
lexicon = Table(
    "lexicon",
    metadata,
    Column("stamp", Text, primary_key=True),
    _required("content", CompressedText),
)
proposals = _numbered(
    "proposals",
    Column("parent_id", Id, ForeignKey("classes.id", ondelete="CASCADE")),
    _required("name", Text),
    _required("keywords", JSON),
    _required("page_ids", JSON),
    _required("dismissed", Boolean, False),
)

models = _numbered(
    "models",
    _required("fingerprint", Text),
    _required("started_at", Double),
    Column("published_at", Double),
    _required("summary", JSON, dict),
)
model_parts = Table(
    "model_parts",
    metadata,
    _link("model_id", "models.id"),
    Column("name", Text, primary_key=True),
    Column("piece", Integer, primary_key=True),
    _required("content", LargeBinary),
)
keywords = Table(
    "keywords",
    metadata,
    _link("model_id", "models.id"),
    Column("kind", Text, primary_key=True),
    Column("class_id", Id, primary_key=True, autoincrement=False),
    _required("content", CompressedText),
)

jobs = _numbered(
    "jobs",
    _required("queue", Text),
    _required("kind", Text),
    _required("subject", BigInteger),
    _required("payload", JSON, dict),
    _required("size", Integer, 0),
    _required("priority", Integer),
    _required("state", Text, "waiting"),
    # Set when the job is asked for again while it runs.
    _required("again", Boolean, False),
    _required("attempts", Integer, 0),
    _required("crashes", Integer, 0),
    _required("created_at", Double),
    _required("not_before", Double),
    _required("published_at", Double, 0.0),
    Column("worker", Text),
    Column("lease", Text),
    _required("cause_code", Text, ""),
    _required("cause", MessageText, ""),
    # For a fetch, the host in whose queue it waits.
    Column("host", Text),
    UniqueConstraint("subject", "kind", name="uq_jobs_subject_kind"),
    Index("ix_jobs_cause", "cause_code"),
    Index("ix_jobs_due", "state", "queue", "priority", "not_before", "id"),
    Index(
        "ix_jobs_host",
        *("state", "priority", "host", "not_before", "id"),
        sqlite_where=column("host").is_not(None),
        postgresql_where=column("host").is_not(None),
    ),
)
job_counts = Table(
    "job_counts",
    metadata,
    Column("period", BigInteger, primary_key=True, autoincrement=False),
    Column("queue", Text, primary_key=True),
    Column("outcome", Text, primary_key=True),
    _required("count", BigInteger),
)
workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    _required("queue", Text),
    _required("host", Text),
    _required("pid", Integer),
    _required("seen_at", Double),
)
host_turns = Table(
    "host_turns", metadata, Column("host", Text, primary_key=True), _required("free_at", Double)
)
submissions = Table(
    "submissions",
    metadata,
    Column("id", Text, primary_key=True),
    _required("who", Text),
    _required("created_at", Double),
    _required("scope", JSON, dict),
    _required("page_count", BigInteger, 0),
    _required("cancelled", Boolean, False),
    _required("cut_short", Boolean, False),
    # The pages whose fetches were dropped when it was cancelled. Most of them no longer exist.
    _required("stopped_count", BigInteger, 0),
    # Of a file that was imported in the web app.
    Column("file_name", Text),
    Column("report", JSON(none_as_null=True)),
)
submission_pages = Table(
    "submission_pages",
    metadata,
    _link("submission_id", "submissions.id"),
    _link("page_id", "pages.id", index=True),
    # How many more links may be followed from the page; -1 for none, not even a sitemap's.
    _required("depth", Integer, -1),
    _required("expanded", Boolean, False),
    _required("stopped", Boolean, False),
    # The cause of its failed job, once that has been discarded.
    _required("failure", MessageText, ""),
)
unread = Table(
    "unread",
    metadata,
    _link("submission_id", "submissions.id"),
    Column("key", Text, primary_key=True, index=True),
    _required("cause", MessageText),
    _required("suffix", Text),
)
