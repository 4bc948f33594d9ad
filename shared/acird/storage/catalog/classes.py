"""Classes and their parents."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, TypedDict
from weakref import WeakKeyDictionary

from sqlalchemy import Connection, Engine, Text, delete, func, literal_column, select, update

from acird.method.knowledge.classes import Class, new_uri
from acird.method.knowledge.hierarchy import check_depth
from acird.method.knowledge.taxonomy import Taxonomy
from acird.storage.catalog.bulk import among, plain_rows, upsert
from acird.storage.catalog.former_uris import (
    Fate,
    FormerUri,
    get_former_uris,
    pass_on_uris,
    remember_uris,
)
from acird.storage.catalog.locks import require_exclusive
from acird.storage.catalog.state import new_stamp, set_state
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


class _Reading(NamedTuple):
    """The classes as they were read, with a digest of each one's rows."""

    taxonomy: Taxonomy
    digests: dict[int, int]
    stamp: str | None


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
    """Read all classes. Only those that differ from this process's last reading are built anew.

    Given the classes' `stamp`, it does not read again what it has just read under that.
    """
    taxonomy, known, last_stamp = _LAST_READ.get(db.engine) or (Taxonomy(), {}, None)
    if stamp and stamp == last_stamp:
        return taxonomy
    rows = plain_rows(db, _ALL)
    # A class has a row for each of its parents, in their order.
    digests: dict[int, int] = {}
    for row in rows:
        digests[row[0]] = hash((digests.get(row[0]), row))
    changed = {each for each, digest in digests.items() if known.get(each) != digest}
    former = get_former_uris(db).items()
    taxonomy = taxonomy.with_changes(
        _classes_of([row for row in rows if row[0] in changed]),
        known.keys() - digests.keys(),
        {uri: each.successor_id for uri, each in former if each.successor_id},
    )
    _LAST_READ[db.engine] = _Reading(taxonomy, digests, stamp)
    return taxonomy


def _classes_of(rows: list[tuple[Any, ...]]) -> list[Class]:
    found = []
    for class_id, own in groupby(rows, itemgetter(0)):
        first, *others = own
        _, name, description, uri, code, manual_only, inbox, deprecated, lists, _ = first
        labels, hidden_labels, split_into, edited_fields = json.loads(lists)
        found.append(
            Class(
                id=class_id,
                name=name,
                parents=tuple(row[-1] for row in (first, *others) if row[-1] is not None),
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


def set_parents(db: Connection, class_id: int, parents: Sequence[int]) -> None:
    db.execute(delete(class_parents).where(class_parents.c.class_id == class_id))
    _link_parents(db, class_id, parents)


def delete_class(db: Connection, class_id: int, successor: int | None, fate: Fate) -> None:
    """Remove a class, and remember which one took its pages."""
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
    set_state(db, classes_stamp=(stamp := new_stamp()))
    return load_taxonomy(db, stamp)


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
        set_state(db, classes_stamp=new_stamp())
    return found


def _link_parents(db: Connection, class_id: int, parents: Sequence[int]) -> None:
    rows = [
        {"class_id": class_id, "parent_id": parent, "position": position}
        for position, parent in enumerate(dict.fromkeys(parents))
    ]
    if rows:
        db.execute(class_parents.insert(), rows)


def inbox_ids(db: Connection) -> list[int]:
    return list(db.scalars(select(classes.c.id).where(classes.c.inbox).order_by(classes.c.id)))
