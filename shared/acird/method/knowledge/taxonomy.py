"""The class lattice, with every way of naming a class in it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from acird.errors import InputError, NotFoundError, UnknownUriError
from acird.messages import Message, joined
from acird.method.knowledge.classes import BASE_URI, Class, writable_uri
from acird.method.knowledge.hierarchy import Hierarchy
from acird.method.knowledge.labels import Languages, Match, label_in
from acird.method.knowledge.paths import format_path, parse_path

_NAMED_CANDIDATES = 10
# Out of 100: how alike a path must be to be offered for a mistyped one.
_LEAST_LIKENESS = 75
_URI_AS_PATH = re.compile(r"<?(?:https?:/|urn:\S+:)", re.IGNORECASE)
_Spelled = dict[str, list[tuple[int, Match]]]


class Taxonomy(Hierarchy):
    """All classes, found by path, name, label, notation or URI.

    `former_uris` gives the class that now stands for each URI that no class has any more.
    """

    def __init__(
        self, classes: Iterable[Class] = (), former_uris: Mapping[str, int] | None = None
    ) -> None:
        super().__init__(classes)
        self.former_uris = former_uris or {}
        # Built on demand: most taxonomies are never asked for a label, and one may hold 40,000.
        self._spelled: dict[int | None, _Spelled] = {}
        # Kept for the reader who pages through a long list of classes.
        self._last_order: tuple[object, list[int]] = None, []

    def with_changes(
        self, changed: Collection[Class], gone: Collection[int], former_uris: Mapping[str, int]
    ) -> "Taxonomy":
        """The taxonomy with these classes new or replaced, and those gone.

        It takes over what has been worked out here, so a small edit of a large one is quick.
        """
        by_id = {each.id: each for each in changed}
        new = Taxonomy((), former_uris)
        new._follow_from(self, by_id, gone)
        old = [self[each] for each in (*by_id, *gone) if each in self]
        new._spelled = dict(self._spelled)
        places = {up for each in (*old, *changed) for up in each.parents or (None,)}
        for parent in places.intersection(new._spelled):
            leaving, coming = _under(parent, old), _under(parent, changed)
            new._spelled[parent] = _respelled(new._spelled[parent], leaving, coming)
        if "_all_spelled" in vars(self):
            new._all_spelled = _respelled(self._all_spelled, old, changed)
        if "_uris" in vars(self):
            new._uris = dict(self._uris)
            for each in old:
                del new._uris[each.id]
            new._uris |= {each.id: writable_uri(each.uri) for each in changed}
        return new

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

    def children_as_read(self, class_id: int | None, languages: Languages) -> list[int]:
        """The classes directly under one, in the order of their labels in these languages."""
        if not languages or not self.languages:
            return self.children(class_id)

        asked, order = self._last_order
        if asked != (class_id, languages):
            children = self._children.get(class_id, {}).items()
            labelled = [
                ((label_in(self._classes[child].labels, languages) or name).casefold(), child)
                for name, child in children
            ]
            order = [child for _, child in sorted(labelled)]
            self._last_order = (class_id, languages), order
        return order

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
        similar = similar or self._nearest_path(reference)
        if not similar:
            raise NotFoundError("there is no class {0}", reference)
        options = joined("{0} or {1}", similar)
        raise NotFoundError("there is no class {0}; did you mean {1}?", reference, options)

    def _nearest_path(self, reference: str) -> list[str]:
        from rapidfuzz import fuzz, process

        paths = list(self._paths.values())
        best = process.extractOne(reference, paths, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS)
        return [best[0]] if best else []

    @cached_property
    def _uris(self) -> dict[int, str]:
        return {each.id: writable_uri(each.uri) for each in self._classes.values()}

    @cached_property
    def _by_uri(self) -> dict[str, int]:
        former = {writable_uri(uri): each for uri, each in self.former_uris.items() if each in self}
        return former | {uri: each for each, uri in self._uris.items() if uri != BASE_URI}

    @cached_property
    def _by_uri_as_path(self) -> dict[str, int]:
        """Classes by what is left of their URIs when read as paths, which have no empty levels."""
        return {"/".join(filter(None, uri.split("/"))): each for uri, each in self._by_uri.items()}

    @cached_property
    def _by_path(self) -> dict[str, int]:
        return {path: class_id for class_id, path in self._paths.items()}

    @cached_property
    def _all_spelled(self) -> _Spelled:
        return _respelled({}, (), self._classes.values())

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
        if parent not in self._spelled:
            children = [self._classes[each] for each in self._children.get(parent, {}).values()]
            self._spelled[parent] = _respelled({}, (), children)
        return self._spelled[parent]


def _under(parent: int | None, classes: Iterable[Class]) -> list[Class]:
    return [each for each in classes if parent in (each.parents or (None,))]


def _respelled(spelled: _Spelled, leaving: Collection[Class], coming: Iterable[Class]) -> _Spelled:
    """A copy of an index of spellings, without some classes and with others."""
    left = {each.id for each in leaving}
    spellings = {spelling for each in leaving for spelling in each.spellings()}
    changes = {s: [found for found in spelled[s] if found[0] not in left] for s in spellings}
    for each in coming:
        for spelling, match in each.spellings().items():
            if spelling not in changes:
                changes[spelling] = list(spelled.get(spelling, ()))
            changes[spelling].append((each.id, match))
    return spelled | changes


def _best(found: Sequence[tuple[int, Match]]) -> list[int]:
    best = min((match for _, match in found), default=None)
    return sorted(class_id for class_id, match in found if match == best)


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
