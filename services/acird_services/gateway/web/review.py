"""The review queue, advice, and proposed classes."""

from typing import Annotated

from fastapi import Form, Request, Response

from acird.stages.curate import advice, proposals, review
from acird.stages.curate.advice import Action
from acird.storage.catalog.reviews import Reason
from acird_services.gateway.access import Editor, OpenSystem
from acird_services.gateway.api.parameters import Id
from acird_services.gateway.web.actions import screen_router
from acird_services.gateway.web.filing import give_advice
from acird_services.gateway.web.forms import Text
from acird_services.gateway.web.links import go_to
from acird_services.gateway.web.picker import picked_class
from acird_services.gateway.web.responses import render

router = screen_router()
# As many as a person will check before accepting them together.
_LISTED = 25


@router.get("/review")
def review_page(
    request: Request,
    system: OpenSystem,
    _: Editor,
    reason: Reason = Reason.UNFILED,
    many: bool = False,
) -> Response:
    # Ticking only the right ones in a list would flatter the audit.
    many = many and reason is not Reason.AUDIT
    queue = review.review_queue(
        system.catalog, system.embedder, reason, _LISTED if many else 1, with_audits=not many
    )
    return render(request, "review", queue=queue, reason=reason, many=many)


@router.post("/pages/{page_id}/advice")
def advise(
    request: Request,
    system: OpenSystem,
    caller: Editor,
    page_id: Id,
    action: Annotated[Action, Form()],
    back: Text = "/",
) -> Response:
    path = picked_class(request)
    return give_advice(system, caller.name, [page_id], action, path, back)


@router.post("/pages/{page_id}/skip")
def skip(system: OpenSystem, _: Editor, page_id: Id, back: Text = "/") -> Response:
    advice.skip(system.catalog, page_id)
    return go_to(back)


@router.post("/advice/{advice_id}/undo")
def undo(system: OpenSystem, caller: Editor, advice_id: Id, back: Text = "/") -> Response:
    advice.undo(system, advice_id, caller.name)
    return go_to(back)


@router.post("/review")
def accept_many(
    system: OpenSystem,
    caller: Editor,
    chosen: Annotated[list[str] | None, Form()] = None,
    back: Text = "/",
) -> Response:
    """File the ticked pages. Each box names its class, so a newer model cannot change it."""
    by_class: dict[str, list[int]] = {}
    for box in chosen or []:
        page_id, _, path = box.partition(" ")
        page_ids = by_class.setdefault(path, [])
        if page_id.isdecimal():
            page_ids.append(int(page_id))
    for path, page_ids in by_class.items():
        advice.advise(system, page_ids, Action.MOVE, [path], caller.name)
    return go_to(back)


@router.get("/proposals")
def proposals_page(
    request: Request, system: OpenSystem, _: Editor, searched: bool = False
) -> Response:
    counts = review.review_queue(system.catalog, system.embedder, limit=0).counts
    return render(
        request,
        "proposals",
        proposals=proposals.list_proposals(system.catalog),
        searched=searched,
        counts=counts,
    )


@router.post("/proposals")
def find_proposals(
    system: OpenSystem, _: Editor, class_id: Annotated[int | None, Form(ge=1)] = None
) -> Response:
    proposals.propose(system.catalog, system.embedder, class_id)
    return go_to("/proposals", searched=True)


@router.post("/proposals/{proposal_id}/accept")
def accept_proposal(
    system: OpenSystem, caller: Editor, proposal_id: Id, path: Text = ""
) -> Response:
    proposals.accept_proposal(system, proposal_id, path.strip() or None, caller.name)
    return go_to("/proposals")


@router.post("/proposals/{proposal_id}/dismiss")
def dismiss_proposal(system: OpenSystem, _: Editor, proposal_id: Id) -> Response:
    proposals.dismiss_proposal(system.catalog, proposal_id)
    return go_to("/proposals")
