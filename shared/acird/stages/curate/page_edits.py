"""Edit what people say of a page: its title, note, tags and saved date."""

from pydantic import BaseModel, ConfigDict, Field

from acird import limits
from acird.errors import ConflictError, LimitError
from acird.formats.records import Line, Note, Saved, Tags
from acird.runtime.system import System
from acird.stages.parse.handlers import parse_now
from acird.storage.catalog import jobs
from acird.storage.catalog.contents import contents_of, drop_unused_contents
from acird.storage.catalog.job_kinds import Kind, Priority
from acird.storage.catalog.page_parts import Content, digest
from acird.storage.catalog.page_values import LinkState, Origin, PageChanges, StoredPage
from acird.storage.catalog.pages import get_page, update_pages


class PageEdit(BaseModel):
    """Changes to a page. What is left out stays as it is, and an empty value clears the field."""

    model_config = ConfigDict(extra="forbid")

    title: Line = ""
    description: Note = ""
    tags: Tags = []
    saved: Saved = None
    trust: bool = Field(False, description="Take what a suspect page last showed as its real text")


def edit_page(system: System, page_id: int, edit: PageEdit) -> None:
    """Change a page, and let search see it at once. Imports leave an edited field alone."""
    if len(edit.title.encode()) + len(edit.description.encode()) > limits.PAGE_BYTES:
        raise LimitError("the page is past the limit of {0} MB", limits.PAGE_BYTES // 10**6)
    with system.catalog.write() as db:
        page = get_page(db, page_id)
        changes = _changes(page, edit) | (_trusting(page) if edit.trust else PageChanges())
        if not changes:
            return
        update_pages(db, {page.id: changes})
        drop_unused_contents(db, contents_of([page]))
        jobs.enqueue(db, Kind.PARSE, [page.id], Priority.URGENT)
    parse_now(system)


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
    if page.doubted_content in ("", digest(*Content())):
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
