"""Search and classify."""

from typing import Annotated

from fastapi import APIRouter, Query
from starlette.concurrency import run_in_threadpool

from acird.formats.records import Page
from acird.method.filing.suggestions import MOST_SUGGESTIONS, SUGGESTIONS
from acird.method.knowledge.keywords import Method
from acird.method.search.results import Mode, SearchResult, Sort
from acird.results import PageLink
from acird.stages.retrieve import classification, completion, similarity
from acird.stages.retrieve.classification import Classification
from acird.stages.retrieve.lattice import surviving_class
from acird.stages.retrieve.search import SIBLINGS, counting, search_pages
from acird_services.gateway.access import Anyone, OpenSystem, Reader
from acird_services.gateway.api.parameters import Id, Limit, Offset, Siblings
from acird_services.gateway.reader_languages import InLanguage

router = APIRouter(tags=["search"])
_SMALL_QUERY, _SMALL_DEPTH = 100, 100


@router.get("/search")
async def search(
    system: OpenSystem,
    _: Anyone,
    in_language: InLanguage,
    q: Annotated[str, Query(description="With no words, the newest pages are listed")] = "",
    limit: Limit = 10,
    offset: Offset = 0,
    mode: Mode = Mode.BLENDED,
    sort: Sort = Sort.RELEVANCE,
    within: Annotated[int | None, Query(description="A class id")] = None,
    siblings: Siblings = SIBLINGS,
) -> SearchResult:
    def run() -> SearchResult:
        narrowed = within and surviving_class(system.catalog, within)
        with counting(system.search_counts, q, offset):
            result = search_pages(
                system,
                q,
                limit=limit,
                offset=offset,
                mode=mode,
                within=narrowed,
                sort=sort,
                siblings=siblings,
            )
        return in_language(result)

    # A small search of an embedded directory waits for nothing, and a thread would only slow it.
    is_small = len(q) <= _SMALL_QUERY and limit + offset <= _SMALL_DEPTH and siblings <= SIBLINGS
    if is_small and not (system.settings.is_cluster or system.settings.embedding_model):
        return run()
    return await run_in_threadpool(run)


@router.get("/complete")
def complete(
    system: OpenSystem, _: Anyone, q: str, limit: Annotated[int, Query(ge=0, le=100)] = 8
) -> list[str]:
    return completion.complete(system.catalog, q, limit)


@router.get("/pages/{page_id}/similar")
def similar_pages(system: OpenSystem, _: Anyone, page_id: Id, limit: Limit = 10) -> list[PageLink]:
    return similarity.similar_pages(system.catalog, system.index, page_id, limit)


@router.post("/classify")
def classify(
    system: OpenSystem,
    _: Reader,
    in_language: InLanguage,
    page: Page,
    method: Method = Method.DEFAULT,
    limit: Annotated[int, Query(ge=1, le=MOST_SUGGESTIONS)] = SUGGESTIONS,
) -> Classification:
    """Suggest classes for one page. Nothing is stored or fetched."""
    return in_language(
        next(classification.classify(system.catalog, system.embedder, [page], method, limit))
    )
