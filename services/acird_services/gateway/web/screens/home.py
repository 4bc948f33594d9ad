"""The front page, and the lists that it leads to: all tags, and the links in trouble."""

from contextlib import suppress
from typing import Literal

from fastapi import Request, Response

from acird.errors import BackendDownError
from acird.messages import Counted
from acird.method.search.filters import UNFILED_MARK
from acird.method.search.finder import Counting
from acird.method.search.results import SearchResult
from acird.method.text.words import fold_spelling
from acird.runtime.system import System
from acird.stages.ingest import link_rot
from acird.stages.operate import monitor
from acird.stages.retrieve import lattice, page_tags, search
from acird.storage.catalog.page_values import LinkState
from acird.storage.catalog.tokens import Role
from acird_services.gateway.access import Anyone, Editor, OpenSystem, Reader
from acird_services.gateway.parameters import Offset
from acird_services.gateway.reader_languages import asked_languages
from acird_services.gateway.web.actions import Done, screen_router
from acird_services.gateway.web.forms import ChosenPages, Text
from acird_services.gateway.web.responses import render

router = screen_router()
# What the front page shows of each list.
_PAGES, _TAGS, _TOP_CLASSES, _INBOXES = 5, 24, 60, 3
_TAGS_AT_ONCE, _LINKS_AT_ONCE = 300, 50


@router.get("/")
def front_screen(request: Request, system: OpenSystem, caller: Anyone) -> Response:
    catalog, is_editor = system.catalog, caller.may(Role.EDITOR)
    tops, children = lattice.outline(catalog, slice(_TOP_CLASSES), asked_languages(request))
    inboxes = lattice.inboxes(catalog)[:_INBOXES] if is_editor else []
    status = monitor.status(catalog)
    recent = _newest(system, counted=Counting.NOTHING)
    waiting = {each.id: _newest(system, within=each.id) for each in inboxes}
    unfiled = _newest(system, UNFILED_MARK) if is_editor and recent and not inboxes else None
    troubles, dead = (
        link_rot.troubled_links(catalog, LinkState.DEAD, _PAGES) if is_editor else ({}, [])
    )
    return render(
        request,
        "home",
        status_now=status,
        tops=tops,
        children=children,
        top_count=lattice.count_children(catalog, None),
        recent=recent,
        inboxes=inboxes,
        waiting=waiting,
        unfiled=unfiled if unfiled and 0 < unfiled.total < status.pages else None,
        tags=page_tags.tag_counts(catalog),
        shown_tags=_TAGS,
        troubles=troubles,
        dead=dead,
    )


def _newest(
    system: System,
    query: str = "",
    within: int | None = None,
    counted: Counting = Counting.TOTALS,
) -> SearchResult | None:
    """None while the index is down, which must not take the front page with it."""
    with suppress(BackendDownError):
        return search.search_pages(system, query, limit=_PAGES, within=within, counted=counted)
    return None


@router.get("/tags")
def tags_screen(
    request: Request,
    system: OpenSystem,
    _: Anyone,
    q: str = "",
    sort: Literal["", "name"] = "",
    offset: Offset = 0,
) -> Response:
    tags = page_tags.tags_containing(system.catalog, q)
    if sort:
        tags.sort(key=lambda tag: fold_spelling(tag.name))
    return render(request, "tags", tags=tags, q=q, sort=sort, offset=offset, step=_TAGS_AT_ONCE)


@router.get("/links")
def links_screen(
    request: Request,
    system: OpenSystem,
    _: Reader,
    state: Literal["dead", "unreachable", "suspect", "blocked", "moved"] = "dead",
    offset: Offset = 0,
) -> Response:
    step = _LINKS_AT_ONCE
    counts, links = link_rot.troubled_links(system.catalog, LinkState(state), step, offset)
    return render(
        request, "links", counts=counts, links=links, state=state, offset=offset, step=step
    )


@router.post("/links/check")
def check_links(
    system: OpenSystem, _: Editor, page_ids: ChosenPages, back: Text = "/links"
) -> Response:
    count = link_rot.check_pages(system.catalog, system.broker, page_ids)
    return Done(Counted("Fetching {0:,} page again.", "Fetching {0:,} pages again.", count), back)
