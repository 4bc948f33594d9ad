"""The front page, search, and one page's own page."""

from contextlib import suppress

from fastapi import APIRouter, Request, Response

from acird.errors import BackendDownError
from acird.stages.curate import pages
from acird.stages.operate import monitor
from acird.stages.retrieve import lattice, search, similarity
from acird_services.gateway.access import Anyone, Editor, OpenSystem
from acird_services.gateway.api.parameters import Id, Offset
from acird_services.gateway.web.responses import go_to, render

router = APIRouter()
_PER_PAGE = 10


@router.get("/")
def front_page(request: Request, system: OpenSystem, _: Anyone) -> Response:
    tops, children = lattice.outline(system)
    return render(request, "home", status_now=monitor.status(system), tops=tops, children=children)


@router.get("/search")
def search_page(
    request: Request,
    system: OpenSystem,
    _: Anyone,
    q: str = "",
    within: int | None = None,
    offset: Offset = 0,
) -> Response:
    if not q.strip():
        return go_to("/")
    with search.counting(system, q, offset):
        result = search.search_pages(system, q, limit=_PER_PAGE, offset=offset, within=within)
    narrowed = lattice.class_detail(system, within, 0) if within else None
    return render(
        request, "search", q=q, result=result, narrowed=narrowed, offset=offset, step=_PER_PAGE
    )


@router.get("/pages/{page_id}")
def page_page(request: Request, system: OpenSystem, caller: Anyone, page_id: Id) -> Response:
    page = pages.page_detail(system, page_id, for_public=caller.role is None)
    similar = []
    with suppress(BackendDownError):
        similar = similarity.similar_pages(system, page_id, 6)
    return render(request, "page", page=page, similar=similar)


@router.post("/pages/{page_id}/delete")
def delete_page(system: OpenSystem, _: Editor, page_id: Id) -> Response:
    pages.remove_pages(system, [page_id])
    return go_to("/")
