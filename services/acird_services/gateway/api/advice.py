"""The review queue, and advice."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field

from acird.actions import advising, reviewing
from acird.actions.advising import Action, Advice
from acird.actions.reviewing import ReviewQueue
from acird.catalog.reviews import Reason
from acird.records import Paths
from acird_services.gateway.access import Directory, Editor
from acird_services.gateway.api.parameters import Id, Limit, Offset

router = APIRouter(tags=["advice"])


class NewAdvice(BaseModel, extra="forbid"):
    """Without `classes`, accept and reject mean the page's classes or its best suggestion."""

    action: Action
    classes: Paths = []


class BulkAdvice(NewAdvice):
    pages: list[Annotated[int, Field(ge=1, le=2**53)]] = Field(min_length=1, max_length=1_000)


@router.get("/review")
def review_queue(
    system: Directory,
    _: Editor,
    reason: Reason = Reason.UNFILED,
    limit: Limit = 20,
    offset: Offset = 0,
) -> ReviewQueue:
    return reviewing.review_queue(system, reason, limit, offset)


@router.post("/pages/{page_id}/advice")
def advise_on_page(system: Directory, caller: Editor, page_id: Id, advice: NewAdvice) -> Advice:
    return advising.advise(system, [page_id], advice.action, advice.classes, caller.name)[0]


@router.post("/review")
def advise_on_pages(system: Directory, caller: Editor, advice: BulkAdvice) -> list[Advice]:
    return advising.advise(system, advice.pages, advice.action, advice.classes, caller.name)


@router.delete("/advice/{advice_id}")
def undo_advice(system: Directory, caller: Editor, advice_id: Id) -> Advice:
    return advising.undo(system, advice_id, caller.name)
