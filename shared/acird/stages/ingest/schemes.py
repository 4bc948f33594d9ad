"""Apply a class scheme. Its next version renames, moves and replaces classes, and filings follow."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter

from acird import limits
from acird.errors import InputError
from acird.formats.items import ClassItem, Remark, Skip
from acird.formats.records import ClassRecord
from acird.method.knowledge.classes import is_vocabulary_uri
from acird.method.knowledge.paths import clean_name, format_path, parse_path
from acird.method.knowledge.taxonomy import Class, Taxonomy
from acird.runtime.class_merge import merge_classes
from acird.storage.catalog.classes import (
    ClassFields,
    commit_classes,
    create_class,
    load_taxonomy,
    set_parents,
    update_class,
)
from acird.storage.catalog.database import Connection
from acird.storage.catalog.former_uris import Fate


@dataclass
class Applied:
    taxonomy: Taxonomy
    created: int = 0
    merged: int = 0
    remarks: list[Skip | Remark] = field(default_factory=list)


def apply_scheme(db: Connection, items: Sequence[ClassItem]) -> Applied:
    return _Application(db, items).run()


class _Application:
    def __init__(self, db: Connection, items: Sequence[ClassItem]) -> None:
        self._db, self._old = db, load_taxonomy(db)
        self._applied = Applied(self._old)
        self._items: dict[str, ClassItem] = {}
        for item in items:
            self._gather(item)
        self._records = {k: e.record for k, e in self._items.items() if not e.record.replaced_by}
        self._is_flat = not any(record.parents for record in self._records.values())
        self._names = {_name(record).casefold() for record in self._records.values()}
        self._left_out: set[str] = set()
        self._known = self._identified()
        self._claimed = set(self._known.values())
        self._ids: dict[str, int] = {}
        self._depths: dict[str, int] = {}
        self._taken = {
            (parent, each.name.casefold()): each.id
            for each in self._old
            if each.id not in self._claimed
            for parent in each.parents or (None,)
        }

    def run(self) -> Applied:
        retired = {k: e for k, e in self._items.items() if e.record.replaced_by}
        for key in retired.keys() & self._known.keys():
            # Out of the way, since its successor may take its name and place.
            update_class(self._db, self._known[key], {"name": f"{self._known[key]} (replaced)"})
        for key in self._parents_first():
            self._place(self._items[key])
        commit_classes(self._db)
        for item in retired.values():
            self._retire(item)
        self._applied.taxonomy = commit_classes(self._db)
        return self._applied

    def _gather(self, item: ClassItem) -> None:
        """A key that comes again is the same class, perhaps under one more parent."""
        earlier = self._items.get(item.record.key)
        if earlier and item.record.name.casefold() != earlier.record.name.casefold():
            reason = f"the id {item.record.key} already belongs to {earlier.record.name}"
            self._applied.remarks.append(Skip(item.line, reason))
            return
        kept = item if earlier is None or (item.is_row and not earlier.is_row) else earlier
        kept.record.parents = list(
            dict.fromkeys([*(earlier or item).record.parents, *item.record.parents])
        )
        self._items[item.record.key] = kept
        self._applied.merged += item.is_row and kept is not item

    def _identified(self) -> dict[str, int]:
        """The stored class for each key whose URI or id is known."""
        records = [item.record for item in self._items.values()]
        by_uri = {each.uri: each.id for each in self._old if each.uri}
        known = {record.key: by_uri[record.uri] for record in records if record.uri in by_uri}
        by_code: dict[str | None, list[Class]] = {}
        for each in self._old:
            if each.code and each.id not in known.values():
                by_code.setdefault(each.code, []).append(each)
        coded = [(r, by_code[r.code]) for r in records if r.code in by_code and not r.uri]
        named = {
            r.key: c.id for r, same in coded for c in same if c.name.casefold() == r.name.casefold()
        }
        # Two unrelated schemes may both number their classes from 1.
        if 2 * len(named) >= len(coded):
            known |= {record.key: same[0].id for record, same in coded if len(same) == 1} | named
        return known

    def _parents_first(self) -> list[str]:
        graph = {}
        for key, record in self._records.items():
            graph[key] = [
                parent for parent in dict.fromkeys(record.parents) if parent in self._records
            ]
            if record.parents and not graph[key]:
                self._note(
                    f"{record.name} goes at the top: its parent {record.parents[0]} is not listed"
                )
        while True:
            try:
                order = list(TopologicalSorter(graph).static_order())
                break
            except CycleError as error:
                self._break_cycle(graph, error.args[1])
        for key, parents in graph.items():
            self._records[key].parents = parents
        return order

    def _break_cycle(self, graph: dict[str, list[str]], cycle: list[str]) -> None:
        # Keep the links that join the cycle to the rest of the scheme.
        links = list(zip(cycle[1:], cycle, strict=False))
        child, parent = min(links, key=lambda link: (len(graph[link[0]]) == 1, link))
        graph[child].remove(parent)
        names = [self._records[key].name for key in (child, parent, *cycle)]
        self._note(f"cycle {' > '.join(names[2:])}: {names[0]} is not put under {names[1]}")

    def _place(self, item: ClassItem) -> None:
        record = item.record
        self._depths[record.key] = 1 + max(map(self._depths.__getitem__, record.parents), default=0)
        if self._depths[record.key] > limits.CLASS_LEVELS:
            reason = f"{record.name} is past the limit of {limits.CLASS_LEVELS} levels of classes"
            self._applied.remarks.append(Skip(item.line, reason))
            return
        if self._left_out.intersection(record.parents):
            self._leave_out(item, f"{record.name} is under a class that was skipped")
            return
        parents = tuple(self._ids[parent] for parent in record.parents)
        class_id = self._known.get(record.key) or self._namesake(record, parents)
        if class_id is None and self._match_label(item, parents):
            return
        old = self._old[class_id] if class_id else None
        if old and (self._is_flat or record.key not in self._known):
            parents = tuple(dict.fromkeys([*old.parents, *parents]))
        name = (
            old.name if old and record.key not in self._known else self._free_name(record, parents)
        )
        if old:
            self._update(old, _described(replace(old, name=name, parents=parents), record))
        else:
            new = _described(Class(0, name), record)
            class_id = create_class(self._db, _fields(new), parents)
        self._ids[record.key] = class_id = class_id or 0
        self._claimed.add(class_id)
        self._taken |= {(parent, name.casefold()): class_id for parent in parents or (None,)}
        self._applied.created += item.is_row and not old
        self._applied.merged += item.is_row and bool(old)

    def _namesake(self, record: ClassRecord, parents: tuple[int, ...]) -> int | None:
        """A stored class of this place and name, in any language, unless it is known to be another."""
        translations = [labels[0].casefold() for labels in record.labels.values() if labels]
        unused = [label for label in translations if label not in self._names]
        for name in (_name(record).casefold(), *unused):
            found = self._taken.get((next(iter(parents), None), name))
            if found and found not in self._claimed:
                uris = (record.uri, self._old[found].uri)
                if not all(map(is_vocabulary_uri, uris)):
                    return found
        return None

    def _match_label(self, item: ClassItem, parents: tuple[int, ...]) -> bool:
        """Take a row that is only a name as the stored class with that label, if there is one."""
        record, parent = item.record, next(iter(parents), None)
        if record.uri or record.code or record.labels or (parent and parent not in self._old):
            return False
        if (parent, _name(record).casefold()) in self._taken:
            return False
        above = parse_path(self._old.path(parent)) if parent else ()
        try:
            found = self._old.find(format_path([*above, _name(record)]))
        except InputError as error:
            self._leave_out(item, str(error))
            return True
        if found:
            self._ids[record.key] = found
            self._applied.merged += item.is_row
        return found is not None

    def _leave_out(self, item: ClassItem, reason: str) -> None:
        self._left_out.add(item.record.key)
        if item.is_row:
            self._applied.remarks.append(Skip(item.line, reason))
        else:
            self._note(reason)

    def _free_name(self, record: ClassRecord, parents: tuple[int, ...]) -> str:
        name, number = _name(record), 1
        while any((parent, name.casefold()) in self._taken for parent in parents or (None,)):
            number += 1
            name = f"{_name(record)} ({number})"
        return name

    def _update(self, old: Class, new: Class) -> None:
        if _fields(new) != _fields(old):
            update_class(self._db, old.id, _fields(new))
        if new.parents != old.parents:
            set_parents(self._db, old.id, new.parents)

    def _retire(self, item: ClassItem) -> None:
        record, successor, seen = item.record, item.record.replaced_by or "", set()
        while successor in self._items and successor not in self._ids and successor not in seen:
            seen.add(successor)
            successor = self._items[successor].record.replaced_by or ""
        replaced = self._known.get(record.key)
        if replaced and successor in self._ids:
            merge_classes(self._db, replaced, self._ids[successor], Fate.REPLACED)
            self._applied.merged += 1
            return
        if replaced:
            name = self._free_name(record, self._old[replaced].parents)
            update_class(self._db, replaced, {"name": name})
        reason = f"{record.name} is replaced by {record.replaced_by}"
        self._applied.remarks.append(Skip(item.line, reason, is_error=False))

    def _note(self, message: str) -> None:
        self._applied.remarks.append(Remark(message))


def _name(record: ClassRecord) -> str:
    return clean_name(record.name[: limits.CLASS_NAME_CHARACTERS - 10]) or "Unnamed"


def _described(old: Class, record: ClassRecord) -> Class:
    """What the record leaves unsaid stays as it was."""
    return replace(
        old,
        labels={**old.labels, **record.labels},
        description=record.description.replace("\x00", "") or old.description,
        uri=record.uri
        if record.uri and (is_vocabulary_uri(record.uri) or not old.uri)
        else old.uri,
        code=record.code or old.code,
        manual_only=old.manual_only if record.manual_only is None else record.manual_only,
        inbox=old.inbox if record.inbox is None else record.inbox,
    )


def _fields(each: Class) -> ClassFields:
    return ClassFields(
        name=each.name,
        labels=each.labels,
        description=each.description,
        uri=each.uri,
        code=each.code,
        manual_only=each.manual_only or each.inbox,
        inbox=each.inbox,
    )
