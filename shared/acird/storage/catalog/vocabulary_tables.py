"""The tables that hold what vocabularies said, beside the classes that were made from it."""

from sqlalchemy import JSON, Column, Table, Text

from acird.storage.catalog.schema import CompressedText, Id, metadata, numbered, required

# One row for each imported scheme, whatever its version. `members` lists its classes' URIs.
vocabularies = numbered(
    "vocabularies",
    required("scheme_uris", JSON),
    required("members", CompressedText),
    Column("statements", CompressedText),
)
# URIs that no class has any more. A URI may be too long for a key, so its digest is that.
former_uris = Table(
    "former_uris",
    metadata,
    Column("digest", Text, primary_key=True),
    required("uri", Text),
    Column("successor_id", Id),
    required("fate", Text),
)
