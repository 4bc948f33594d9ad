"""The tables of tokens, sessions and the people who sign on."""

from sqlalchemy import Column, Double, ForeignKey, Table, Text

from acird.storage.catalog.schema import Id, metadata

tokens = Table(
    "tokens",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("role", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    sqlite_autoincrement=True,
)
sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    # None after single sign-on.
    Column("token_id", Id, ForeignKey("tokens.id", ondelete="CASCADE")),
    Column("identity", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
)
# Every name that a person has had, so that history never shows two people under one.
person_names = Table(
    "person_names",
    metadata,
    Column("name", Text, primary_key=True),
    Column("identity", Text, nullable=False),
)
# The screen that each sign-on under way leads back to. It can be too long for a cookie.
return_paths = Table(
    "return_paths",
    metadata,
    Column("state", Text, primary_key=True),
    Column("path", Text, nullable=False),
    Column("expires_at", Double, nullable=False),
)
