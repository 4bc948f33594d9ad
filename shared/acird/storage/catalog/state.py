"""The directory's few single values."""

from typing import Any
from uuid import uuid4

from pydantic import BaseModel
from sqlalchemy import Connection, select

from acird.method.text.tags import DEFAULT_TAGS, TagKind, TagRule, TagTable
from acird.storage.catalog.bulk import upsert
from acird.storage.catalog.tables import state

_ALL = select(state.c.key, state.c.value)


class State(BaseModel, frozen=True):
    """The `_stamp` values change with what they name, so processes know when to reload it."""

    directory_id: str = ""
    classes_stamp: str = ""
    analyser_stamp: str = ""
    restored_stamp: str = ""
    lexicon_stamp: str = ""
    lexicon_pages: int = 0
    model: int | None = None
    # What the last learning run saw. It outlasts a rollback, which the next run would else undo.
    learned_from: str = ""
    compounds_from: str = ""
    target_precision: float = 0.9
    tag_changes: dict[str, tuple[TagKind, float]] = {}
    paused: list[str] = []
    embedder: str = ""
    analysed_with: str = ""

    @property
    def tags(self) -> TagTable:
        return {**DEFAULT_TAGS, **{tag: TagRule(*rule) for tag, rule in self.tag_changes.items()}}


def read_state(db: Connection) -> State:
    return State.model_validate(dict(db.execute(_ALL).all()))


def set_state(db: Connection, **values: Any) -> None:
    upsert(db, state, [{"key": key, "value": value} for key, value in values.items()])


def new_stamp() -> str:
    return uuid4().hex
