"""Delete, tag and edit pages from any screen, say what was done, and keep the way back."""

from collections.abc import Collection, Sequence

from acird.errors import InputError
from acird.formats.records import distinct_tags, split_tags, validated
from acird.messages import Counted, Message
from acird.method.search.filters import tag_mark
from acird.runtime.system import System
from acird.stages.curate import deletion, page_edits, pages
from acird.stages.curate.page_edits import MadeEdit, PageEdit
from acird_services.gateway.web.actions import Done
from acird_services.gateway.web.undo_steps import Undo


class DeletedPages(Undo):
    ids: list[int]
    # The screen to show once they are back, if not the one on which Undo is pressed.
    screen: str | None = None

    def take_back(self, system: System, who: str) -> str | None:
        deletion.undelete_pages(system, self.ids)
        return self.screen


class EditedPages(Undo):
    edits: list[MadeEdit]

    def check(self, system: System) -> None:
        page_edits.check_undoable(system.catalog, self.edits)

    def take_back(self, system: System, who: str) -> None:
        page_edits.undo_edits(system, self.edits)


def delete_pages(
    system: System, page_ids: Sequence[int], back: str, after_undo: str | None = None
) -> Done:
    ids = list(dict.fromkeys(page_ids))
    summary: Message = Counted("Deleted {0:,} page.", "Deleted {0:,} pages.", len(ids))
    if len(ids) == 1:
        summary = Message("Deleted “{0}”.", pages.page_name(system.catalog, ids[0]))
    deletion.delete_pages(system, ids)
    return Done(summary, back, [DeletedPages(ids=ids, screen=after_undo)])


def tag_pages(system: System, page_ids: Sequence[int], typed: str, back: str) -> Done:
    tags = _without_hashes(_tags_in(typed))
    made = page_edits.tag_pages(system, page_ids, tags)
    summary = Counted(
        "Tagged {0:,} page with {1}.", "Tagged {0:,} pages with {1}.", len(made), ", ".join(tags)
    )
    return edited(summary, made, back)


def untag_pages(system: System, page_ids: Sequence[int], typed: str, back: str) -> Done:
    tags = _tags_in(typed, page_edits.tags_of(system.catalog, page_ids))
    made = page_edits.untag_pages(system, page_ids, tags + _without_hashes(tags))
    summary = Counted(
        "Removed {1} from {0:,} page.", "Removed {1} from {0:,} pages.", len(made), ", ".join(tags)
    )
    return edited(summary, made, back)


def edited(summary: Message, made: list[MadeEdit], back: str) -> Done:
    if not made:
        return Done(Message("There was nothing to change."), back)
    return Done(summary, back, [EditedPages(edits=made)])


def _without_hashes(tags: Sequence[str], kept: Collection[str] = ()) -> list[str]:
    """Read "#tea" as the tag "tea", which screens show so. The `kept` tags stay as they are."""
    return distinct_tags([tag if tag in kept else tag.removeprefix("#") or tag for tag in tags])


def edited_tags(typed: Sequence[str], own: Sequence[str]) -> list[str]:
    """Read the tags of a page's edit form. Those that it has stay whole, even with a comma."""
    tags = list(typed)
    for tag in own:
        parts = validated(PageEdit, {"tags": tag}).tags or []
        if tag not in parts and set(parts) <= set(typed):
            tags = [each for each in tags if each in own or each not in parts] + [tag]
    return _without_hashes(tags, kept=own)


def _tags_in(typed: str, known: Collection[str] = ()) -> list[str]:
    if tags := validated(PageEdit, {"tags": _split_around(typed, known)}).tags:
        return tags
    raise InputError("name at least one tag")


def _split_around(typed: str, known: Collection[str]) -> list[str]:
    """Split at commas, but not at those within a `known` tag, such as "Lin, Mei"."""
    by_parts: dict[tuple[str, ...], list[str]] = {}
    for tag in sorted(known):
        if len(own := _marks_of_parts(tag)) > 1:
            by_parts.setdefault(own, []).append(tag)
    longest_first = sorted(set(map(len, by_parts)), reverse=True)
    parts, marks = split_tags(typed), _marks_of_parts(typed)
    tags, start = [], 0
    while start < len(parts):
        runs = (marks[start : start + length] for length in longest_first)
        run = next((each for each in runs if each in by_parts), ())
        tags += by_parts[run] if run else [parts[start]]
        start += len(run) or 1
    return tags


def _marks_of_parts(text: str) -> tuple[str, ...]:
    return tuple(tag_mark(part.strip().removeprefix("#")) for part in split_tags(text))
