"""The search screen, also as it is shown while a query is being typed."""

from contextlib import nullcontext
from functools import partial

from fastapi import Request, Response

from acird.errors import InputError, LimitError
from acird.method.search.half_typed import is_unfinished, with_open_end
from acird.method.search.results import Sort
from acird.stages.retrieve import copies, lattice, search
from acird_services.gateway.access import Anyone, OpenSystem
from acird_services.gateway.parameters import Offset, Siblings
from acird_services.gateway.web.actions import screen_router
from acird_services.gateway.web.responses import render

router = screen_router()
_PAGES_AT_ONCE = 10


@router.get("/search")
def search_screen(
    request: Request,
    system: OpenSystem,
    _: Anyone,
    q: str = "",
    within: int | None = None,
    offset: Offset = 0,
    sort: Sort = Sort.RELEVANCE,
    siblings: Siblings = 0,
    typing: bool = False,
) -> Response:
    within = within and lattice.surviving_class(system.catalog, within)
    find = partial(
        search.search_pages,
        system,
        limit=_PAGES_AT_ONCE,
        offset=offset,
        within=within or None,
        sort=sort,
        siblings=siblings or search.SIBLINGS,
    )
    sought = with_open_end(q) if typing else q
    shown = {"typed": q, "sort": "" if sort is Sort.RELEVANCE else sort}
    try:
        with nullcontext() if typing else search.counting(system.search_counts, q, offset):
            result = find(sought)
        if sought != q and not result.by_words:
            # No word starts so, but it may be a slip that can be corrected.
            sought, result = q, find(q)
        if offset >= result.total > 0:
            # The last results have just been deleted, or moved out of the search.
            offset = (result.total - 1) // _PAGES_AT_ONCE * _PAGES_AT_ONCE
            result = find(sought, offset=offset)
    except InputError as error:
        # The query stays in its box, to be mended.
        status = 413 if isinstance(error, LimitError) else 422
        return render(request, "search", status, error=str(error), is_unfinished=typing, **shown)
    return render(
        request,
        "search",
        200,
        error=None,
        is_unfinished=typing and is_unfinished(q, finds_pages=bool(result.total)),
        q=sought,
        result=result,
        with_copies=copies.with_copies(system.catalog, [hit.id for hit in result.pages]),
        narrowed=lattice.named_class(system.catalog, within) if within else None,
        within=within,
        offset=offset,
        step=_PAGES_AT_ONCE,
        siblings=siblings,
        **shown,
    )
