"""The directory's few single values."""

import json
from functools import lru_cache
from typing import NamedTuple, TypedDict, Unpack
from uuid import uuid4

from pydantic import BaseModel
from sqlalchemy import Connection, Text, cast, select

from acird.method.search.engine import INDEX_FORMAT
from acird.method.text.tags import DEFAULT_TAGS, TagKind, TagRule, TagTable
from acird.storage.catalog.bulk import plain_rows, upsert
from acird.storage.catalog.locks import lock_names, require_exclusive
from acird.storage.catalog.tables import state

_ALL = select(state.c.key, cast(state.c.value, Text))
# Shared writes may change these. They rely on all the others to stay as they are.
_SHARED_KEYS = {
    "advice_stamp",
    "compounds_from",
    "embedder",
    "is_refilling",
    "keywords_stamp",
    "languages",
    "learned_from",
    "lexicon_pages",
    "lexicon_stamp",
    "paused",
    "purged_model",
    "survey",
    "target_precision",
    "unsurveyed_pages",
}


class Survey(NamedTuple):
    """What the serving model last found of the pages that wait to be filed."""

    stamp: str = ""
    pages: int = 0
    stranger_share: float | None = None
    refiled_at_share: float | None = None


class State(BaseModel, frozen=True):
    """Single values. A `_stamp` changes with what it names, so processes know when to reload it."""

    directory_id: str = ""
    classes_stamp: str = ""
    # See `class_trail.py`.
    class_trail: list[tuple[str, list[int]]] = []
    analyser_stamp: str = ""
    restored_stamp: str = ""
    lexicon_stamp: str = ""
    # Of the keywords in the index, and of editors' pins and bans.
    keywords_stamp: str = ""
    advice_stamp: str = ""
    lexicon_pages: int = 0
    # Those with stems of their own that any page has had. Queries are read in each.
    languages: list[str] = []
    model: int | None = None
    # What the last learning run saw. It outlasts a rollback, which the next run would else undo.
    learned_from: str = ""
    compounds_from: str = ""
    target_precision: float = 0.9
    tag_changes: dict[str, tuple[TagKind, float]] = {}
    paused: list[str] = []
    embedder: str = ""
    analysed_with: str = ""
    # The index was made anew, and the jobs that fill it are not all done.
    is_refilling: bool = False
    # The directory whose index this one last replaced.
    index_taken_from: str = ""
    # Models up to this version learned from a purged page, and go when the next is published.
    purged_model: int = 0
    survey: Survey = Survey()
    unsurveyed_pages: int = 0

    @property
    def index_owner(self) -> str:
        """What an index of this catalog is marked with. A restore makes it another catalog."""
        return (
            f"{self.directory_id} {self.restored_stamp} {INDEX_FORMAT}" if self.directory_id else ""
        )

    @property
    def tags(self) -> TagTable:
        return {**DEFAULT_TAGS, **{tag: TagRule(*rule) for tag, rule in self.tag_changes.items()}}


class StateChanges(TypedDict, total=False):
    directory_id: str
    classes_stamp: str
    class_trail: list[tuple[str, list[int]]]
    analyser_stamp: str
    restored_stamp: str
    lexicon_stamp: str
    keywords_stamp: str
    advice_stamp: str
    lexicon_pages: int
    languages: list[str]
    model: int
    learned_from: str
    compounds_from: str
    target_precision: float
    tag_changes: dict[str, tuple[TagKind, float]]
    paused: list[str]
    embedder: str
    analysed_with: str
    is_refilling: bool
    index_taken_from: str
    purged_model: int
    survey: Survey
    unsurveyed_pages: int


def read_state(db: Connection) -> State:
    return _decode(tuple(plain_rows(db, _ALL)))


@lru_cache(maxsize=4)
def _decode(rows: tuple[tuple[str, str], ...]) -> State:
    """Every request reads the state, and it seldom changes."""
    return State.model_validate({key: json.loads(value or "null") for key, value in rows})


def lock_state(db: Connection) -> State:
    """Read the state in order to change it. Other writers wait, so do this last."""
    lock_names(db, ["state"])
    return read_state(db)


def set_state(db: Connection, **values: Unpack[StateChanges]) -> None:
    if not values.keys() <= _SHARED_KEYS:
        require_exclusive(db)
    lock_names(db, ["state"])
    upsert(db, state, [{"key": key, "value": value} for key, value in values.items()])


def new_stamp() -> str:
    return uuid4().hex
