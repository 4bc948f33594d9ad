"""What the catalog's tables are declared with. Times are seconds since 1970."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Dialect,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

from acird.storage.catalog.compression import compress, decompress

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


def required(name: str, kind: Any, default: object = None) -> Column[Any]:
    return Column(name, kind, nullable=False, default=default)


def link_to(name: str, target: str, *, key: bool = True, index: bool = False) -> Column[Any]:
    kind = Text if target == "submissions.id" else Id
    link = ForeignKey(target, ondelete="CASCADE")
    return Column(
        name, kind, link, primary_key=key, nullable=False, index=index, autoincrement=False
    )


def numbered(name: str, *parts: Any) -> Table:
    """A table whose ids are never used twice."""
    return Table(
        name, metadata, Column("id", Id, primary_key=True), *parts, sqlite_autoincrement=True
    )
