"""Offer the classes that fit what a person has typed so far."""

from typing import NamedTuple

from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.text.words import fold_spelling


class _Entry(NamedTuple):
    """Entries sort by path. Their texts are folded."""

    path: str
    class_id: int
    is_deprecated: bool
    # The class's names and notation, each after a line break.
    names: str
    # Those, after what the classes above it are called in every language.
    text: str


class ClassPicker:
    """From an `earlier` picker it takes over the classes that no change has reached."""

    def __init__(self, taxonomy: Taxonomy, earlier: "ClassPicker | None" = None) -> None:
        self._taxonomy = taxonomy
        self._entries: list[_Entry] = earlier._entries if earlier else []
        if changed := taxonomy.changed_since(earlier._taxonomy if earlier else Taxonomy()):
            above: dict[int | None, str] = {None: ""}
            fresh = [self._entry(each, above) for each in changed if each in taxonomy]
            kept = [each for each in self._entries if each.class_id not in changed]
            self._entries = sorted(kept + fresh)

    def matching(self, typed: str, limit: int | None = None) -> list[int]:
        """The class with this URI, or those whose path or names hold its words, the best first."""
        if by_uri := self._taxonomy.with_uri(typed.strip(" <>")):
            return [by_uri][:limit]
        found = self._entries
        if words := fold_spelling(typed).replace("/", " ").split():
            for word in set(words):
                found = [each for each in found if word in each.text]
            exact = set(self._taxonomy.called(typed.rpartition("/")[2]))
            last, start = words[-1], f"\n{words[-1]}"

            def rank(entry: _Entry) -> tuple[bool, ...]:
                _, class_id, is_deprecated, names, _ = entry
                return is_deprecated, class_id not in exact, start not in names, last not in names

            found = sorted(found, key=rank)
        return [each.class_id for each in found[:limit]]

    def _entry(self, class_id: int, above: dict[int | None, str]) -> _Entry:
        this = self._taxonomy[class_id]
        names = "\n".join(map(fold_spelling, ["", *this.names, this.code or ""]))
        text = self._called_down_to(self._taxonomy.first_parent(class_id), above) + names
        # A class comes straight before those under it, so the end of a name must sort first.
        path = self._taxonomy.path(class_id).casefold().replace("/", "\0")
        return _Entry(path, class_id, this.deprecated, names, text)

    def _called_down_to(self, class_id: int | None, known: dict[int | None, str]) -> str:
        if class_id is not None and class_id not in known:
            this = self._taxonomy[class_id]
            higher = self._called_down_to(self._taxonomy.first_parent(class_id), known)
            called = fold_spelling(" ".join([this.name, *this.preferred_labels]))
            known[class_id] = f"{higher} {called}"
        return known[class_id]
