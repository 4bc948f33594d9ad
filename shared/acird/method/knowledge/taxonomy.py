"""The class lattice: any number of parents, and no cycles."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from enum import IntEnum
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from acird import limits
from acird.errors import ConflictError, InputError, LimitError, NotFoundError
from acird.method.knowledge.paths import format_path, parse_path

_NO_CLASSES = frozenset[int]()


@dataclass(frozen=True)
class Class:
    """A class of the directory.

    The first of `parents` gives the class its path. `labels` holds its names by language.
    """

    id: int
    name: str
    parents: tuple[int, ...] = ()
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    description: str = ""
    uri: str | None = None
    code: str | None = None
    manual_only: bool = False
    # A manual-only class that a page leaves once it is filed elsewhere.
    inbox: bool = False

    @property
    def names(self) -> list[str]:
        others = (label for labels in self.labels.values() for label in labels)
        return list(dict.fromkeys([self.name, *others]))

    @property
    def preferred_labels(self) -> list[str]:
        """The first label of each language."""
        return [labels[0] for labels in self.labels.values() if labels]


class _Match(IntEnum):
    """How a level of a path matches a class. The lower wins."""

    NAME = 0
    PREFERRED_LABEL = 1
    OTHER_LABEL = 2
    NOTATION = 3


def _spellings(each: Class) -> dict[str, _Match]:
    """What a path may call the class, in lower case."""
    preferred = each.preferred_labels
    if each.code:
        # Printed schemes tell namesakes apart in this way.
        preferred += [f"{label} ({each.code})" for label in (each.name, *preferred)]
    spellings = {}
    # Not at the top, where a folder named 2024 would land in whichever class has that number.
    if each.code and each.parents:
        spellings[each.code.casefold()] = _Match.NOTATION
    spellings |= {label.casefold(): _Match.OTHER_LABEL for label in each.names}
    spellings |= {label.casefold(): _Match.PREFERRED_LABEL for label in preferred}
    spellings[each.name.casefold()] = _Match.NAME
    return spellings


class Taxonomy:
    """An immutable view of all classes. Names of siblings differ by more than letter case."""

    def __init__(self, classes: Iterable[Class] = ()) -> None:
        self._classes = {each.id: each for each in classes}
        self._children: dict[int | None, dict[str, int]] = defaultdict(dict)
        self._spelled: dict[int | None, dict[str, list[tuple[int, _Match]]]] = {}
        self._lineage: dict[int, frozenset[int]] = {}
        self._paths: dict[int, str] = {}
        self._depths: dict[int, int] = {}
        self._manual: set[int] = set()
        for class_id in self._parents_first():
            self._link(self._classes[class_id])

    def __iter__(self) -> Iterator[Class]:
        """Classes, each after all of its parents."""
        return (self._classes[class_id] for class_id in self._paths)

    def __len__(self) -> int:
        return len(self._classes)

    def __contains__(self, class_id: int) -> bool:
        return class_id in self._classes

    def __getitem__(self, class_id: int) -> Class:
        if class_id not in self._classes:
            raise NotFoundError(f"there is no class with id {class_id}")
        return self._classes[class_id]

    def path(self, class_id: int) -> str:
        return self._paths[class_id]

    def paths(self, class_ids: Iterable[int]) -> list[str]:
        return sorted(self._paths[each] for each in class_ids if each in self._paths)

    def depth(self, class_id: int) -> int:
        """Levels down to the class by its longest path; a top class has depth 1."""
        return self._depths[class_id]

    def children(self, class_id: int | None) -> list[int]:
        """The classes directly under one, by name; under None, the top classes."""
        return [child for _, child in sorted(self._children.get(class_id, {}).items())]

    def first_parent(self, class_id: int) -> int | None:
        """The parent that gives the class its path; None for a top class."""
        parents = self[class_id].parents
        return parents[0] if parents else None

    def child_named(self, parent: int | None, name: str) -> int | None:
        return self._children.get(parent, {}).get(name.casefold())

    def lineage(self, class_id: int) -> frozenset[int]:
        """The class and all its ancestors."""
        return self._lineage.get(class_id, _NO_CLASSES)

    def covering(self, class_ids: Iterable[int]) -> set[int]:
        """Every class under which a page with these classes counts."""
        return set().union(*map(self.lineage, class_ids))

    def subtree(self, class_id: int) -> set[int]:
        """The class and all its descendants."""
        found = set()
        waiting = [class_id] if class_id in self else []
        while waiting:
            each = waiting.pop()
            if each not in found:
                found.add(each)
                waiting += self._children.get(each, {}).values()
        return found

    def is_learned(self, class_id: int) -> bool:
        """Whether models learn the class: not if it is manual-only, or reached only through such."""
        return class_id in self._classes and class_id not in self._manual

    def find(self, path: str) -> int | None:
        """The class at `path`, which may lead through any parent and be in any language."""
        found, missing = self.follow(parse_path(path))
        return None if missing else found

    def follow(self, names: Sequence[str]) -> tuple[int | None, Sequence[str]]:
        """The class at which the longest known part of a path ends, and the levels left over.

        A level may be a name or a label, and the whole a class's URI. This raises if two classes
        fit equally well.
        """
        found = None
        for name in names:
            if (found := self.child_named(found, name)) is None:
                by_uri = self._by_uri.get(tuple(names))
                return self._follow_labels(names) if by_uri is None else (by_uri, ())
        return found, ()

    def spell_out(self, path: str) -> str:
        """The path with its known part in the classes' own names."""
        found, missing = self.follow(parse_path(path))
        if found is None:
            return format_path(missing)
        return f"{self._paths[found]}/{format_path(missing)}" if missing else self._paths[found]

    def resolve(self, path: str) -> int:
        """The class at `path`, or else an error that suggests near ones."""
        if (found := self.find(path)) is not None:
            return found
        name = parse_path(path)[-1].casefold()
        similar = self.paths(each.id for each in self if name in map(str.casefold, each.names))
        similar = similar[:3] or get_close_matches(path, self._paths.values(), n=1, cutoff=0.75)
        hint = f"; did you mean {' or '.join(similar)}?" if similar else ""
        raise NotFoundError(f"there is no class {path}{hint}")

    @cached_property
    def _by_uri(self) -> dict[tuple[str, ...], int]:
        """Classes by the levels that their URIs fall into when read as paths."""
        return {tuple(filter(None, each.uri.split("/"))): each.id for each in self if each.uri}

    def _follow_labels(self, names: Sequence[str]) -> tuple[int | None, Sequence[str]]:
        # Every reading is followed, since a later level may settle what an earlier one meant.
        readings: dict[int | None, tuple[_Match, ...]] = {None: ()}
        levels = 0
        for name in names:
            longer: dict[int | None, tuple[_Match, ...]] = {}
            for parent, matches in readings.items():
                for child, match in self._children_spelled(parent).get(name.casefold(), ()):
                    reading = (*matches, match)
                    longer[child] = min(reading, longer.get(child, reading))
            if not longer:
                break
            readings = longer
            levels += 1
        best = min(readings.values())
        meant = [each for each, matches in readings.items() if matches == best]
        if len(meant) > 1:
            options = " or ".join(self.paths(filter(None, meant))[:3])
            raise InputError(f"{format_path(names[:levels])} could be {options}; give its path")
        return meant[0], names[levels:]

    def _children_spelled(self, parent: int | None) -> dict[str, list[tuple[int, _Match]]]:
        # Built on demand: most taxonomies are never asked for a label, and one may hold 40,000.
        if parent not in self._spelled:
            spelled = defaultdict(list)
            for child in self._children.get(parent, {}).values():
                for spelling, match in _spellings(self._classes[child]).items():
                    spelled[spelling].append((child, match))
            self._spelled[parent] = spelled
        return self._spelled[parent]

    def _parents_first(self) -> list[int]:
        graph = {each.id: each.parents for each in self._classes.values()}
        try:
            return list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            names = " > ".join(self._classes[each].name for each in error.args[1])
            raise ConflictError(f"classes would form a cycle: {names}") from None

    def _link(self, new: Class) -> None:
        self._depths[new.id] = 1 + max((self._depths[each] for each in new.parents), default=0)
        check_depth(new.name, self._depths[new.id])
        self._lineage[new.id] = frozenset({new.id, *self.covering(new.parents)})
        above = self._paths[new.parents[0]] + "/" if new.parents else ""
        self._paths[new.id] = above + format_path([new.name])
        if new.manual_only or (new.parents and self._manual.issuperset(new.parents)):
            self._manual.add(new.id)
        for parent in new.parents or (None,):
            holder = self._children[parent].setdefault(new.name.casefold(), new.id)
            if holder != new.id:
                place = "the top level" if parent is None else self._paths[parent]
                raise ConflictError(f"{place} already has a class named {new.name}")


def check_depth(name: str, depth: int) -> None:
    if depth > limits.CLASS_LEVELS:
        raise LimitError(f"{name} is past the limit of {limits.CLASS_LEVELS} levels")


def taxonomy_of(paths: Iterable[str], base: Taxonomy | None = None) -> Taxonomy:
    """The tree that a list of paths spells out, added to `base`."""
    base = base or Taxonomy()
    first_id = 1 + max((each.id for each in base), default=0)
    added: dict[tuple[int | None, str], Class] = {}
    for path in dict.fromkeys(paths):
        parent, missing = base.follow(parse_path(path))
        for name in missing:
            new = Class(first_id + len(added), name, () if parent is None else (parent,))
            parent = added.setdefault((parent, name.casefold()), new).id
    return Taxonomy([*base, *added.values()])
