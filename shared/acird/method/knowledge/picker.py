"""Offer the classes that fit what a person has typed so far."""

from functools import cached_property

from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.text.words import fold_spelling


class ClassPicker:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._by_path = sorted(
            (each.id for each in taxonomy),
            key=lambda each: taxonomy.path(each).casefold().split("/"),
        )

    def matching(self, typed: str) -> list[int]:
        """The class with this URI, or those whose path or names hold its words, the best first."""
        taxonomy = self._taxonomy
        if by_uri := taxonomy.with_uri(typed.strip(" <>")):
            return [by_uri]
        if not (words := fold_spelling(typed).replace("/", " ").split()):
            return self._by_path
        exact = set(taxonomy.called(typed.rpartition("/")[2]))

        def rank(class_id: int) -> tuple[bool, ...]:
            names, last = self._names[class_id], words[-1]
            is_inexact = class_id not in exact
            return (
                taxonomy[class_id].deprecated,
                is_inexact,
                f"\n{last}" not in names,
                last not in names,
            )

        found = (i for i, text in self._texts.items() if all(word in text for word in words))
        return sorted(found, key=rank)

    @cached_property
    def _names(self) -> dict[int, str]:
        """Each class's names and notation, each after a line break."""
        return {
            each.id: "".join(f"\n{fold_spelling(name)}" for name in (*each.names, each.code or ""))
            for each in self._taxonomy
        }

    @cached_property
    def _texts(self) -> dict[int, str]:
        """Those, after what the classes above it are called in every language."""
        taxonomy = self._taxonomy
        above: dict[int | None, str] = {None: ""}
        for each in taxonomy:
            if taxonomy.children(each.id):
                called = fold_spelling(" ".join([each.name, *each.preferred_labels]))
                above[each.id] = f"{above[taxonomy.first_parent(each.id)]} {called}"
        return {i: above[taxonomy.first_parent(i)] + self._names[i] for i in self._by_path}
