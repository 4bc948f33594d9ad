"""Classes and their parents."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

from sqlalchemy import Connection, delete, func, select, update

from acird.method.knowledge.classes import new_uri
from acird.method.knowledge.taxonomy import Class, Taxonomy, check_depth
from acird.storage.catalog.bulk import among, upsert
from acird.storage.catalog.former_uris import (
    Fate,
    FormerUri,
    get_former_uris,
    pass_on_uris,
    remember_uris,
)
from acird.storage.catalog.state import new_stamp, set_state
from acird.storage.catalog.tables import class_parents, class_successors, classes

_CREATE = classes.insert().returning(classes.c.id)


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


def load_taxonomy(db: Connection) -> Taxonomy:
    # One statement, so that no edit can fall between the classes and their parents.
    links = classes.outerjoin(class_parents, class_parents.c.class_id == classes.c.id)
    query = select(classes, class_parents.c.parent_id).select_from(links)
    parents, rows = defaultdict(list), {}
    for *row, parent_id in db.execute(query.order_by(classes.c.id, class_parents.c.position)).all():
        rows[row[0]] = row
        if parent_id is not None:
            parents[row[0]].append(parent_id)
    stored = (
        Class(class_id, name, tuple(parents[class_id]), *facts)
        for class_id, name, *facts in rows.values()
    )
    former = get_former_uris(db).items()
    return Taxonomy(stored, {uri: each.successor_id for uri, each in former if each.successor_id})


def create_class(db: Connection, fields: ClassFields, parents: Sequence[int]) -> int:
    """Store a class. One that comes without a URI gets one, which it keeps through every edit."""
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
    set_state(db, classes_stamp=new_stamp())
    return load_taxonomy(db)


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
