"""The shape of the class lattice: any number of parents, and no cycles."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from acird import limits
from acird.errors import ConflictError, LimitError, NotFoundError
from acird.messages import Message
from acird.method.knowledge.classes import Class
from acird.method.knowledge.paths import format_path

_NO_CLASSES = frozenset[int]()


class Hierarchy:
    """An immutable view of all classes. Names of siblings differ by more than letter case."""

    def __init__(self, classes: Iterable[Class] = ()) -> None:
        self._classes = {each.id: each for each in classes}
        self._children: dict[int | None, dict[str, int]] = {}
        self._lineage: dict[int, frozenset[int]] = {}
        self._paths: dict[int, str] = {}
        self._depths: dict[int, int] = {}
        self._manual: set[int] = set()
        self._link_all(self._classes)

    def __iter__(self) -> Iterator[Class]:
        """Classes, each after all of its parents."""
        return iter(self._in_order)

    def __len__(self) -> int:
        return len(self._classes)

    def __contains__(self, class_id: int) -> bool:
        return class_id in self._classes

    def __getitem__(self, class_id: int) -> Class:
        if class_id not in self._classes:
            raise NotFoundError("there is no class with id {0}", class_id)
        return self._classes[class_id]

    def changed_since(self, earlier: "Hierarchy") -> set[int]:
        """The classes that may differ, or be under one that does, with the new and the gone."""
        if earlier is self:
            return set()
        # Only a class that no change has reached still has the very same lineage.
        before = earlier._lineage
        changed = {each for each, own in self._lineage.items() if before.get(each) is not own}
        return changed | (before.keys() - self._lineage.keys())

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
        by_name = self._children.get(class_id, {})
        return [by_name[name] for name in sorted(by_name)]

    def child_count(self, class_id: int | None) -> int:
        return len(self._children.get(class_id, ()))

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
        return self._subtrees([class_id])

    def is_learned(self, class_id: int) -> bool:
        """Whether models learn the class: not if it is deprecated, manual-only, or only under such."""
        this = self._classes.get(class_id)
        return this is not None and not this.deprecated and class_id not in self._manual

    def is_subject(self, class_id: int) -> bool:
        """Whether a filing there says what a page is about, as one in "To read" does not."""
        return class_id in self._classes and class_id not in self._manual

    @cached_property
    def _in_order(self) -> list[Class]:
        ids = sorted(sorted(self._classes), key=self._depths.__getitem__)
        return [self._classes[each] for each in ids]

    def _subtrees(self, class_ids: Iterable[int]) -> set[int]:
        found = set()
        waiting = [each for each in class_ids if each in self]
        while waiting:
            each = waiting.pop()
            if each not in found:
                found.add(each)
                waiting += self._children.get(each, {}).values()
        return found

    def _follow_from(
        self, earlier: "Hierarchy", changed: Mapping[int, Class], gone: Collection[int]
    ) -> None:
        """Become `earlier` with these changes, working out only what they reach."""
        self._classes, self._children = dict(earlier._classes), dict(earlier._children)
        self._lineage, self._paths = dict(earlier._lineage), dict(earlier._paths)
        self._depths = dict(earlier._depths)
        reached = earlier._subtrees([*changed, *gone])
        self._manual = earlier._manual - reached
        leaving = [earlier[each] for each in reached]
        places = {up for each in (*leaving, *changed.values()) for up in each.parents or (None,)}
        for parent in places:
            self._children[parent] = dict(self._children.get(parent, {}))
        for old in leaving:
            for parent in old.parents or (None,):
                del self._children[parent][old.name.casefold()]
        for each in gone:
            del self._classes[each], self._lineage[each], self._paths[each], self._depths[each]
        self._classes |= changed
        self._link_all(sorted(reached.union(changed).difference(gone)))

    def _link_all(self, class_ids: Collection[int]) -> None:
        # Most classes come after their parents, and sorting them would take as long as linking.
        waiting = set(class_ids)
        for each in class_ids:
            if waiting.isdisjoint(self._classes[each].parents):
                self._link(self._classes[each])
                waiting.remove(each)
        graph = {each: self._classes[each].parents for each in sorted(waiting)}
        try:
            parents_first = list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            names = " > ".join(self._classes[each].name for each in error.args[1])
            raise ConflictError("classes would form a cycle: {0}", names) from None
        for class_id in parents_first:
            if class_id in graph:
                self._link(self._classes[class_id])

    def _link(self, new: Class) -> None:
        depth, lineage = 1, frozenset((new.id,))
        for up in new.parents:
            depth, lineage = max(depth, 1 + self._depths[up]), self._lineage[up] | lineage
        check_depth(new.name, depth)
        self._depths[new.id], self._lineage[new.id] = depth, lineage
        above = self._paths[new.parents[0]] + "/" if new.parents else ""
        self._paths[new.id] = above + format_path([new.name])
        if new.manual_only or (new.parents and self._manual.issuperset(new.parents)):
            self._manual.add(new.id)
        for parent in new.parents or (None,):
            holder = self._children.setdefault(parent, {}).setdefault(new.name.casefold(), new.id)
            if holder != new.id:
                place = Message("the top level") if parent is None else self._paths[parent]
                raise ConflictError("{0} already has a class named {1}", place, new.name)


def check_depth(name: str, depth: int) -> None:
    if depth > limits.CLASS_LEVELS:
        raise LimitError("{0} is past the limit of {1} levels", name, limits.CLASS_LEVELS)
