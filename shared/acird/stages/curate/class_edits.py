"""Edit the lattice. Every edit can be previewed, and filings follow their classes."""

from collections.abc import Callable, Sequence
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from sqlalchemy import Connection

from acird.errors import ConflictError, InputError
from acird.formats.records import Line
from acird.method.knowledge.paths import clean_name
from acird.method.knowledge.taxonomy import Taxonomy
from acird.results import Result
from acird.runtime.class_merge import merge_classes
from acird.runtime.fresh_index import follow_up
from acird.runtime.placement import reindex_later, settle
from acird.runtime.schedule import request_learning
from acird.runtime.system import System
from acird.storage.catalog.classes import commit_classes, ensure_paths, set_parents, update_class
from acird.storage.catalog.filings import pages_in, placements
from acird.storage.catalog.job_kinds import Priority

_LISTED_MOVES = 200
Language = Annotated[str, Field(pattern=r"^[a-z]{2,3}(-[a-z0-9]{2,8})*$")]


class ClassChanges(BaseModel):
    """What is left out stays as it is. `parents` are paths; an empty list means the top level."""

    model_config = ConfigDict(extra="forbid")

    name: Line | None = None
    description: Line | None = None
    parents: list[str] | None = None
    add_parents: list[str] = []
    manual_only: bool | None = None
    labels: dict[Language, list[Line]] | None = None

    @model_validator(mode="after")
    def _has_a_name(self) -> Self:
        if self.name is not None and not clean_name(self.name):
            raise InputError("a class needs a name")
        return self


class PathChange(Result):
    before: str | None
    after: str | None


class Edit(Result):
    """`id` is the class to look at afterwards. `pages` counts those under the classes changed."""

    id: int | None
    changes: list[PathChange]
    pages: int
    applied: bool


def create_class(system: System, path: str, changes: ClassChanges | None = None) -> Edit:
    def edit(db: Connection, taxonomy: Taxonomy) -> int:
        if taxonomy.find(path):
            raise ConflictError(f"the class {path} already exists")
        class_id = ensure_paths(db, taxonomy, [path])[path]
        return _change(db, commit_classes(db), class_id, changes or ClassChanges())

    return _apply(system, edit, dry_run=False)


def change_class(
    system: System, class_id: int, changes: ClassChanges, *, dry_run: bool = False
) -> Edit:
    return _apply(
        system, lambda db, taxonomy: _change(db, taxonomy, class_id, changes), dry_run=dry_run
    )


def merge_class(system: System, class_id: int, into: str, *, dry_run: bool = False) -> Edit:
    def edit(db: Connection, taxonomy: Taxonomy) -> int:
        if (target := taxonomy.resolve(into)) == taxonomy[class_id].id:
            raise InputError("a class cannot be merged into itself")
        merge_classes(db, class_id, target)
        return target

    return _apply(system, edit, dry_run=dry_run)


def delete_class(system: System, class_id: int, *, dry_run: bool = False) -> Edit:
    """Its pages and children go to its parent. A top class's pages become unfiled."""

    def edit(db: Connection, taxonomy: Taxonomy) -> int | None:
        parent = next(iter(taxonomy[class_id].parents), None)
        merge_classes(db, class_id, parent)
        return parent

    return _apply(system, edit, dry_run=dry_run)


def _change(db: Connection, taxonomy: Taxonomy, class_id: int, changes: ClassChanges) -> int:
    subtree = taxonomy.subtree(taxonomy[class_id].id)
    fields = changes.model_dump(exclude_none=True, exclude={"parents", "add_parents"})
    if changes.name:
        fields["name"] = clean_name(changes.name)
    if fields:
        update_class(db, class_id, **fields)
    old = taxonomy[class_id].parents
    kept = old if changes.parents is None else map(taxonomy.resolve, changes.parents)
    if (parents := (*kept, *map(taxonomy.resolve, changes.add_parents))) != old:
        set_parents(db, class_id, parents)
    if changes.manual_only is not None or parents != old:
        reindex_later(
            db, settle(db, commit_classes(db), pages_in(db, subtree), {}), Priority.URGENT
        )
    return class_id


def _apply(
    system: System, edit: Callable[[Connection, Taxonomy], int | None], *, dry_run: bool
) -> Edit:
    with system.catalog.write() as db:
        before, placed = system.current(db).taxonomy, placements(db)
        class_id = edit(db, before)
        after = commit_classes(db)
        request_learning(db, system.settings.learn_delay)
        if dry_run:
            db.rollback()
    if not dry_run:
        follow_up(system)
    touched = {each.id for each in before if each.id not in after or after[each.id] != each}
    return Edit(
        id=class_id,
        changes=_path_changes(before, after)[:_LISTED_MOVES],
        pages=sum(count for own, count in placed.items() if touched & before.covering(own)),
        applied=not dry_run,
    )


def _path_changes(before: Taxonomy, after: Taxonomy) -> Sequence[PathChange]:
    def path(taxonomy: Taxonomy, class_id: int) -> str | None:
        return taxonomy.path(class_id) if class_id in taxonomy else None

    ids = dict.fromkeys(each.id for each in (*before, *after))
    changes = (PathChange(before=path(before, each), after=path(after, each)) for each in ids)
    return [change for change in changes if change.before != change.after]
