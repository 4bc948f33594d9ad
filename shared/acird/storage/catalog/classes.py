"""Classes and their parents."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeAlias, TypedDict
from weakref import WeakKeyDictionary

from sqlalchemy import Connection, Engine, Text, delete, func, literal_column, select, update

from acird.method.knowledge.classes import Class, new_uri
from acird.method.knowledge.hierarchy import check_depth
from acird.method.knowledge.taxonomy import Taxonomy
from acird.storage.catalog.bulk import among, plain_rows, upsert
from acird.storage.catalog.class_trail import (
    Trail,
    classes_apart,
    note_changes,
    stamp_changes,
    stored_trail,
    unstamped_changes,
)
from acird.storage.catalog.former_uris import (
    Fate,
    FormerUri,
    get_former_uris,
    pass_on_uris,
    remember_uris,
)
from acird.storage.catalog.locks import require_exclusive
from acird.storage.catalog.tables import class_parents, class_successors, classes

_CREATE = classes.insert().returning(classes.c.id)
_LISTS_AS_ONE = literal_column(
    "'[' || CAST(labels AS TEXT) || ',' || CAST(hidden_labels AS TEXT) || ','"
    " || CAST(split_into AS TEXT) || ',' || CAST(edited_fields AS TEXT) || ']'",
    Text,
)
# One statement, so that no edit can fall between the classes and their parents.
_ALL = (
    select(
        *classes.c["id", "name", "description", "uri", "code"],
        *classes.c["manual_only", "inbox", "deprecated"],
        _LISTS_AS_ONE,
        class_parents.c.parent_id,
    )
    .outerjoin_from(classes, class_parents, class_parents.c.class_id == classes.c.id)
    .order_by(classes.c.id, class_parents.c.position)
)
_SOME = _ALL.where(among(classes.c.id))
_Row: TypeAlias = tuple[Any, ...]


class _Reading(NamedTuple):
    """The classes as they were read, with a digest of each one's rows."""

    taxonomy: Taxonomy
    digests: dict[int, int]
    stamp: str | None
    trail: Trail


_LAST_READ: WeakKeyDictionary[Engine, _Reading] = WeakKeyDictionary()


class ClassFields(TypedDict, total=False):
    """Values for some of a class's columns."""

    name: str
    labels: Mapping[str, Sequence[str]]
    description: str
    uri: str
    code: str | None
    manual_only: bool
    inbox: bool
    hidden_labels: Sequence[str]
    deprecated: bool
    split_into: Sequence[str]
    edited_fields: Sequence[str]


def fields_of(each: Class) -> ClassFields:
    return ClassFields(
        name=each.name,
        labels=each.labels,
        description=each.description,
        uri=each.uri,
        code=each.code,
        manual_only=each.manual_only,
        inbox=each.inbox,
        hidden_labels=list(each.hidden_labels),
        deprecated=each.deprecated,
        split_into=list(each.split_into),
        edited_fields=list(each.edited_fields),
    )


def load_taxonomy(db: Connection, stamp: str | None = None) -> Taxonomy:
    """All classes. Only those that differ from this process's last reading are built anew.

    Given the classes' `stamp`, it does not read again what it has just read under that.
    """
    last = _LAST_READ.get(db.engine) or _Reading(Taxonomy(), {}, None, {})
    if stamp and stamp == last.stamp:
        return last.taxonomy
    trail, asked, rows = _rows_since(db, last)
    # A class has a row for each of its parents, in their order.
    read: dict[int, int] = {}
    for row in rows:
        read[row[0]] = hash((read.get(row[0]), row))
    changed = {each for each, digest in read.items() if last.digests.get(each) != digest}
    gone = [each for each in asked if each in last.digests and each not in read]
    former = get_former_uris(db).items()
    taxonomy = last.taxonomy.with_changes(
        _classes_of([row for row in rows if row[0] in changed]),
        gone,
        {uri: each.successor_id for uri, each in former if each.successor_id},
    )
    digests = last.digests | read
    for each in gone:
        del digests[each]
    _LAST_READ[db.engine] = _Reading(taxonomy, digests, stamp, trail)
    return taxonomy


def _rows_since(db: Connection, last: _Reading) -> tuple[Trail, Collection[int], list[_Row]]:
    """The present trail, the classes that may have changed since a reading, and their rows."""
    stored = stored_trail(db)
    trail = {**stored, **unstamped_changes(db)}
    apart = classes_apart(last.trail, trail)
    rows = plain_rows(db, _ALL) if apart is None else plain_rows(db, _SOME, sorted(apart))
    if stored_trail(db) != stored:
        # On PostgreSQL, an edit has ended between the statements.
        return {}, last.digests, plain_rows(db, _ALL)
    return trail, last.digests if apart is None else apart, rows


def _classes_of(rows: list[_Row]) -> list[Class]:
    parents = defaultdict(list)
    for row in rows:
        if row[-1] is not None:
            parents[row[0]].append(row[-1])
    # In a large directory most classes have the same lists, which are empty.
    read_lists = cache(json.loads)
    found = []
    for row in {row[0]: row for row in rows}.values():
        class_id, name, description, uri, code, manual_only, inbox, deprecated, lists, _ = row
        labels, hidden_labels, split_into, edited_fields = read_lists(lists)
        found.append(
            Class(
                id=class_id,
                name=name,
                parents=tuple(parents[class_id]),
                labels=labels,
                description=description,
                uri=uri,
                code=code,
                manual_only=bool(manual_only),
                inbox=bool(inbox),
                hidden_labels=hidden_labels,
                deprecated=bool(deprecated),
                split_into=split_into,
                edited_fields=edited_fields,
            )
        )
    return found


def create_class(db: Connection, fields: ClassFields, parents: Sequence[int]) -> int:
    """Store a class. One that comes without a URI gets one, which it keeps through every edit."""
    require_exclusive(db)
    row = {**fields, "uri": fields.get("uri") or new_uri()}
    class_id: int = db.execute(_CREATE, row).scalar_one()
    _link_parents(db, class_id, parents)
    return class_id


def update_class(db: Connection, class_id: int, fields: ClassFields) -> None:
    db.execute(update(classes).where(classes.c.id == class_id).values(**fields))
    note_changes(db, [class_id])


def set_parents(db: Connection, class_id: int, parents: Sequence[int]) -> None:
    db.execute(delete(class_parents).where(class_parents.c.class_id == class_id))
    _link_parents(db, class_id, parents)


def delete_class(db: Connection, class_id: int, successor: int | None, fate: Fate) -> None:
    """Remove a class, and remember which one took its pages."""
    unlinking = delete(class_parents).where(class_parents.c.parent_id == class_id)
    note_changes(db, [class_id, *db.scalars(unlinking.returning(class_parents.c.class_id))])
    removal = delete(classes).where(classes.c.id == class_id).returning(classes.c.uri)
    remember_uris(db, {db.execute(removal).scalar_one(): FormerUri(successor, fate)})
    pass_on_uris(db, class_id, successor)
    earlier = update(class_successors).where(class_successors.c.successor_id == class_id)
    db.execute(earlier.values(successor_id=successor))
    upsert(db, class_successors, [{"class_id": class_id, "successor_id": successor}])


def get_successors(db: Connection, class_ids: Iterable[int]) -> dict[int, int | None]:
    """For those of these classes that are gone, the class that now has their pages, if any."""
    query = select(class_successors).where(among(class_successors.c.class_id, class_ids))
    return dict(db.execute(query).all())


def count_classes(db: Connection) -> int:
    return db.scalar(select(func.count()).select_from(classes)) or 0


def commit_classes(db: Connection) -> Taxonomy:
    """End an edit. This raises if it left a cycle, too many levels or two siblings of one name."""
    return load_taxonomy(db, stamp_changes(db))


def ensure_paths(db: Connection, taxonomy: Taxonomy, paths: Iterable[str]) -> dict[str, int]:
    """The class at each path, created with its ancestors where need be."""
    created: dict[tuple[int | None, str], int] = {}
    found = {}
    for path in dict.fromkeys(paths):
        parent, missing = taxonomy.place_for(path)
        depth = 0
        if parent is not None:
            found[path], depth = parent, taxonomy.depth(parent)
        for name in missing:
            depth += 1
            check_depth(name, depth)
            place = (parent, name.casefold())
            if place not in created:
                created[place] = create_class(db, {"name": name}, [parent] if parent else [])
            found[path] = parent = created[place]
    if created:
        stamp_changes(db)
    return found


def _link_parents(db: Connection, class_id: int, parents: Sequence[int]) -> None:
    note_changes(db, [class_id])
    rows = [
        {"class_id": class_id, "parent_id": parent, "position": position}
        for position, parent in enumerate(dict.fromkeys(parents))
    ]
    if rows:
        db.execute(class_parents.insert(), rows)


def inbox_ids(db: Connection) -> list[int]:
    return list(db.scalars(select(classes.c.id).where(classes.c.inbox).order_by(classes.c.id)))
