"""The answers that are given in Review, and the steps that undo them."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import Form, Request, Response

from acird.errors import InputError
from acird.messages import Counted, Message
from acird.method.knowledge.paths import shown_path, shown_paths
from acird.runtime.system import System
from acird.stages.curate import advice, pages, queue_places
from acird.stages.curate.advice import Action
from acird.storage.catalog.reviews import QueuePlace
from acird_services.gateway.access import Editor, OpenSystem
from acird_services.gateway.web import page_actions
from acird_services.gateway.web.actions import Done, screen_router
from acird_services.gateway.web.filing import GivenAdvice, advice_summary, give_advice
from acird_services.gateway.web.forms import ChosenPages, ChosenPaths, Text
from acird_services.gateway.web.links import link
from acird_services.gateway.web.picker import picked_class
from acird_services.gateway.web.undo_steps import Undo

router = screen_router()


class LeftQueue(Undo):
    """Where answered pages stood in the queue. It follows the step that undoes the answer."""

    places: list[QueuePlace]
    screen: str

    def take_back(self, system: System, who: str) -> str:
        queue_places.put_back(system.catalog, self.places)
        return self.screen


class Skipped(Undo):
    skipped_before: dict[int, float]
    screen: str

    def take_back(self, system: System, who: str) -> str:
        queue_places.unskip(system.catalog, self.skipped_before)
        return self.screen


@router.post("/review/answer")
def answer(
    request: Request,
    system: OpenSystem,
    caller: Editor,
    page_ids: ChosenPages,
    accept: Text = "",
    move: Text = "",
    reject: Text = "",
    back: Text = "/review",
) -> Response:
    """Give the ticked pages the answer of the button that was pressed, or else the picker's."""
    if accept:
        action, path = Action.ACCEPT, accept
    elif reject:
        action, path = Action.REJECT, reject
    else:
        action = Action.MOVE
        path = move or picked_class(request, "proposed") or picked_class(request)
    places = queue_places.places_of(system.catalog, page_ids)
    done = give_advice(system, caller.name, page_ids, action, path, back)
    if len(page_ids) > 1 and action is not Action.REJECT:
        done.summary = Counted(
            "Filed “{1}” and {0:,} page like it in {2}.",
            "Filed “{1}” and {0:,} pages like it in {2}.",
            len(page_ids) - 1,
            pages.page_name(system.catalog, page_ids[0]),
            shown_path(path),
        )
    done.undo = [*done.undo, LeftQueue(places=places, screen=_showing(page_ids, back))]
    return done


@router.post("/review/keep")
def keep(
    system: OpenSystem,
    caller: Editor,
    page_ids: ChosenPages,
    kept: Annotated[list[str] | None, Form()] = None,
    back: Text = "/review",
) -> Response:
    """Confirm a page in the classes that its card showed, wherever the model has put it since."""
    page_ids = page_ids[:1]
    places = queue_places.places_of(system.catalog, page_ids)
    [given] = advice.advise(system, page_ids, Action.ACCEPT, kept or [], caller.name)
    title = pages.page_name(system.catalog, given.page_id)
    summary = Message("Kept “{0}” in {1}.", title, shown_paths(given.classes))
    left = LeftQueue(places=places, screen=_showing(page_ids, back))
    return Done(summary, back, [GivenAdvice(ids=[given.id]), left])


@router.post("/review/skip")
def skip(system: OpenSystem, _: Editor, page_ids: ChosenPages, back: Text = "/review") -> Response:
    before = dict.fromkeys(page_ids, 0.0)
    before |= {p.page_id: p.skipped_at for p in queue_places.places_of(system.catalog, page_ids)}
    page_ids = advice.skip(system.catalog, page_ids)
    title = pages.page_name(system.catalog, page_ids[0])
    summary = Message("Skipped “{0}”.", title)
    if len(page_ids) > 1:
        summary = Counted(
            "Skipped “{1}” and {0:,} page like it.",
            "Skipped “{1}” and {0:,} pages like it.",
            len(page_ids) - 1,
            title,
        )
    return Done(summary, back, [Skipped(skipped_before=before, screen=_showing(page_ids, back))])


@router.post("/review/discard")
def discard(
    system: OpenSystem, _: Editor, page_ids: ChosenPages, back: Text = "/review"
) -> Response:
    return page_actions.delete_pages(system, page_ids, back, _showing(page_ids, back))


@router.post("/review")
def accept_many(
    system: OpenSystem, caller: Editor, boxes: ChosenPaths, back: Text = "/review"
) -> Response:
    """File the ticked pages. Each box names its class, so a newer model cannot change it."""
    paths = {page_id: [path] for page_id, path in boxes.items() if path}
    if not paths:
        raise InputError("the page has no class and no suggestion; name a class")
    places = queue_places.places_of(system.catalog, paths)
    given = advice.advise_each(system, paths, Action.MOVE, caller.name)
    undo = [GivenAdvice(ids=[each.id for each in given]), LeftQueue(places=places, screen=back)]
    return Done(advice_summary(system, given), back, undo)


def _showing(page_ids: Sequence[int], back: str) -> str:
    """The Review screen with the answered page's card in front."""
    return link(back, page=page_ids[0])
