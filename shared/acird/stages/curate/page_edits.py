"""Edit what people say of a page: its title, note, tags and saved date."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from pydantic import BaseModel, ConfigDict, Field

from acird import limits
from acird.errors import ConflictError, LimitError
from acird.formats.records import Line, Note, Saved, Tags, validated
from acird.method.search.filters import tag_mark
from acird.runtime.system import System
from acird.stages.curate.pages import has_doubted_copy
from acird.stages.parse.handlers import parse_now
from acird.storage.catalog import jobs
from acird.storage.catalog.advice import page_history
from acird.storage.catalog.contents import contents_of, drop_unused_contents
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.job_kinds import Kind, Priority
from acird.storage.catalog.locks import lock_pages
from acird.storage.catalog.page_values import LinkState, Origin, PageChanges, StoredPage
from acird.storage.catalog.pages import get_page, get_pages, mark_added, update_pages

_FIELD_OF_COLUMN = {
    "given_title": "title",
    "description": "description",
    "tag_lines": "tags",
    "saved_at": "saved",
}


class PageEdit(BaseModel):
    """Changes to a page. What is left out stays as it is, and an empty value clears the field."""

    model_config = ConfigDict(extra="forbid")

    title: Line = ""
    description: Note = ""
    tags: Tags = []
    saved: Saved = None
    trust: bool = Field(False, description="Take what a suspect page last showed as its real text")


class MadeEdit(BaseModel):
    """What an edit did to a page, which is all that it takes to undo it."""

    page_id: int
    # The values of the columns that it changed.
    before: dict[str, Any]
    after: dict[str, Any]
    former_edited_fields: str
    former_origin: str


def edit_page(system: System, page_id: int, edit: PageEdit) -> list[MadeEdit]:
    """Change a page, and let search see it at once. Imports leave an edited field alone."""
    if len(edit.title.encode()) + len(edit.description.encode()) > limits.PAGE_BYTES:
        raise LimitError("the page is past the limit of {0} MB", limits.PAGE_BYTES // 10**6)
    return _edit_pages(system, [page_id], lambda _: edit)


def tag_pages(system: System, page_ids: Sequence[int], tags: list[str]) -> list[MadeEdit]:
    """Add tags. Only the pages that lacked one are changed."""
    return _edit_pages(
        system, page_ids, lambda page: validated(PageEdit, {"tags": page.tags + tags})
    )


def untag_pages(system: System, page_ids: Sequence[int], tags: list[str]) -> list[MadeEdit]:
    """Remove tags, in any spelling that `tag:` would find."""
    unwanted = set(map(tag_mark, tags))

    def without(page: StoredPage) -> PageEdit:
        return PageEdit(tags=[tag for tag in page.tags if tag_mark(tag) not in unwanted])

    return _edit_pages(system, page_ids, without)


def tags_of(catalog: Catalog, page_ids: Sequence[int]) -> set[str]:
    with catalog.read() as db:
        return {tag for page in get_pages(db, page_ids).values() for tag in page.tags}


def add_to_note(system: System, page_id: int, more: str) -> list[MadeEdit]:
    def longer(page: StoredPage) -> PageEdit:
        is_new = more not in page.description
        return PageEdit(description=f"{page.description}\n\n{more}") if is_new else PageEdit()

    return _edit_pages(system, [page_id], longer)


def has_been_edited(catalog: Catalog, page_id: int) -> bool:
    with catalog.read() as db:
        return bool(get_page(db, page_id).edited_fields)


def check_undoable(catalog: Catalog, made: Sequence[MadeEdit]) -> None:
    """Raise what `undo_edits` would, and change nothing."""
    with catalog.read() as db:
        for each in made:
            _undoing(get_page(db, each.page_id), each)


def undo_edits(system: System, made: Sequence[MadeEdit]) -> None:
    """Take edits back: all of them, or none if one of their fields has been changed again."""

    def take_back(db: Connection) -> None:
        lock_pages(db, (each.page_id for each in made))
        changes = {each.page_id: _undoing(get_page(db, each.page_id), each) for each in made}
        _store(db, changes)
        # Advice that was given meanwhile still makes the page a person's.
        mark_added(db, [each for each in changes if page_history(db, each)])

    system.catalog.write_shared(take_back)
    parse_now(system, [each.page_id for each in made])


def _edit_pages(
    system: System, page_ids: Sequence[int], edit_of: Callable[[StoredPage], PageEdit]
) -> list[MadeEdit]:
    def store(db: Connection) -> list[MadeEdit]:
        lock_pages(db, page_ids)
        pages, changes = [get_page(db, each) for each in dict.fromkeys(page_ids)], {}
        for page in pages:
            edit = edit_of(page)
            own = _changes(page, edit)
            if edit.trust:
                own |= _trusting(page)
            if own:
                changes[page.id] = own
        if not changes:
            return []
        _store(db, changes)
        drop_unused_contents(db, contents_of(pages))
        return [_made(page, changes[page.id]) for page in pages if page.id in changes]

    if made := system.catalog.write_shared(store):
        parse_now(system, page_ids)
    return made


def _store(db: Connection, changes: dict[int, PageChanges]) -> None:
    update_pages(db, changes)
    jobs.enqueue(db, Kind.PARSE, changes, Priority.URGENT)


def _made(page: StoredPage, changes: PageChanges) -> MadeEdit:
    after = {column: value for column, value in changes.items() if column in _FIELD_OF_COLUMN}
    return MadeEdit(
        page_id=page.id,
        before={column: getattr(page, column) for column in after},
        after=after,
        former_edited_fields=page.edited_fields,
        former_origin=page.origin,
    )


def _undoing(page: StoredPage, made: MadeEdit) -> PageChanges:
    if any(getattr(page, column) != value for column, value in made.after.items()):
        raise ConflictError("“{0}” has been edited again since", page.name)
    changes = cast(PageChanges, dict(made.before))
    if "given_title" in changes:
        changes["title"] = changes["given_title"]
    freed = {_FIELD_OF_COLUMN[each] for each in made.after} - set(made.former_edited_fields.split())
    changes["edited_fields"] = " ".join(sorted(set(page.edited_fields.split()) - freed))
    entered = page._replace(**made.before)
    if not (changes["edited_fields"] or entered.given_title or entered.description or entered.tags):
        changes["origin"] = made.former_origin
    return changes


def _changes(page: StoredPage, edit: PageEdit) -> PageChanges:
    changes, given, edited = PageChanges(), edit.model_fields_set, set()
    if "title" in given and edit.title != page.given_title:
        changes |= PageChanges(given_title=edit.title, title=edit.title)
        edited.add("title")
    if "description" in given and edit.description != page.description:
        changes["description"] = edit.description
        edited.add("description")
    if "tags" in given and edit.tags != page.tags:
        changes["tag_lines"] = "\n".join(edit.tags)
        edited.add("tags")
    saved_at = edit.saved.timestamp() if edit.saved else None
    if "saved" in given and saved_at != page.saved_at:
        changes["saved_at"] = saved_at
        edited.add("saved")
    if edited:
        changes["edited_fields"] = " ".join(sorted(edited.union(page.edited_fields.split())))
        changes["origin"] = Origin.LISTED
    return changes


def _trusting(page: StoredPage) -> PageChanges:
    if not has_doubted_copy(page):
        raise ConflictError("the page has no text in doubt that may be kept")
    return PageChanges(
        content=page.doubted_content,
        doubted_content="",
        former_content="",
        trusted_digest=page.served_digest or page.doubted_content,
        final_url=None,
        link=LinkState.LIVE,
        cause="",
        etag=None,
        last_modified=None,
    )
