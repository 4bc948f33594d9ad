"""Find the stored class that each row of a scheme is about, or decide that the row is new."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from acird.errors import InputError
from acird.formats.items import ClassItem, Remark, Skip
from acird.formats.records import ClassRecord
from acird.messages import Message
from acird.method.knowledge.classes import Class, Edited, is_vocabulary_uri, scheme_name
from acird.method.knowledge.paths import format_path, parse_path
from acird.method.knowledge.taxonomy import Taxonomy
from acird.stages.ingest.scheme_rows import SchemeRows
from acird.storage.catalog.former_paths import FormerPaths
from acird.storage.catalog.former_uris import Fate, FormerUri


@dataclass(frozen=True)
class Matched:
    """A row that describes a class. A new class's id is negative until it is stored."""

    item: ClassItem
    class_id: int
    parents: tuple[int, ...]
    # By its URI or id, so the row may rename and move it. Otherwise by its name and place.
    is_identified: bool


class SchemeMatches:
    """`ids` has every key that stands for a class; None is a top class that a person deleted."""

    def __init__(
        self,
        rows: SchemeRows,
        taxonomy: Taxonomy,
        former_uris: Mapping[str, FormerUri],
        former_paths: FormerPaths,
    ) -> None:
        self.matched: list[Matched] = []
        self.ids: dict[str, int | None] = {}
        # Rows that only stand for a class, and of those, the ones that a person has edited away.
        self.stand_ins: list[ClassItem] = []
        self.overruled: list[str] = []
        # Deprecated rows, of which no class is made.
        self.withdrawn: list[ClassItem] = []
        self.remarks: list[Skip | Remark] = []
        self._rows, self._old = rows, taxonomy
        self._former_uris, self._former_paths = former_uris, former_paths
        records = [item.record for item in rows.ordered]
        self._names = {scheme_name(record.name).casefold() for record in records}
        self._identified = _identified(records, taxonomy)
        self._claimed = set(self._identified.values())
        self._left_out: set[str] = set()
        self._trails: dict[str, list[str]] = {}
        for item in rows.ordered:
            self._match(item)

    def class_of(self, key: str) -> int | None:
        """The class that a row stands for, or that has this URI though the file does not list it."""
        return self.ids[key] if key in self.ids else self._old.with_uri(key)

    def _match(self, item: ClassItem) -> None:
        record = item.record
        above = self._trails.get(record.parents[0], []) if record.parents else []
        self._trails[record.key] = [*above, scheme_name(record.name)]
        if self._left_out.intersection(record.parents):
            self._leave_out(item, Message("{0} is under a class that was skipped", record.name))
            return
        parents = tuple(dict.fromkeys(filter(None, map(self.class_of, record.parents))))
        class_id = self._identified.get(record.key)
        if not class_id and record.key not in self._rows.needed:
            self.withdrawn.append(item)
            return
        parent = next(iter(parents), None)
        class_id = class_id or self._namesake(record, parent)
        if not class_id and (self._was_edited_away(item, parent) or self._is_label(item, parent)):
            return
        self.ids[record.key] = class_id = class_id or -1 - len(self.matched)
        self._claimed.add(class_id)
        self.matched.append(Matched(item, class_id, parents, record.key in self._identified))

    def _namesake(self, record: ClassRecord, parent: int | None) -> int | None:
        """A stored class of this place and name, in any language, unless it is known to be another."""
        translations = [labels[0].casefold() for labels in record.labels.values() if labels]
        unused = [label for label in translations if label not in self._names]
        for name in (scheme_name(record.name), *unused):
            found = self._old.child_named(parent, name)
            if found is None or found in self._claimed:
                continue
            if not (is_vocabulary_uri(record.uri) and is_vocabulary_uri(self._old[found].uri)):
                return found
        return None

    def _was_edited_away(self, item: ClassItem, parent: int | None) -> bool:
        """Let a row stand for what a person made of its class, by a merge, a move or a deletion."""
        record = item.record
        former = self._former_uris.get(record.uri or "")
        if former and (former.fate != Fate.REPLACED or not is_vocabulary_uri(record.uri)):
            successor = former.successor_id
        elif is_vocabulary_uri(record.uri) or not item.is_row:
            return False
        else:
            trails = [self._trails[record.key], [*self._trail(parent), scheme_name(record.name)]]
            found = (self._former_paths.at(format_path(trail)) for trail in trails)
            # Where the class has a row of its own, this one is a newcomer to its old place.
            left = [each for each in found if each and each.class_id not in self._claimed]
            if not left:
                return False
            successor = left[0].successor_id
        self.ids[record.key] = successor
        self.stand_ins.append(item)
        self.overruled.append(format_path(self._trails[record.key]))
        return True

    def _is_label(self, item: ClassItem, parent: int | None) -> bool:
        """Take a row that is only a name as the stored class with that label, if there is one."""
        record = item.record
        if record.uri or record.code or record.labels or (parent and parent not in self._old):
            return False
        if self._old.child_named(parent, scheme_name(record.name)):
            return False
        try:
            found = self._old.find(format_path([*self._trail(parent), scheme_name(record.name)]))
        except InputError as error:
            self._leave_out(item, str(error))
            return True
        if found:
            self.ids[record.key] = found
            self.stand_ins.append(item)
        return found is not None

    def _trail(self, class_id: int | None) -> tuple[str, ...]:
        if class_id is None:
            return ()
        # No stored path leads through a new class, and no name is empty.
        return parse_path(self._old.path(class_id)) if class_id in self._old else ("",)

    def _leave_out(self, item: ClassItem, reason: str) -> None:
        self._left_out.add(item.record.key)
        self.remarks.append(Skip(item.line, reason) if item.is_row else Remark(reason))


def _identified(records: list[ClassRecord], taxonomy: Taxonomy) -> dict[str, int]:
    """The stored class for each key whose URI or id is known."""
    found = {record.key: taxonomy.owner_of(record.uri) for record in records if record.uri}
    known = {key: class_id for key, class_id in found.items() if class_id}
    taken = set(known.values())
    unknown = (r for r in records if r.key not in known and not is_vocabulary_uri(r.uri))
    return known | _by_code(unknown, (each for each in taxonomy if each.id not in taken))


def _by_code(records: Iterable[ClassRecord], classes: Iterable[Class]) -> dict[str, int]:
    by_code: dict[str | None, list[Class]] = defaultdict(list)
    for each in classes:
        if each.code:
            by_code[each.code].append(each)
    coded = [(record, by_code[record.code]) for record in records if record.code in by_code]
    named = {
        record.key: each.id
        for record, same in coded
        for each in same
        if record.name.casefold() in map(str.casefold, each.names)
    }
    renamed = [
        r for r, same in coded if r.key not in named and Edited.NAME in same[0].edited_fields
    ]
    # Two unrelated schemes may both number their classes from 1.
    if not named or 2 * len(named) < len(coded) - len(renamed):
        return {}
    found = {record.key: same[0].id for record, same in coded if len(same) == 1} | named
    # Rows may share a code, but not a class.
    keys = {class_id: key for key, class_id in (*found.items(), *named.items())}
    return {key: class_id for class_id, key in keys.items()}
