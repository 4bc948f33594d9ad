"""The front page, and search."""

from fastapi import Request, Response

from acird.errors import InputError, LimitError
from acird.method.search.filters import tag_filter
from acird.method.search.results import Sort
from acird.stages.operate import monitor
from acird.stages.retrieve import lattice, search
from acird_services.gateway.access import Anyone, OpenSystem
from acird_services.gateway.api.parameters import Offset, Siblings
from acird_services.gateway.reader_languages import asked_languages
from acird_services.gateway.web.actions import screen_router
from acird_services.gateway.web.responses import render

router = screen_router()
_PER_PAGE = 10


@router.get("/")
def front_page(request: Request, system: OpenSystem, _: Anyone) -> Response:
    tops, children = lattice.outline(system.catalog, slice(60), asked_languages(request))
    return render(
        request, "home", status_now=monitor.status(system.catalog), tops=tops, children=children
    )


@router.get("/search")
def search_page(
    request: Request,
    system: OpenSystem,
    _: Anyone,
    q: str = "",
    within: int | None = None,
    offset: Offset = 0,
    sort: Sort = Sort.RELEVANCE,
    siblings: Siblings = 0,
) -> Response:
    within = within and lattice.surviving_class(system.catalog, within)
    try:
        with search.counting(system.search_counts, q, offset):
            result = search.search_pages(
                system,
                q,
                limit=_PER_PAGE,
                offset=offset,
                within=within or None,
                sort=sort,
                siblings=siblings or search.SIBLINGS,
            )
    except InputError as error:
        # The query stays in its box, to be mended.
        status = 413 if isinstance(error, LimitError) else 422
        return render(request, "search_refused", status, q=q, detail=str(error))
    return render(
        request,
        "search",
        q=q,
        result=result,
        narrowed=lattice.named_class(system.catalog, within) if within else None,
        within=within,
        offset=offset,
        step=_PER_PAGE,
        sort="" if sort is Sort.RELEVANCE else sort,
        siblings=siblings,
        tag_filter=tag_filter,
    )
