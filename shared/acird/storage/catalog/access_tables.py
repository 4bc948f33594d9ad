"""The tables of tokens, sessions and the people who sign on."""

from sqlalchemy import Column, Double, ForeignKey, Table, Text

from acird.storage.catalog.schema import Id, metadata, numbered, required

tokens = numbered(
    "tokens",
    Column("name", Text, nullable=False, unique=True),
    Column("digest", Text, nullable=False, unique=True),
    required("role", Text),
    required("created_at", Double),
)
sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    # None after single sign-on.
    Column("token_id", Id, ForeignKey("tokens.id", ondelete="CASCADE")),
    required("identity", Text),
    required("name", Text),
    required("role", Text),
    required("created_at", Double),
    required("expires_at", Double),
)
# Every name that a person has had, so that history never shows two people under one.
person_names = Table(
    "person_names",
    metadata,
    Column("name", Text, primary_key=True),
    required("identity", Text),
)
# The screen that each sign-on under way leads back to. It can be too long for a cookie.
return_paths = Table(
    "return_paths",
    metadata,
    Column("state", Text, primary_key=True),
    required("path", Text),
    required("expires_at", Double),
)
