"""Act on the pages that are chosen in a list. Its form is in templates/selection.html."""

from typing import Annotated, Literal

from fastapi import Form, Request, Response
from pydantic import BaseModel

from acird import limits
from acird.errors import InputError
from acird.messages import Counted
from acird.method.search.finder import Counting
from acird.method.search.results import Sort
from acird.runtime.system import System
from acird.stages.curate.advice import Action
from acird.stages.retrieve import search
from acird_services.gateway.access import Editor, OpenSystem
from acird_services.gateway.web import page_actions
from acird_services.gateway.web.actions import screen_router
from acird_services.gateway.web.filing import give_advice
from acird_services.gateway.web.forms import ticked_boxes
from acird_services.gateway.web.picker import picked_class
from acird_services.gateway.web.questions import stale_question

router = screen_router()


class Selection(BaseModel):
    # Enter in a text box sends none, and then the box that is filled in says what is meant.
    verb: Literal["", "move", "add", "tag", "untag", "delete"] = ""
    tags: str = ""
    back: str = "/"
    # To choose all that match a search: how many the screen showed, and the search.
    matching: int = 0
    q: str = ""
    within: int | None = None
    sort: Sort = Sort.RELEVANCE


@router.post("/selection")
def act_on_selection(
    request: Request, system: OpenSystem, caller: Editor, form: Annotated[Selection, Form()]
) -> Response:
    ids = _matching_ids(system, form) if form.matching else list(ticked_boxes(request.state.form))
    if not ids:
        raise InputError("choose at least one page")
    is_tagging = form.tags.strip() and not request.state.form.get("path")
    match verb := form.verb or ("tag" if is_tagging else "move"):
        case "delete":
            return page_actions.delete_pages(system, ids, form.back)
        case "tag":
            return page_actions.tag_pages(system, ids, form.tags, form.back)
        case "untag":
            return page_actions.untag_pages(system, ids, form.tags, form.back)
    if not (path := picked_class(request)):
        raise InputError("name the class to file them in")
    return give_advice(system, caller.name, ids, Action(verb), path, form.back)


def _matching_ids(system: System, form: Selection) -> list[int]:
    """The pages that meet the query itself. Those that are only like them are never swept along."""
    found = search.search_pages(
        system,
        form.q,
        limit=limits.CHOSEN_PAGES,
        within=form.within,
        sort=form.sort,
        counted=Counting.TOTALS,
    )
    if found.by_words and found.by_words != form.matching:
        news = Counted("{0:,} page matches now.", "{0:,} pages match now.", found.by_words)
        raise stale_question([news], "matching", str(found.by_words))
    return [hit.id for hit in found.pages if not (hit.found_by_class or hit.found_by_meaning)]
