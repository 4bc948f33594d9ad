"""The review queue, and advice."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from acird.formats.records import Paths
from acird.stages.curate import review
from acird.stages.curate.advice import Action, Advice, advise, undo
from acird.stages.curate.review import ReviewQueue
from acird.storage.catalog.reviews import Reason
from acird_services.gateway.access import Editor, OpenSystem
from acird_services.gateway.parameters import BodyId, Id, Limit, Offset
from acird_services.gateway.reader_languages import InLanguage

router = APIRouter(tags=["advice"])


class NewAdvice(BaseModel, extra="forbid"):
    """Advice on a page. Without `classes`, accept and reject mean its classes or best suggestion."""

    action: Action
    classes: Paths = []


class BulkAdvice(NewAdvice):
    pages: list[BodyId] = Field(min_length=1, max_length=1_000)


@router.get("/review")
def review_queue(
    system: OpenSystem,
    _: Editor,
    in_language: InLanguage,
    reason: Reason = Reason.UNFILED,
    limit: Limit = 20,
    offset: Offset = 0,
) -> ReviewQueue:
    return in_language(review.review_queue(system.catalog, system.embedder, reason, limit, offset))


@router.post("/pages/{page_id}/advice")
def advise_on_page(
    system: OpenSystem, caller: Editor, in_language: InLanguage, page_id: Id, advice: NewAdvice
) -> Advice:
    return in_language(advise(system, [page_id], advice.action, advice.classes, caller.name)[0])


@router.post("/review")
def advise_on_pages(
    system: OpenSystem, caller: Editor, in_language: InLanguage, advice: BulkAdvice
) -> list[Advice]:
    return in_language(advise(system, advice.pages, advice.action, advice.classes, caller.name))


@router.delete("/advice/{advice_id}")
def undo_advice(
    system: OpenSystem, caller: Editor, in_language: InLanguage, advice_id: Id
) -> Advice:
    return in_language(undo(system, advice_id, caller.name))
