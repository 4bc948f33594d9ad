"""Create and edit classes. An edit that changes paths is previewed first."""

import re
from enum import StrEnum
from typing import Annotated

from fastapi import Form, Request, Response
from pydantic import BaseModel

from acird.errors import ConflictError, InputError
from acird.formats.records import validated
from acird.messages import Message
from acird.method.knowledge.classes import Class, edited_labels
from acird.method.knowledge.labels import Languages, language_read, language_tags, preferring
from acird.method.knowledge.paths import clean_name, format_path, shown_path
from acird.method.knowledge.taxonomy import Taxonomy
from acird.runtime.system import System
from acird.stages.curate import class_choice, class_edits
from acird.stages.curate.class_edits import ClassChanges, Edit
from acird.stages.curate.stamps import Stamp, Subject, refuse_changed, stamps_of
from acird.stages.retrieve import lattice
from acird.stages.sources import reports
from acird.storage.catalog.database import Catalog
from acird_services.gateway.access import Editor, OpenSystem
from acird_services.gateway.parameters import BodyId, Id
from acird_services.gateway.reader_languages import asked_languages
from acird_services.gateway.web.actions import Done, screen_router
from acird_services.gateway.web.forms import FormId, Text, filled_lines
from acird_services.gateway.web.picker import picked_class
from acird_services.gateway.web.questions import Answer, Question
from acird_services.gateway.web.responses import render
from acird_services.gateway.web.sentences import FIELD_LABELS
from acird_services.gateway.web.undo_steps import Undo

router = screen_router("/directory")
# The colon may be a Chinese one.
_LABEL_LINE = re.compile(r"([A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8})*)\s*[:：]\s*(.+)")


class Change(StrEnum):
    RENAME = "rename"
    # Rename it for the readers of the editor's language, and for no others.
    RELABEL = "relabel"
    DESCRIBE = "describe"
    LABEL = "label"
    MOVE = "move"
    ADD_PARENT = "add-parent"
    REMOVE_PARENT = "remove-parent"
    MERGE = "merge"
    MANUAL = "manual"
    INBOX = "inbox"
    DELETE = "delete"


_PREVIEWED = (Change.RENAME, Change.RELABEL, Change.MOVE, Change.MERGE, Change.DELETE)


class ClassForm(BaseModel):
    """`value` is the change's text, and `parent` the parent to leave. The picker has any other class."""

    change: Change
    value: str = ""
    parent: BodyId | None = None
    confirmed: bool = False

    @property
    def dry_run(self) -> bool:
        return self.change in _PREVIEWED and not self.confirmed


class CreatedClasses(Undo):
    """`ids` has the deepest first."""

    ids: list[int]
    stamps: list[Stamp]

    def take_back(self, system: System, who: str) -> str:
        refuse_changed(system.catalog, self.stamps)
        above = _classes_with(system.catalog, self.ids[-1])[self.ids[-1]].parents
        class_choice.remove_unused(system, self.ids)
        if stamps_of(system.catalog, Subject.CLASS, self.ids[:1]):
            raise ConflictError("the class now has pages, subclasses or rules; delete it instead")
        return f"/directory/{above[0]}" if above else "/directory"


class ChangedClass(Undo):
    earlier: Class
    stamps: list[Stamp]

    def take_back(self, system: System, who: str) -> None:
        _classes_with(system.catalog, self.earlier.id)
        refuse_changed(system.catalog, self.stamps)
        class_edits.restore_class(system, self.earlier)


@router.post("")
def create_class(
    system: OpenSystem, _: Editor, name: Text = "", parent: FormId = None, path: Text = ""
) -> Response:
    if parent:
        _classes_with(system.catalog, parent)
    path = path or _new_path(system.catalog, name, parent)
    if not (ids := class_choice.ensure_class(system, path)):
        meant = class_choice.path_or_offers(system.catalog, path)
        found = meant if isinstance(meant, str) else path
        raise ConflictError("the class {0} already exists", shown_path(found))
    step = CreatedClasses(ids=ids, stamps=stamps_of(system.catalog, Subject.CLASS, ids))
    return Done(Message("Created the class {0}.", shown_path(path)), f"/directory/{ids[0]}", [step])


@router.post("/{class_id}")
def edit_class(
    request: Request,
    system: OpenSystem,
    _: Editor,
    class_id: Id,
    form: Annotated[ClassForm, Form()],
) -> Response:
    catalog, change = system.catalog, form.change
    before, languages = _classes_with(catalog, class_id), asked_languages(request)
    earlier = before[class_id]
    if change is Change.RENAME and earlier.translated_into(languages):
        # The editor's own label would hide the change.
        languages = ()
    if change in (Change.RENAME, Change.RELABEL):
        _refuse_siblings_name(before, class_id, form.value)
    other = picked_class(request, creates=change is not Change.MERGE, dry_run=form.dry_run)
    edit = _apply(system, earlier, form, other, languages)
    if form.dry_run and edit.changes:
        return _preview(request, catalog, class_id, edit, form, other)

    name = before.name(class_id, languages)
    destination = f"/directory/{edit.id}" if edit.id else "/directory"
    if change is Change.MERGE:
        return Done(Message("Merged {0} into {1}.", name, shown_path(other)), destination)
    if change is Change.DELETE:
        return Done(Message("Deleted the class {0}.", name), destination)
    after = _classes_with(catalog, class_id)
    if form.dry_run or after[class_id] == earlier:
        return Done(Message("That changes nothing in {0}.", name), destination)
    step = ChangedClass(earlier=earlier, stamps=stamps_of(catalog, Subject.CLASS, [class_id]))
    summary = _summary(change, after[class_id], name, after.name(class_id, languages), other)
    return Done(summary, destination, [step])


def _apply(system: System, this: Class, form: ClassForm, other: str, languages: Languages) -> Edit:
    """Make the change, or in a dry run only say what it would do."""
    change, dry_run = form.change, form.dry_run
    if change in (Change.MERGE, Change.ADD_PARENT) and not other:
        raise InputError("name the other class first")
    if change is Change.MERGE:
        return class_edits.merge_class(system, this.id, other, dry_run=dry_run, languages=languages)
    if change is Change.DELETE:
        return class_edits.delete_class(system, this.id, dry_run=dry_run, languages=languages)
    if change is Change.RELABEL:
        fields = _relabelled(this, languages, form.value)
    else:
        leaving = lattice.named_class(system.catalog, form.parent).path if form.parent else ""
        fields = _fields(change, form.value, other, leaving)
    changes, creating = validated(ClassChanges, fields, FIELD_LABELS), [other] if other else []
    return class_edits.change_class(
        system, this.id, changes, dry_run=dry_run, creating=creating, languages=languages
    )


def _classes_with(catalog: Catalog, class_id: int) -> Taxonomy:
    """All classes, provided that this one is still among them."""
    with catalog.read() as db:
        taxonomy = catalog.current(db).taxonomy
    if class_id not in taxonomy:
        raise ConflictError("this class has been merged or deleted; load the screen again")
    return taxonomy


def _refuse_siblings_name(taxonomy: Taxonomy, class_id: int, name: str) -> None:
    """Readers could not tell two siblings apart if one were named by the other's label."""
    if not clean_name(name):
        raise InputError("a class needs a name")
    for above in taxonomy.paths(taxonomy[class_id].parents) or [""]:
        sibling = taxonomy.find(f"{above}/{format_path([name])}")
        if sibling and sibling != class_id:
            raise ConflictError("the class {0} already exists", shown_path(taxonomy.path(sibling)))


def _relabelled(this: Class, languages: Languages, name: str) -> dict[str, object]:
    """As in a rename, a vocabulary's label stays as an alternative, and an editor's does not."""
    language = language_read(this.labels, languages)
    if language is None:
        raise InputError("the form is out of date; load the screen again")
    labels = dict(this.labels)
    if edited_labels(language) in this.edited_fields:
        labels[language] = labels[language][1:]
    return {"labels": preferring(labels, language, clean_name(name))}


def _new_path(catalog: Catalog, typed: str, parent: int | None) -> str:
    """The path of a new class. What could be a path as well as a name is asked about."""
    if not clean_name(typed):
        raise InputError("a class needs a name")
    above = f"{lattice.named_class(catalog, parent).path}/" if parent else ""
    as_name, levels = above + format_path([clean_name(typed)]), class_choice.typed_levels(typed)
    if len(levels) == 1:
        return as_name
    as_path = above + format_path(levels)
    paths = [class_choice.offer_classes(catalog, as_path).new or as_path, as_name]
    answers = [Answer(Message("Create the class {0}", shown_path(p)), "path", p) for p in paths]
    raise Question(Message("Is “{0}” a path, or one name?", typed), [], answers)


def _fields(change: Change, value: str, other: str, leaving: str) -> dict[str, object]:
    match change:
        case Change.RENAME:
            return {"name": value}
        case Change.DESCRIBE:
            return {"description": value}
        case Change.LABEL:
            return {"labels": _read_labels(value)}
        case Change.MOVE:
            return {"parents": [other] if other else [], "instead_of": leaving}
        case Change.ADD_PARENT:
            return {"add_parents": [other]}
        case Change.REMOVE_PARENT if leaving:
            return {"parents": [], "instead_of": leaving}
        case Change.MANUAL:
            return {"manual_only": value == "on"}
        case Change.INBOX:
            return {"inbox": value == "on"}
    return {}


def _read_labels(text: str) -> dict[str, list[str]]:
    labels: dict[str, list[str]] = {}
    for line in filled_lines(text):
        found = _LABEL_LINE.fullmatch(line)
        if not found:
            raise InputError("write a label after its language, as in “fi: Linnut”, not: {0}", line)
        own = labels.setdefault(language_tags([found[1]])[0], [])
        if found[2] not in own:
            own.append(found[2])
    return labels


def _preview(
    request: Request, catalog: Catalog, class_id: int, edit: Edit, form: ClassForm, other: str
) -> Response:
    """Show an edit's effect, with a form that sends it again, confirmed."""
    with catalog.read() as db:
        other_id = catalog.current(db).taxonomy.find(other) if other else None
    this = lattice.named_class(catalog, class_id)
    # A rule follows its class's pages, and those of a deleted top class go nowhere.
    sources = [] if edit.id else reports.list_sources(catalog)
    lost_rules = [
        (source, rule) for source in sources for rule in source.rules if rule.path == this.path
    ]
    again = form.model_dump(exclude_none=True) | {"confirmed": True}
    again["path" if other_id else "new_path"] = other
    return render(
        request,
        "class_edit",
        this=this,
        lost_rules=lost_rules,
        edit=edit,
        other_id=other_id,
        is_cut_short=len(edit.changes) == class_edits.LISTED_MOVES,
        again=again,
    )


def _summary(change: Change, now: Class, old_name: str, name: str, other: str) -> Message:
    place = other and shown_path(other)
    match change:
        case Change.RENAME | Change.RELABEL:
            return Message("Renamed {0} to {1}.", old_name, name)
        case Change.DESCRIBE:
            return Message("Saved the description of {0}.", name)
        case Change.LABEL:
            return Message("Saved the labels of {0}.", name)
        case Change.MOVE if other:
            return Message("Moved {0} to {1}.", name, place)
        case Change.MOVE | Change.REMOVE_PARENT if not now.parents:
            return Message("Moved {0} to the top level.", name)
        case Change.MOVE | Change.REMOVE_PARENT:
            return Message("{0} now has one parent fewer.", name)
        case Change.ADD_PARENT:
            return Message("{0} is now also under {1}.", name, place)
    if now.inbox:
        return Message("{0} is now an inbox.", name)
    if now.manual_only:
        return Message("{0} is now manual only.", name)
    return Message("ACIRD will learn {0} again.", name)
