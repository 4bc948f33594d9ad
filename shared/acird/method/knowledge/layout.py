"""Fit changed and new classes in among the others: no cycle, and no two siblings of one name."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from enum import IntEnum, auto
from graphlib import CycleError, TopologicalSorter
from itertools import count, pairwise

from acird.method.knowledge.classes import Class, Edited, is_named, is_vocabulary_uri
from acird.method.knowledge.taxonomy import Taxonomy


class _Claim(IntEnum):
    """A class's right to its name. The first is the best."""

    NAMED_BY_PEOPLE = auto()
    NAMED_BY_PEOPLE_AND_MOVED = auto()
    UNCHANGED = auto()
    RENAMED = auto()
    MOVED = auto()
    NEW = auto()
    LEAVING = auto()


def with_children_moved(
    old: Taxonomy, wanted: Mapping[int, Class], heirs: Mapping[int, int]
) -> dict[int, Class]:
    """The wanted classes, with the children of those about to be merged put under their heirs."""
    classes = {each.id: each for each in old} | dict(wanted)

    def lineage(class_id: int) -> list[int]:
        found = [class_id]
        for each in found:
            found += [parent for parent in classes[each].parents if parent not in found]
        return found

    def new_parents(child: Class) -> tuple[int, ...]:
        parents, waiting = [], list(child.parents)
        for parent in waiting:
            if parent not in heirs:
                parents.append(parent)
            elif child.id not in lineage(heirs[parent]):
                parents.append(heirs[parent])
            else:
                # A class that takes in its own ancestor takes that ancestor's place.
                waiting += [each for each in classes[parent].parents if each not in waiting]
        return tuple(dict.fromkeys(parents))

    orphans = (each for each in classes.values() if not heirs.keys().isdisjoint(each.parents))
    return dict(wanted) | {each.id: replace(each, parents=new_parents(each)) for each in orphans}


def without_cycles(
    old: Taxonomy, wanted: Mapping[int, Class]
) -> tuple[dict[int, Class], list[int]]:
    """The wanted classes, parents first, and those whose move was refused for making a cycle."""
    classes, refused = {each.id: each for each in old} | dict(wanted), []
    while True:
        graph = {each.id: each.parents for each in classes.values()}
        try:
            order = list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            cycle = error.args[1]
            # The stored links have no cycle, so one of these is new. A stored class yields first.
            links = [(p, c) for p, c in pairwise(cycle) if c not in old or p not in old[c].parents]
            parent, child = min(links, key=lambda link: link[1] not in old)
            before = old[child].parents if child in old else ()
            others = tuple(each for each in classes[child].parents if each != parent)
            classes[child] = replace(classes[child], parents=others or before)
            refused.append(child)
        else:
            return {each: classes[each] for each in order if each in wanted}, refused


def with_free_names(
    old: Taxonomy, wanted: Mapping[int, Class], leaving: Collection[int] = ()
) -> dict[int, Class]:
    """Number the names that a sibling has a better right to, as in `History (2)`.

    Classes that are `leaving`, by a merge, have the least right.
    """
    taken = {place for each in old if each.id not in wanted for place in _places(each, each.name)}

    def rank(each: Class) -> tuple[bool, _Claim]:
        if each.id in leaving:
            return True, _Claim.LEAVING
        if each.id not in old:
            return each.deprecated, _Claim.NEW
        before = old[each.id]
        is_moved = each.parents != before.parents
        if Edited.NAME in each.edited_fields:
            return False, _Claim.NAMED_BY_PEOPLE_AND_MOVED if is_moved else _Claim.NAMED_BY_PEOPLE
        if is_moved:
            return each.deprecated, _Claim.MOVED
        return each.deprecated, _Claim.UNCHANGED if each.name == before.name else _Claim.RENAMED

    named = dict(wanted)
    # Where the numbering of each name has got to, or many namesakes would take quadratic time.
    numbers: dict[tuple[tuple[int, ...], str], Iterator[int]] = {}
    in_order = sorted(
        wanted.values(), key=lambda each: each.uri if is_vocabulary_uri(each.uri) else ""
    )
    for each in sorted(in_order, key=rank):
        name = each.name
        if not taken.isdisjoint(_places(each, name)):
            if each.id in old and is_named(old[each.id].name, each.name):
                name = old[each.id].name
            further = numbers.setdefault((each.parents, each.name), count(2))
            while not taken.isdisjoint(_places(each, name)):
                name = f"{each.name} ({next(further)})"
            named[each.id] = replace(each, name=name)
        taken.update(_places(each, name))
    return named


def _places(each: Class, name: str) -> list[tuple[int | None, str]]:
    return [(parent, name.casefold()) for parent in each.parents or (None,)]
