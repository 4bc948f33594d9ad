"""What a row of a scheme makes of a class. What people have edited stays as they left it."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from acird.formats.records import ClassRecord
from acird.method.knowledge.classes import (
    Class,
    Edited,
    added_parents,
    edited_labels,
    is_vocabulary_uri,
    new_uri,
    scheme_name,
)
from acird.method.knowledge.labels import Labels, Match, preferring
from acird.method.knowledge.taxonomy import Taxonomy


@dataclass(frozen=True)
class Update:
    """A row, and what its file shows of how to read it."""

    record: ClassRecord
    parents: tuple[int, ...]
    # The languages that the whole file has labels in.
    languages: Collection[str]
    # What the last version said. What that said and this does not is withdrawn.
    earlier: ClassRecord | None = None
    may_rename: bool = True
    may_move: bool = True
    # The class is another vocabulary's, so the row only adds to it.
    only_adds: bool = False


def new_class(class_id: int, record: ClassRecord, parents: tuple[int, ...]) -> Class:
    return Class(
        class_id,
        scheme_name(record.name),
        parents,
        record.labels,
        record.description.replace("\x00", ""),
        record.uri or new_uri(),
        record.code,
        bool(record.manual_only or record.inbox),
        bool(record.inbox),
        record.hidden_labels,
        bool(record.deprecated),
    )


def updated_class(old: Class, update: Update, taxonomy: Taxonomy) -> Class:
    record = update.record
    new = replace(
        old,
        name=_name(old, update),
        parents=_parents(old, update, taxonomy),
        labels=_labels(old, update),
        hidden_labels=_hidden_labels(old, update),
        uri=record.uri if record.uri and is_vocabulary_uri(record.uri) else old.uri,
        code=_text(old.code, "code", update) or None,
    )
    if Edited.DESCRIPTION not in old.edited_fields:
        new = replace(new, description=_text(old.description, "description", update))
    if Edited.MANUAL_ONLY not in old.edited_fields:
        inbox = old.inbox if record.inbox is None else record.inbox
        manual_only = old.manual_only if record.manual_only is None else record.manual_only
        new = replace(new, inbox=inbox, manual_only=manual_only or inbox)
    # A mere mention does not bring a class back.
    is_mention = record.deprecated is None or record.is_unnamed or update.only_adds
    if record.deprecated or not is_mention:
        new = replace(new, deprecated=bool(record.deprecated), split_into=[])
    return new


def _name(old: Class, update: Update) -> str:
    record, language = update.record, old.name_language
    if not update.may_rename or record.is_unnamed or Edited.NAME in old.edited_fields:
        return old.name
    name = scheme_name(record.name)
    if not record.labels:
        is_a_label = old.spellings().get(name.casefold()) == Match.PREFERRED_LABEL
        return old.name if is_a_label and record.deprecated is None else name
    if record.name not in (labels[0] for labels in record.labels.values() if labels):
        return name
    # The file names its classes by their labels. Each keeps to the language that its name is in.
    if language is None:
        is_a_label = any(labels[:1] == [old.name] for labels in record.labels.values())
        return old.name if is_a_label or record.name in old.preferred_labels else name
    if labels := record.labels.get(language):
        return scheme_name(labels[0])
    return name if language in update.languages else old.name


def _parents(old: Class, update: Update, taxonomy: Taxonomy) -> tuple[int, ...]:
    if Edited.PARENTS in old.edited_fields:
        return old.parents
    # A deprecated concept is usually taken out of its tree, but its pages should stay in theirs.
    is_unplaced = not update.parents and (update.record.deprecated or update.record.is_unnamed)
    if is_unplaced or not update.may_move:
        return tuple(dict.fromkeys([*old.parents, *update.parents]))
    added = set(map(taxonomy.with_uri, added_parents(old)))
    # A class keeps its path for as long as it has that parent.
    first = [parent for parent in old.parents[:1] if parent in update.parents]
    kept = [parent for parent in old.parents if parent in added]
    return tuple(dict.fromkeys([*first, *update.parents, *kept]))


def _labels(old: Class, update: Update) -> Labels:
    record, labels = update.record, dict(old.labels)
    if update.earlier and not (record.is_unnamed or update.only_adds):
        for tag in update.earlier.labels.keys() & set(update.languages) - record.labels.keys():
            labels.pop(tag, None)
    for tag, own in record.labels.items():
        before = labels.get(tag, [])
        if update.only_adds or record.is_unnamed:
            labels[tag] = list(dict.fromkeys([*before, *own]))
        else:
            # A table has room only for the preferred label, and says nothing of the others.
            others = before[1:] if record.deprecated is None else []
            labels[tag] = list(dict.fromkeys([*own, *others]))
    for tag in labels.keys() - record.labels.keys():
        # Version 0.1.0 stored hidden labels among the others.
        labels[tag] = [each for each in labels[tag] if each not in record.hidden_labels]
    if Edited.NAME in old.edited_fields and (language := old.name_language):
        labels = preferring(labels, language, old.labels[language][0])
    for tag in {*labels, *old.labels}:
        if edited_labels(tag) in old.edited_fields:
            labels[tag] = old.labels.get(tag, [])
    return {tag: own for tag, own in labels.items() if own}


def _hidden_labels(old: Class, update: Update) -> list[str]:
    withdrawn = update.earlier.hidden_labels if update.earlier else []
    # A file in another language says nothing of them.
    if update.record.is_unnamed or not set(old.labels) <= set(update.languages):
        withdrawn = []
    new = update.record.hidden_labels
    kept = [each for each in old.hidden_labels if each in new or each not in withdrawn]
    return list(dict.fromkeys([*kept, *new]))


def _text(old: str | None, field: str, update: Update) -> str:
    """A description or a code. One that no version of this scheme gave is not withdrawn."""
    new: str = (getattr(update.record, field) or "").replace("\x00", "")
    if old and (update.only_adds or update.record.is_unnamed):
        return old
    is_withdrawn = update.earlier is not None and getattr(update.earlier, field) == old
    return new if new or is_withdrawn else old or ""
