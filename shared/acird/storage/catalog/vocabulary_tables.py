"""The tables that hold what vocabularies said, beside the classes that were made from it."""

from sqlalchemy import JSON, Column, Table, Text

from acird.storage.catalog.schema import CompressedText, Id, metadata

# One row for each imported scheme, whatever its version. `members` lists its classes' URIs.
vocabularies = Table(
    "vocabularies",
    metadata,
    Column("id", Id, primary_key=True),
    Column("scheme_uris", JSON, nullable=False),
    Column("members", CompressedText, nullable=False),
    Column("statements", CompressedText),
    sqlite_autoincrement=True,
)
# URIs that no class has any more. A URI may be too long for a key, so its digest is that.
former_uris = Table(
    "former_uris",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("uri", Text, nullable=False),
    Column("successor_id", Id),
    Column("fate", Text, nullable=False),
)
