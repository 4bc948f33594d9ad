"""Edit the lattice. Every edit can be previewed, and filings follow their classes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from acird.errors import ConflictError, InputError
from acird.formats.records import Line
from acird.method.knowledge.classes import Class, Edited, edited_labels, edited_parent
from acird.method.knowledge.labels import Languages, preferring
from acird.method.knowledge.paths import clean_name
from acird.method.knowledge.taxonomy import Taxonomy
from acird.results import Result
from acird.runtime.class_counts import page_counts
from acird.runtime.class_merge import merge_classes
from acird.runtime.fresh_index import follow_up
from acird.runtime.placement import reindex_later, settle
from acird.runtime.schedule import request_learning
from acird.runtime.system import System
from acird.storage.catalog.classes import (
    ClassFields,
    commit_classes,
    ensure_paths,
    fields_of,
    get_successors,
    set_parents,
    update_class,
)
from acird.storage.catalog.database import Connection
from acird.storage.catalog.filings import pages_in
from acird.storage.catalog.former_paths import remember_moves
from acird.storage.catalog.former_uris import Fate
from acird.storage.catalog.job_kinds import Priority

LISTED_MOVES = 200
Language = Annotated[str, Field(pattern=r"^[a-z]{2,3}(-[a-z0-9]{2,8})*$")]


class ClassChanges(BaseModel):
    """Changes to a class. What is left out stays as it is.

    `parents` are paths, and an empty list means the top level. They replace all of the class's
    parents, or only the one at the path `instead_of`.
    """

    model_config = ConfigDict(extra="forbid")

    name: Line | None = None
    description: Line | None = None
    parents: list[str] | None = None
    instead_of: str | None = None
    add_parents: list[str] = []
    manual_only: bool | None = None
    inbox: bool | None = None
    labels: dict[Language, list[Line]] | None = None

    @model_validator(mode="after")
    def _has_a_name(self) -> Self:
        if self.name is not None and not clean_name(self.name):
            raise InputError("a class needs a name")
        if self.inbox and self.manual_only is False:
            raise InputError("an inbox is always manual only")
        return self


class PathChange(Result):
    """What an edit does to one class. A class that is gone has no `after`."""

    before: str | None
    after: str | None
    merged_into: str | None = Field(description="Where the pages of a class that is gone are now")
    also_under_before: list[str]
    also_under: list[str] = Field(description="Its parents afterwards, besides the one in its path")


class Edit(Result):
    """An edit's effect. `id` is the class to look at next; `pages` counts those it concerns."""

    id: int | None
    changes: list[PathChange]
    pages: int
    applied: bool


def create_class(system: System, path: str, changes: ClassChanges | None = None) -> Edit:
    def edit(db: Connection, taxonomy: Taxonomy) -> int:
        if found := taxonomy.find(path):
            raise ConflictError("the class {0} already exists", taxonomy.path(found))
        class_id = ensure_paths(db, taxonomy, [path])[path]
        return _change(db, commit_classes(db), class_id, changes) if changes else class_id

    return _apply(system, edit, dry_run=False)


def change_class(
    system: System,
    class_id: int,
    changes: ClassChanges,
    *,
    dry_run: bool = False,
    creating: Sequence[str] = (),
    languages: Languages = (),
) -> Edit:
    """Change a class. Classes at the paths of `creating` are made first, where there are none."""

    def edit(db: Connection, taxonomy: Taxonomy) -> int:
        if missing := [path for path in creating if not taxonomy.find(path)]:
            ensure_paths(db, taxonomy, missing)
            taxonomy = commit_classes(db)
        return _change(db, taxonomy, class_id, changes)

    return _apply(system, edit, languages, dry_run=dry_run)


def restore_class(system: System, earlier: Class) -> None:
    """Make a class as it was, so that imports too no longer take it for edited."""

    def edit(db: Connection, taxonomy: Taxonomy) -> int:
        if not all(parent in taxonomy for parent in earlier.parents):
            raise ConflictError("a former parent of {0} is gone; move it instead", earlier.name)
        _store(db, taxonomy, earlier.id, fields_of(earlier), earlier.parents)
        return earlier.id

    _apply(system, edit, dry_run=False)


def merge_class(
    system: System, class_id: int, into: str, *, dry_run: bool = False, languages: Languages = ()
) -> Edit:
    def edit(db: Connection, taxonomy: Taxonomy) -> int:
        if (target := taxonomy.resolve(into)) == taxonomy[class_id].id:
            raise InputError("a class cannot be merged into itself")
        # A child that leads down to the target moves up, which no import must take back.
        for child in taxonomy.lineage(target).intersection(taxonomy.children(class_id)):
            marks = dict.fromkeys([*taxonomy[child].edited_fields, Edited.PARENTS])
            update_class(db, child, {"edited_fields": list(marks)})
        merge_classes(db, taxonomy, {class_id: target}, Fate.MERGED)
        return target

    return _apply(system, edit, languages, dry_run=dry_run)


def delete_class(
    system: System, class_id: int, *, dry_run: bool = False, languages: Languages = ()
) -> Edit:
    """Remove a class. Its pages and children go to its parent; a top class's become unfiled."""

    def edit(db: Connection, taxonomy: Taxonomy) -> int | None:
        parent = next(iter(taxonomy[class_id].parents), None)
        merge_classes(db, taxonomy, {class_id: parent}, Fate.DELETED)
        return parent

    return _apply(system, edit, languages, dry_run=dry_run)


def _change(db: Connection, taxonomy: Taxonomy, class_id: int, changes: ClassChanges) -> int:
    old = taxonomy[class_id]
    fields, parents = _fields(old, changes), _parents(taxonomy, old.parents, changes)
    marks = [*old.edited_fields, *_marks(taxonomy, old, fields, parents, changes)]
    fields["edited_fields"] = list(dict.fromkeys(marks))
    _store(db, taxonomy, class_id, fields, parents)
    return class_id


def _store(
    db: Connection, taxonomy: Taxonomy, class_id: int, fields: ClassFields, parents: tuple[int, ...]
) -> None:
    old = taxonomy[class_id]
    update_class(db, class_id, fields)
    if parents != old.parents:
        set_parents(db, class_id, parents)
    flags = fields.get("manual_only", old.manual_only), fields.get("inbox", old.inbox)
    if flags != (old.manual_only, old.inbox) or parents != old.parents:
        affected = pages_in(db, taxonomy.subtree(class_id))
        reindex_later(db, settle(db, commit_classes(db), affected, {}), Priority.URGENT)


def _marks(
    taxonomy: Taxonomy,
    old: Class,
    fields: ClassFields,
    parents: tuple[int, ...],
    changes: ClassChanges,
) -> Iterator[str]:
    """What this edit changes, and so takes out of the hands of imports."""
    if fields.get("name", old.name) != old.name:
        yield Edited.NAME
    if fields.get("description", old.description) != old.description:
        yield Edited.DESCRIPTION
    if "manual_only" in fields or "inbox" in fields:
        yield Edited.MANUAL_ONLY
    if changes.labels is not None:
        for language in sorted({*old.labels, *changes.labels}):
            if old.labels.get(language) != changes.labels.get(language):
                yield edited_labels(language)
    if changes.parents is not None and parents != old.parents:
        yield Edited.PARENTS
    elif added := [parent for parent in parents if parent not in old.parents]:
        yield from (edited_parent(taxonomy[parent].uri) for parent in added)


def _fields(old: Class, changes: ClassChanges) -> ClassFields:
    fields = ClassFields()
    if changes.name is not None:
        fields["name"] = clean_name(changes.name)
    if changes.description is not None:
        fields["description"] = changes.description
    if changes.labels is not None:
        fields["labels"] = changes.labels
    elif "name" in fields and (language := old.name_language):
        # Readers of that language see the new name. The scheme's own label still finds the class.
        labels = dict(old.labels)
        if Edited.NAME in old.edited_fields:
            labels[language] = labels[language][1:]
        if fields["name"] != old.name:
            fields["labels"] = preferring(labels, language, fields["name"])
    if changes.manual_only is not None:
        fields["manual_only"] = changes.manual_only
    if changes.inbox:
        fields |= ClassFields(inbox=True, manual_only=True)
    elif changes.inbox is False or changes.manual_only is False:
        fields["inbox"] = False
    return fields


def _parents(taxonomy: Taxonomy, old: tuple[int, ...], changes: ClassChanges) -> tuple[int, ...]:
    parents = list(old)
    if changes.parents is not None:
        new = list(map(taxonomy.resolve, changes.parents))
        if not changes.instead_of:
            parents = new
        elif (replaced := taxonomy.resolve(changes.instead_of)) in old:
            place = old.index(replaced)
            parents[place : place + 1] = new
        else:
            raise ConflictError("the class is not under {0}", changes.instead_of)
    return tuple(dict.fromkeys([*parents, *map(taxonomy.resolve, changes.add_parents)]))


def _apply(
    system: System,
    edit: Callable[[Connection, Taxonomy], int | None],
    languages: Languages = (),
    *,
    dry_run: bool,
) -> Edit:
    """Make an edit and describe it in these languages. A dry run is the same edit, rolled back."""
    with system.catalog.write() as db:
        before = system.catalog.current(db).taxonomy
        counts = page_counts(system.catalog, db, before)
        class_id = edit(db, before)
        after = commit_classes(db)
        reached = after.changed_since(before)
        successors = get_successors(db, (each for each in reached if each not in after))
        remember_moves(db, before, after)
        request_learning(db, system.settings.learn_delay)
        if dry_run:
            db.rollback()
    if not dry_run:
        follow_up(system)
    touched = {i for i in reached if i in before and (i not in after or after[i] != before[i])}
    return Edit(
        id=class_id,
        changes=list(islice(_path_changes(before, after, successors, languages), LISTED_MOVES)),
        pages=counts.under_any(touched),
        applied=not dry_run,
    )


def _path_changes(
    before: Taxonomy, after: Taxonomy, successors: Mapping[int, int | None], languages: Languages
) -> Iterator[PathChange]:
    def path(taxonomy: Taxonomy, class_id: int | None) -> str | None:
        return taxonomy.path(class_id, languages) if class_id and class_id in taxonomy else None

    def also_under(taxonomy: Taxonomy, class_id: int) -> list[str]:
        others = taxonomy[class_id].parents[1:] if class_id in taxonomy else ()
        return taxonomy.paths(others, languages)

    def place(class_id: int) -> tuple[bool, int, int]:
        is_new = class_id not in before
        return is_new, (after if is_new else before).depth(class_id), class_id

    for class_id in sorted(after.changed_since(before), key=place):
        old = path(before, class_id), also_under(before, class_id)
        new = path(after, class_id), also_under(after, class_id)
        if old != new:
            yield PathChange(
                before=old[0],
                after=new[0],
                merged_into=path(after, successors.get(class_id)),
                also_under_before=old[1],
                also_under=new[1],
            )
