"""The tables of what is learned: terms, keywords, proposals and models."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from acird.storage.catalog.schema import CompressedText, Id, link_to, metadata, numbered, required

keyword_advice = Table(
    "keyword_advice",
    metadata,
    link_to("class_id", "classes.id"),
    Column("key", Text, primary_key=True),
    required("term", Text),
    required("pinned", Boolean),
    required("who", Text),
    required("at", Double),
)
terms = Table(
    "terms",
    metadata,
    Column("key", Text, primary_key=True),
    required("term", Text),
    required("source", Text),
    required("banned", Boolean, False),
)
query_counts = Table(
    "query_counts", metadata, Column("term", Text, primary_key=True), required("count", Integer)
)
lexicon = Table(
    "lexicon",
    metadata,
    Column("stamp", Text, primary_key=True),
    required("content", CompressedText),
)
proposals = numbered(
    "proposals",
    Column("parent_id", Id, ForeignKey("classes.id", ondelete="CASCADE")),
    required("name", Text),
    required("keywords", JSON),
    required("page_ids", JSON),
    required("dismissed", Boolean, False),
)

models = numbered(
    "models",
    required("fingerprint", Text),
    required("started_at", Double),
    Column("published_at", Double),
    required("summary", JSON, dict),
)
model_parts = Table(
    "model_parts",
    metadata,
    link_to("model_id", "models.id"),
    Column("name", Text, primary_key=True),
    Column("piece", Integer, primary_key=True),
    required("content", LargeBinary),
)
keywords = Table(
    "keywords",
    metadata,
    link_to("model_id", "models.id"),
    Column("kind", Text, primary_key=True),
    Column("class_id", Id, primary_key=True, autoincrement=False),
    required("content", CompressedText),
)
