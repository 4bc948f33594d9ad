"""The class lattice: any number of parents, and no cycles."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from acird import limits
from acird.errors import ConflictError, InputError, LimitError, NotFoundError, UnknownUriError
from acird.messages import Message, joined
from acird.method.knowledge.classes import Class, writable_uri
from acird.method.knowledge.labels import Languages, Match, label_in
from acird.method.knowledge.paths import format_path, parse_path

__all__ = ["Class", "Taxonomy", "check_depth", "taxonomy_of"]

_NO_CLASSES = frozenset[int]()
_NAMED_CANDIDATES = 10
_URI_AS_PATH = re.compile(r"<?(?:https?:/|urn:\S+:)", re.IGNORECASE)
_Spelled = dict[str, list[tuple[int, Match]]]


class Taxonomy:
    """An immutable view of all classes. Names of siblings differ by more than letter case.

    `former_uris` gives the class that now stands for each URI that no class has any more.
    """

    def __init__(
        self, classes: Iterable[Class] = (), former_uris: Mapping[str, int] | None = None
    ) -> None:
        self.former_uris = former_uris or {}
        self._classes = {each.id: each for each in classes}
        self._children: dict[int | None, dict[str, int]] = defaultdict(dict)
        self._spelled: dict[int | None, _Spelled] = {}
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
            raise NotFoundError("there is no class with id {0}", class_id)
        return self._classes[class_id]

    def name(self, class_id: int, languages: Languages = ()) -> str:
        """The class's label for a reader of these languages, or else its own name.

        A label that could mean a sibling is passed over, so a path that is shown finds its class.
        """
        this = self[class_id]
        label = label_in(this.labels, languages)
        if label is None or label == this.name:
            return this.name
        if not this.parents:
            return label if self.candidates(format_path([label])) == [class_id] else this.name
        for parent in this.parents:
            if _best(self._children_spelled(parent).get(label.casefold(), [])) != [class_id]:
                return this.name
        return label

    def path(self, class_id: int, languages: Languages = ()) -> str:
        """The class's path, with each level as `name` gives it."""
        if not languages or not self.languages:
            return self._paths[class_id]
        return format_path(self.name(each, languages) for each in self.trail(class_id))

    def paths(self, class_ids: Iterable[int], languages: Languages = ()) -> list[str]:
        return sorted(self.path(each, languages) for each in class_ids if each in self._paths)

    @cached_property
    def languages(self) -> frozenset[str]:
        """The languages in which any class has a label."""
        return frozenset(tag for each in self._classes.values() for tag in each.labels)

    def trail(self, class_id: int) -> list[int]:
        """The classes along a class's path, from the top down to itself."""
        trail = [class_id]
        while parent := self.first_parent(trail[0]):
            trail.insert(0, parent)
        return trail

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
        """Whether models learn the class: not if it is deprecated, manual-only, or only under such."""
        this = self._classes.get(class_id)
        return this is not None and not this.deprecated and class_id not in self._manual

    def is_subject(self, class_id: int) -> bool:
        """Whether a filing there says what a page is about, as one in "To read" does not."""
        return class_id in self._classes and class_id not in self._manual

    def with_uri(self, uri: str) -> int | None:
        """The class that has this URI, or that took the place of the one that had it."""
        return self._by_uri.get(writable_uri(uri))

    def with_own_path(self, path: str) -> int | None:
        """The class for which `path` gives just this, without languages."""
        return self._by_path.get(path)

    def owner_of(self, uri: str) -> int | None:
        """The class that has this URI now."""
        found = self.with_uri(uri)
        return found if found and writable_uri(self[found].uri) == writable_uri(uri) else None

    def successors(self, class_id: int) -> list[int]:
        """The classes in use that this one was split into, through any later splits."""
        found = [class_id]
        for each in found:
            heirs = filter(None, map(self.with_uri, self[each].split_into))
            found += [heir for heir in dict.fromkeys(heirs) if heir not in found]
        return [each for each in found[1:] if not self[each].deprecated]

    def called(self, text: str) -> list[int]:
        """The classes, at any level, that this name, label or notation fits best."""
        found = self._all_spelled.get(" ".join(text.split()).casefold(), [])
        current = [each for each in found if not self._classes[each[0]].deprecated]
        return _best(current or found)

    def only_one(self, reference: str, class_ids: Sequence[int]) -> int:
        """The one class that was found, or else an error that names the candidates."""
        if len(class_ids) == 1:
            return class_ids[0]
        options = joined("{0} or {1}", self.paths(class_ids)[:_NAMED_CANDIDATES])
        if (more := len(class_ids) - _NAMED_CANDIDATES) > 0:
            options = Message("{0} or {1:,} more", options, more)
        raise InputError("{0} could be {1}; give its path", reference, options)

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
                uri = "/".join(names).removeprefix("<").removesuffix(">")
                by_uri = self._by_uri_as_path.get(uri.rstrip("/")) if ":" in uri else None
                return self._follow_labels(names) if by_uri is None else (by_uri, ())
        return found, ()

    def place_for(self, path: str) -> tuple[int | None, Sequence[str]]:
        """Where `follow` ends, and the classes to create there. A URI is never made a class."""
        found, missing = self.follow(parse_path(path))
        if found is None and _URI_AS_PATH.match(path):
            raise UnknownUriError(re.sub(":/+", "://", path.strip("<>"), count=1))
        return found, missing

    def spell_out(self, path: str) -> str:
        """The path with its known part in the classes' own names.

        A lone name that no top class has may be that of a scheme's class further down. It is not
        taken for any other: an export may well list `News` after `Sport/News`.
        """
        found, missing = self.place_for(path)
        if found is None:
            if meant := [each for each in self.candidates(path) if self[each].is_from_scheme]:
                return self._paths[self.only_one(path, meant)]
            return format_path(missing)
        return f"{self._paths[found]}/{format_path(missing)}" if missing else self._paths[found]

    def candidates(self, reference: str) -> list[int]:
        """The classes that a URI, a path, or a lone name, label or notation may mean."""
        if ":" in reference and (by_uri := self.with_uri(reference)):
            return [by_uri]
        names = parse_path(reference)
        # A top class's label does not beat the name of a class further down.
        is_path = len(names) > 1 or self.child_named(None, names[0]) or ":" in reference
        if is_path and (found := self.find(reference)):
            return [found]
        called = self.called("/".join(names)) or self.called(reference)
        return [each for each in called if not self[each].parents] or called

    def resolve(self, reference: str) -> int:
        """The class that `candidates` finds, or else an error that names the likely ones."""
        if found := self.candidates(reference):
            return self.only_one(reference, found)
        similar = self.paths(self.called(parse_path(reference)[-1]))[:3]
        similar = similar or get_close_matches(reference, self._paths.values(), n=1, cutoff=0.75)
        if not similar:
            raise NotFoundError("there is no class {0}", reference)
        options = joined("{0} or {1}", similar)
        raise NotFoundError("there is no class {0}; did you mean {1}?", reference, options)

    @cached_property
    def _by_uri(self) -> dict[str, int]:
        former = [(uri, each) for uri, each in self.former_uris.items() if each in self]
        present = [(each.uri, each.id) for each in self if each.uri]
        return {writable_uri(uri): each for uri, each in former + present}

    @cached_property
    def _by_uri_as_path(self) -> dict[str, int]:
        """Classes by what is left of their URIs when read as paths, which have no empty levels."""
        return {"/".join(filter(None, uri.split("/"))): each for uri, each in self._by_uri.items()}

    @cached_property
    def _by_path(self) -> dict[str, int]:
        return {path: class_id for class_id, path in self._paths.items()}

    @cached_property
    def _all_spelled(self) -> _Spelled:
        return self._by_spelling(self._classes)

    def _follow_labels(self, names: Sequence[str]) -> tuple[int | None, Sequence[str]]:
        # Every reading is followed, since a later level may settle what an earlier one meant.
        readings: dict[int | None, tuple[Match, ...]] = {None: ()}
        levels = 0
        for name in names:
            longer: dict[int | None, tuple[Match, ...]] = {}
            for parent, matches in readings.items():
                for child, match in self._children_spelled(parent).get(name.casefold(), ()):
                    # At the top, a folder named 2024 would land in the class with that number.
                    if parent or match != Match.NOTATION:
                        reading = (*matches, match)
                        longer[child] = min(reading, longer.get(child, reading))
            if not longer:
                break
            readings = longer
            levels += 1
        best = min(readings.values())
        meant = [each for each, matches in readings.items() if matches == best]
        if not levels:
            return None, names
        return self.only_one(format_path(names[:levels]), list(filter(None, meant))), names[levels:]

    def _children_spelled(self, parent: int | None) -> _Spelled:
        # Built on demand: most taxonomies are never asked for a label, and one may hold 40,000.
        if parent not in self._spelled:
            self._spelled[parent] = self._by_spelling(self._children.get(parent, {}).values())
        return self._spelled[parent]

    def _by_spelling(self, class_ids: Iterable[int]) -> _Spelled:
        spelled = defaultdict(list)
        for class_id in class_ids:
            for spelling, match in self._classes[class_id].spellings().items():
                spelled[spelling].append((class_id, match))
        return spelled

    def _parents_first(self) -> list[int]:
        graph = {each.id: each.parents for each in self._classes.values()}
        try:
            return list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            names = " > ".join(self._classes[each].name for each in error.args[1])
            raise ConflictError("classes would form a cycle: {0}", names) from None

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
                place = Message("the top level") if parent is None else self._paths[parent]
                raise ConflictError("{0} already has a class named {1}", place, new.name)


def _best(found: Sequence[tuple[int, Match]]) -> list[int]:
    best = min((match for _, match in found), default=None)
    return [class_id for class_id, match in found if match == best]


def check_depth(name: str, depth: int) -> None:
    if depth > limits.CLASS_LEVELS:
        raise LimitError("{0} is past the limit of {1} levels", name, limits.CLASS_LEVELS)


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
    return Taxonomy([*base, *added.values()], base.former_uris)
