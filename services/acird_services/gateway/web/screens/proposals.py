"""Proposed classes: their list, and the screen on which one is accepted."""

from fastapi import Request, Response

from acird.messages import Counted, Message
from acird.method.knowledge.paths import shown_path
from acird.runtime.system import System
from acird.stages.curate import proposals, queue_places, review_hands
from acird.storage.catalog.proposals import StoredProposal
from acird_services.gateway.access import Editor, OpenSystem
from acird_services.gateway.parameters import Id
from acird_services.gateway.web.actions import Done, screen_router
from acird_services.gateway.web.filing import GivenAdvice
from acird_services.gateway.web.forms import ChosenPages, FormId, Text
from acird_services.gateway.web.picker import create_for_action, picked_class
from acird_services.gateway.web.responses import render
from acird_services.gateway.web.screens.review_answers import LeftQueue
from acird_services.gateway.web.undo_steps import Undo

router = screen_router("/proposals")


class ClosedProposal(Undo):
    proposal: StoredProposal

    def take_back(self, system: System, who: str) -> None:
        proposals.reopen(system.catalog, self.proposal)


@router.get("")
def proposals_screen(request: Request, system: OpenSystem, _: Editor) -> Response:
    found = proposals.list_proposals(system.catalog)
    counts = review_hands.counts_apart(system.catalog)
    return render(request, "proposals", proposals=found, counts=counts)


@router.get("/{proposal_id}")
def proposal_screen(request: Request, system: OpenSystem, _: Editor, proposal_id: Id) -> Response:
    proposal = proposals.proposal_with_pages(system.catalog, proposal_id)
    return render(request, "proposal", proposal=proposal)


@router.post("")
def find_proposals(system: OpenSystem, _: Editor, class_id: FormId = None) -> Response:
    found = proposals.propose(system.catalog, system.embedder, class_id)
    summary = Counted("{0:,} class is proposed.", "{0:,} classes are proposed.", len(found))
    return Done(summary if found else Message("No new subject stands out."), "/proposals")


@router.post("/{proposal_id}/accept")
def accept_proposal(
    request: Request,
    system: OpenSystem,
    caller: Editor,
    proposal_id: Id,
    page_ids: ChosenPages,
    path: Text = "",
    proposed: Text = "",
) -> Response:
    if path and path == proposed:
        # To keep the proposed name is to ask for that class, so the picker need not ask.
        create_for_action(request, path)
    else:
        path = picked_class(request)
    places = queue_places.places_of(system.catalog, page_ids)
    accepted, given, stored = proposals.accept_pages(
        system, proposal_id, page_ids, path, caller.name
    )
    place = shown_path(accepted.path)
    summary = Counted("Filed {0:,} page in {1}.", "Filed {0:,} pages in {1}.", len(given), place)
    if left_out := len(page_ids) - len(given):
        summary = Counted(
            "{1} {0:,} other was filed or deleted meanwhile, and stays so.",
            "{1} {0:,} others were filed or deleted meanwhile, and stay so.",
            left_out,
            summary,
        )
    places = [each for each in places if each.page_id in given]
    undo = [
        GivenAdvice(ids=list(given.values())),
        LeftQueue(places=places, screen="/proposals"),
        ClosedProposal(proposal=stored),
    ]
    return Done(summary, "/proposals", undo)


@router.post("/{proposal_id}/dismiss")
def dismiss_proposal(system: OpenSystem, _: Editor, proposal_id: Id) -> Response:
    stored = proposals.dismiss_proposal(system.catalog, proposal_id)
    summary = Message("Dismissed the proposed class “{0}”.", stored.name)
    return Done(summary, "/proposals", [ClosedProposal(proposal=stored)])
