"""Say what a scheme did to the classes, by comparing them before and after."""

from collections.abc import Collection, Iterator
from enum import StrEnum

from acird.method.knowledge.classes import Class
from acird.method.knowledge.paths import format_path
from acird.method.knowledge.taxonomy import Taxonomy
from acird.results import OwnPath, Result


class ChangeKind(StrEnum):
    ADDED = "added"
    RENAMED = "renamed"
    MOVED = "moved"
    MERGED = "merged"
    SPLIT = "split"
    DEPRECATED = "deprecated"
    # No longer deprecated.
    RESTORED = "restored"
    # Left out of the new version. The class stays, with its pages.
    REMOVED = "removed"
    # Its labels, description or notation.
    DESCRIBED = "described"


class ClassChange(Result):
    """One change to a class, which is named by its path before.

    `to` is its new path if it was renamed, its paths if it was moved, or else its successors.
    """

    kind: ChangeKind
    path: OwnPath
    uri: str
    to: list[str] = []

    def __str__(self) -> str:
        arrow = f" -> {', '.join(self.to)}" if self.to else ""
        return f"{self.kind}: {self.path}{arrow}"


def changes_between(
    before: Taxonomy, after: Taxonomy, left_out: Collection[str]
) -> list[ClassChange]:
    """List the changes by kind. A class that only follows its parent has not changed."""
    changes = [
        ClassChange(kind=ChangeKind.ADDED, path=after.path(each.id), uri=each.uri)
        for each in after
        if each.id not in before
    ]
    for old in before:
        changes += [
            ClassChange(kind=kind, path=before.path(old.id), uri=old.uri, to=to)
            for kind, to in _changes_of(old, after, is_left_out=old.uri in left_out)
        ]
    order = list(ChangeKind)
    return sorted(changes, key=lambda each: (order.index(each.kind), each.path))


def _changes_of(
    old: Class, after: Taxonomy, *, is_left_out: bool
) -> Iterator[tuple[ChangeKind, list[str]]]:
    if old.id not in after:
        yield ChangeKind.MERGED, after.paths(filter(None, [after.with_uri(old.uri)]))
        return
    new = after[old.id]
    if new.name != old.name:
        yield ChangeKind.RENAMED, [after.path(new.id)]
    elif not new.deprecated and _described(new) != _described(old):
        yield ChangeKind.DESCRIBED, []
    if new.parents != old.parents:
        others = [f"{after.path(parent)}/{format_path([new.name])}" for parent in new.parents[1:]]
        yield ChangeKind.MOVED, [after.path(new.id), *others]
    if new.split_into and set(new.split_into) != set(old.split_into):
        yield ChangeKind.SPLIT, after.paths(after.successors(new.id))
    elif new.deprecated != old.deprecated:
        yield ChangeKind.DEPRECATED if new.deprecated else ChangeKind.RESTORED, []
    if is_left_out:
        yield ChangeKind.REMOVED, []


def _described(each: Class) -> object:
    return each.labels, each.description, each.code
