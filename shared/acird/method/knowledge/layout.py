"""Fit changed and new classes in among the others: no cycle, and no two siblings of one name."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import count, pairwise

from acird.method.knowledge.classes import Class, is_named
from acird.method.knowledge.taxonomy import Taxonomy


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
            # The stored classes have no cycle, nor do the new ones, so a stored one has a new link.
            parent, child = next(
                (parent, child)
                for parent, child in pairwise(cycle)
                if child in old and parent not in old[child].parents
            )
            others = tuple(each for each in classes[child].parents if each != parent)
            classes[child] = replace(classes[child], parents=others or old[child].parents)
            refused.append(child)
        else:
            return {each: classes[each] for each in order if each in wanted}, refused


def with_free_names(old: Taxonomy, wanted: Mapping[int, Class]) -> dict[int, Class]:
    """Number the names that a sibling has a better right to, as in `History (2)`."""
    taken = {place for each in old if each.id not in wanted for place in _places(each, each.name)}

    def rank(each: Class) -> tuple[bool, int]:
        if each.id not in old:
            return each.deprecated, 3
        before = old[each.id]
        if each.parents != before.parents:
            return each.deprecated, 2
        return each.deprecated, 0 if each.name == before.name else 1

    named = dict(wanted)
    # Where the numbering of each name has got to, or many namesakes would take quadratic time.
    numbers: dict[tuple[tuple[int, ...], str], Iterator[int]] = {}
    for each in sorted(wanted.values(), key=rank):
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
