"""Complete, find similar pages, and classify."""

from typing import Annotated

from fastapi import APIRouter, Query

from acird.formats.records import Page
from acird.method.filing.suggestions import MOST_SUGGESTIONS, SUGGESTIONS
from acird.method.knowledge.keywords import Method
from acird.results import PageLink
from acird.stages.retrieve import classification, completion, similarity
from acird.stages.retrieve.classification import Classification
from acird_services.gateway.access import Anyone, OpenSystem, Reader
from acird_services.gateway.parameters import Id, Limit
from acird_services.gateway.reader_languages import InLanguage

router = APIRouter(tags=["search"])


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
