"""What an assistant can do. The docstrings and descriptions here are what it reads."""

import time
from typing import Annotated, Any

from pydantic import Field

from acird.errors import InputError
from acird.formats.records import Page, Record
from acird.method.filing.suggestions import SUGGESTIONS
from acird.method.search.results import Sort
from acird.runtime.system import System
from acird.stages.curate import advice, pages
from acird.stages.curate.advice import Action
from acird.stages.ingest.intake import submit_records
from acird.stages.ingest.submissions import follow_submission
from acird.stages.parse.handlers import parse_now
from acird.stages.parse.search_upkeep import prepare_search
from acird.stages.retrieve import classification, lattice
from acird.stages.retrieve.search import search_pages
from acird.urls import text_address
from acird_services.gateway.mcp import answers
from acird_services.gateway.mcp.answers import Answer

PageName = Annotated[int | str, Field(description="The page's id or address")]
Limit = Annotated[int, Field(ge=1, le=answers.LIST_ITEMS)]
Offset = Annotated[int, Field(ge=0, le=10**9, description="How many to skip")]
ClassPaths = Annotated[
    tuple[str, ...], Field(max_length=100, description="Class paths, such as Food/Tea")
]
_TEXT_CHARACTERS = 10_000
# Well within the time after which clients give up on a call.
_FETCH_SECONDS = 15
_POLL_SECONDS = 0.1


class ReaderTools:
    def __init__(self, system: System) -> None:
        self._system = system

    def search(
        self,
        query: Annotated[str, Field(description="Words in any language, and filters")],
        limit: Limit = 10,
        offset: Offset = 0,
        sort: Annotated[Sort, Field(description="`saved` lists the newest first")] = Sort.RELEVANCE,
    ) -> Answer:
        """Search the directory's pages. Gives the best, each with a snippet and its classes.

        A query may hold "phrases", AND, OR, -word, prefix*, class:Food/Tea, site:example.org,
        tag:name, type:pdf, after:2024-01-31 and is:unfiled. Use read_page for a page's whole text.
        """
        prepare_search(self._system)
        return answers.of_search(
            search_pages(self._system, query, limit=limit, offset=offset, sort=sort)
        )

    def read_page(
        self,
        page: PageName,
        offset: Annotated[int, Field(ge=0, description="The character to start at")] = 0,
    ) -> Answer:
        """Read a stored page: its text, title, note, tags and classes. Nothing is fetched.

        A long text comes in parts: call again with `next_offset` as the offset, until it is null.
        """
        catalog = self._system.catalog
        page_id = pages.page_id_of(catalog, str(page))
        text, end = pages.page_text(catalog, page_id), offset + _TEXT_CHARACTERS
        return answers.of_page(pages.page_detail(catalog, page_id)) | {
            "text": text[offset:end],
            "next_offset": end if end < len(text) else None,
        }

    def browse_classes(
        self,
        path: Annotated[str, Field(description="A class, such as Food/Tea")] = "",
        containing: Annotated[str, Field(description="Words to find classes by")] = "",
        limit: Limit = 25,
        offset: Offset = 0,
    ) -> Answer:
        """Browse the tree of classes, in which pages are filed.

        With no arguments, lists the top classes. With `path`, describes that class and lists its
        subclasses and own pages. With `containing`, finds classes at any level by name.
        """
        catalog, window = self._system.catalog, slice(offset, offset + limit)
        if path.strip("/ "):
            if containing:
                raise InputError("give a path or words to find, not both")
            shown = lattice.class_detail(
                catalog, lattice.resolve_class(catalog, path), limit, offset
            )
            return answers.of_class(shown) | answers.of_classes(shown.children, window)
        if containing:
            return answers.of_classes(lattice.list_classes(catalog, containing=containing), window)
        tops, _ = lattice.outline(catalog)
        return answers.of_classes(tops, window)

    def classify(self, text: str, title: str = "", limit: Limit = SUGGESTIONS) -> Answer:
        """Suggest classes for a text, each with a confidence and the words behind it.

        `filed` is where the directory would put it without asking. Unless `measured`, confidences
        only order the suggestions. Nothing is stored.
        """
        system, page = self._system, Page.read({"title": title, "text": text})
        [found] = classification.classify(system.catalog, system.embedder, [page], limit=limit)
        return answers.bounded(found, leaving_out={"url"})


class EditorTools:
    def __init__(self, system: System, who: str) -> None:
        self._system, self._who = system, who

    def add_page(
        self,
        url: Annotated[str, Field(description="May be left out when `text` is given")] = "",
        title: str = "",
        text: Annotated[str, Field(description="Leave it out to have `url` fetched")] = "",
        description: Annotated[str, Field(description="A note on the page")] = "",
        tags: tuple[str, ...] = (),
        classes: ClassPaths = (),
    ) -> Answer:
        """Add a page by its address, or store a text as a page. A known address is updated.

        Without `classes`, the directory files the page if it is sure, and else leaves it for
        review. A path that does not exist makes a new class, so look with browse_classes first.
        If `state` is still "queued", read_page shows later how the fetch went.
        """
        if not (url or text):
            raise InputError("give a url or a text")
        fields: dict[str, Any] = {
            "url": url or text_address(title, text),
            "title": title,
            "description": description,
            "tags": list(tags),
            "classes": list(classes),
        }
        record = Record.read(fields | {"text": text} if text else fields)
        submission_id = submit_records(self._system, [record], self._who)
        page_id = pages.page_id_of(self._system.catalog, record.url)
        parse_now(self._system, [page_id])
        catalog, deadline = self._system.catalog, time.monotonic() + _FETCH_SECONDS
        while follow_submission(catalog, submission_id).pending and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        return answers.of_page(pages.page_detail(catalog, page_id))

    def file_page(
        self, page: PageName, classes: ClassPaths = (), action: Action = Action.MOVE
    ) -> Answer:
        """File a page in classes that exist. The directory learns from it, and an editor can undo it.

        `move` files it in these classes and no others; `add` in these too; `reject` says that it
        does not belong in them; `accept` confirms them, or with none its best suggestion.
        """
        catalog = self._system.catalog
        page_id = pages.page_id_of(catalog, str(page))
        [given] = advice.advise(self._system, [page_id], action, classes, self._who)
        return answers.of_page(pages.page_detail(catalog, page_id)) | {"advice_id": given.id}
