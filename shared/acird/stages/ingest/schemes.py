"""Apply a class scheme. Its next version renames, moves and replaces classes, and filings follow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from acird.formats.items import ClassItem, Remark, Skip
from acird.formats.statements import Statements
from acird.messages import Message, first_few, joined
from acird.method.knowledge.classes import Class, is_vocabulary_uri
from acird.method.knowledge.layout import with_children_moved, with_free_names, without_cycles
from acird.method.knowledge.taxonomy import Taxonomy
from acird.runtime.class_merge import merge_classes
from acird.runtime.placement import reindex_later, settle
from acird.stages.ingest.scheme_changes import ClassChange, changes_between
from acird.stages.ingest.scheme_matches import Matched, SchemeMatches
from acird.stages.ingest.scheme_rows import SchemeRows
from acird.stages.ingest.scheme_updates import Update, new_class, updated_class
from acird.stages.ingest.vocabularies import Version
from acird.storage.catalog.classes import (
    commit_classes,
    create_class,
    fields_of,
    load_taxonomy,
    set_parents,
    update_class,
)
from acird.storage.catalog.database import Connection
from acird.storage.catalog.filings import pages_in
from acird.storage.catalog.former_paths import FormerPaths, remember_moves
from acird.storage.catalog.former_uris import Fate, FormerUri, get_former_uris, remember_uris
from acird.storage.catalog.job_kinds import Priority

# A first import adds every class, which its count says well enough.
_LISTED_AT_FIRST = 1_000
_NAMED_IN_A_REMARK = 10


@dataclass
class Applied:
    taxonomy: Taxonomy
    created: int
    merged: int
    remarks: list[Skip | Remark]
    changes: list[ClassChange]


def apply_scheme(
    db: Connection, items: Sequence[ClassItem], statements: Statements | None = None
) -> Applied:
    """Store a file's classes, and with `statements` all else that a SKOS file says."""
    return _Application(db, items, statements).run()


class _Application:
    def __init__(
        self, db: Connection, items: Sequence[ClassItem], statements: Statements | None
    ) -> None:
        self._db, self._old, self._former_uris = db, load_taxonomy(db), get_former_uris(db)
        self._rows = SchemeRows(items, self._old)
        self._matches = SchemeMatches(self._rows, self._old, self._former_uris, FormerPaths(db))
        self._remarks = [*self._rows.remarks, *self._matches.remarks]
        self._overruled = list(self._matches.overruled)
        self._languages = {tag for item in items for tag in item.record.labels}
        # Folders are no scheme, and have no versions.
        self._is_scheme = any(item.is_row for item in items)
        self._version = Version(db, self._described_uris(), statements)

    def run(self) -> Applied:
        wanted = {each.class_id: self._wanted(each) for each in self._matches.matched}
        merges = self._follow_replacements(wanted)
        wanted, refused = without_cycles(self._old, with_children_moved(self._old, wanted, merges))
        self._overruled += self._old.paths(refused)
        stored_ids = self._store(with_free_names(self._old, wanted, merges))
        new = commit_classes(self._db)
        if merges:
            heirs = {old: stored_ids.get(heir, heir) for old, heir in merges.items()}
            new = merge_classes(self._db, new, heirs, Fate.REPLACED)
        if self._remember_uris(stored_ids, new):
            new = commit_classes(self._db)
        remember_moves(self._db, self._old, new)
        self._refile(new)
        changes = self._record_version(wanted, new) if self._is_scheme else []
        if self._overruled:
            self._remarks.append(Remark(_kept_edits(self._overruled)))
        rows = [each.class_id for each in self._matches.matched if each.item.is_row]
        created = sum(class_id not in self._old for class_id in rows)
        stand_ins = sum(item.is_row for item in self._matches.stand_ins)
        merged = len(rows) - created + stand_ins + self._rows.repeated
        return Applied(new, created, merged, self._remarks, changes)

    def _described_uris(self) -> set[str]:
        """The URIs by which the file is known as a version of a stored vocabulary."""
        found = set()
        for key, item in self._rows.by_key.items():
            class_id = self._matches.ids.get(key) or 0
            stored = self._old[class_id].uri if class_id in self._old else key
            if not item.record.is_unnamed:
                found.add(item.record.uri or stored)
        return found

    def _wanted(self, matched: Matched) -> Class:
        record = matched.item.record
        if matched.class_id not in self._old:
            return new_class(matched.class_id, record, matched.parents)
        old = self._old[matched.class_id]
        is_borrowed = is_vocabulary_uri(record.uri) and record.uri in self._version.borrowed
        governs = matched.is_identified and not is_borrowed
        update = Update(
            record,
            matched.parents,
            self._languages,
            self._version.earlier_record(record.uri),
            may_rename=governs,
            may_move=governs and not self._rows.is_flat,
            only_adds=is_borrowed,
        )
        new = updated_class(old, update, self._old)
        if old.edited_fields:
            unedited = replace(old, edited_fields=())
            if new != updated_class(unedited, update, self._old):
                self._overruled.append(self._old.path(old.id))
        return new

    def _successors(self, key: str) -> list[int | None]:
        """The classes that replace a row's; None for those that the directory lacks."""
        return list(dict.fromkeys(map(self._matches.class_of, self._rows.successors(key))))

    def _follow_replacements(self, wanted: dict[int, Class]) -> dict[int, int]:
        """Mark the classes that are split. Returns those to merge, each with its one successor."""
        merges = {}
        for matched in self._matches.matched:
            record, this = matched.item.record, wanted[matched.class_id]
            heirs = self._successors(record.key) if record.deprecated else []
            if this.id in heirs:
                # A person has merged the successor into this class, which so lives on.
                wanted[this.id] = replace(this, deprecated=False)
            elif len(heirs) == 1 and heirs[0] and this.id in self._old:
                merges[this.id] = heirs[0]
            elif heirs:
                uris = [(wanted.get(each) or self._old[each]).uri for each in heirs if each]
                wanted[this.id] = replace(this, split_into=uris)
        return merges

    def _store(self, wanted: dict[int, Class]) -> dict[int, int]:
        """Write the classes, which come parents first. Returns the new ones' real ids."""
        stored_ids: dict[int, int] = {}
        for each in wanted.values():
            parents = tuple(stored_ids.get(parent, parent) for parent in each.parents)
            if each.id not in self._old:
                stored_ids[each.id] = create_class(self._db, fields_of(each), parents)
                continue
            old = self._old[each.id]
            if fields_of(each) != fields_of(old):
                update_class(self._db, each.id, fields_of(each))
            if parents != old.parents:
                set_parents(self._db, each.id, parents)
        return stored_ids

    def _remember_uris(self, stored_ids: dict[int, int], new: Taxonomy) -> bool:
        """Let each URI that no class has lead to the class that stands for it."""
        heirs: dict[str | None, int] = {}
        for matched in self._matches.matched:
            if matched.class_id in self._old:
                for uri in (self._old[matched.class_id].uri, matched.item.record.uri):
                    heirs[uri] = matched.class_id
        for item in self._matches.withdrawn:
            record = item.record
            if len(found := self._successors(record.key)) == 1 and found[0]:
                heirs[record.uri] = stored_ids.get(found[0], found[0])
            if successors := joined("{0} and {1}", record.replaced_by):
                reason = Message("{0} is replaced by {1}", record.name, successors)
            else:
                reason = Message("{0} is deprecated", record.name)
            self._remarks.append(Skip(item.line, reason, is_error=False))
        unknown = {
            uri: FormerUri(heir, Fate.REPLACED)
            for uri, heir in heirs.items()
            if uri and heir in new and not new.with_uri(uri) and uri not in self._former_uris
        }
        remember_uris(self._db, unknown)
        return bool(unknown)

    def _refile(self, new: Taxonomy) -> None:
        """Bring up to date the pages of classes that the model may now use, or no longer."""

        def standing(taxonomy: Taxonomy, class_id: int) -> object:
            this = taxonomy[class_id]
            return taxonomy.is_learned(class_id), this.inbox, this.deprecated, this.split_into

        kept = (each.id for each in self._old if each.id in new)
        changed = [each for each in kept if standing(self._old, each) != standing(new, each)]
        moved = settle(self._db, new, pages_in(self._db, changed), {})
        reindex_later(self._db, moved, Priority.URGENT)

    def _record_version(self, wanted: dict[int, Class], new: Taxonomy) -> list[ClassChange]:
        listed = {wanted[each.class_id].uri for each in self._matches.matched}
        listed |= self._described_uris()
        # A class that a person made is no vocabulary's, though an export lists it.
        members = {
            uri
            for key, item in self._rows.by_key.items()
            if (uri := item.record.uri or self._uri_of(key, wanted))
            and not item.record.is_unnamed
            and (is_vocabulary_uri(uri) or not item.record.uri)
        }
        changes = changes_between(self._old, new, self._version.left_out(listed))
        self._version.store(members)
        return changes[:_LISTED_AT_FIRST] if self._version.is_first else changes

    def _uri_of(self, key: str, wanted: dict[int, Class]) -> str | None:
        class_id = self._matches.ids.get(key)
        return (wanted.get(class_id) or self._old[class_id]).uri if class_id else None


def _kept_edits(paths: list[str]) -> str:
    listed = first_few(paths, _NAMED_IN_A_REMARK)
    return Message("edits made in ACIRD are kept where the file differs: {0}", listed)
