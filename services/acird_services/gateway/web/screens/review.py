"""The Review screen, and the further cards that its script keeps ready."""

from typing import Annotated, Any

from fastapi import Query, Request, Response
from starlette.background import BackgroundTask

from acird.runtime.system import System
from acird.stages.curate import review_hands
from acird.stages.curate.review_cards import cards_for
from acird.stages.curate.review_hands import Wish
from acird.stages.learn import versions
from acird.storage.catalog.reviews import Reason
from acird_services.gateway.access import Caller, Editor, OpenSystem
from acird_services.gateway.parameters import QueryId
from acird_services.gateway.web.actions import screen_router
from acird_services.gateway.web.links import link
from acird_services.gateway.web.responses import render

router = screen_router()
# As many as a person will check before accepting them together.
_LISTED = 25
# The screen comes with a few cards, so that it is quick. Its script then asks for more at a time.
_FIRST_CARDS = 4
_FURTHER_CARDS = 8


@router.get("/review")
def review_screen(
    request: Request,
    system: OpenSystem,
    caller: Editor,
    reason: Reason | None = None,
    many: bool = False,
    page: QueryId = None,
) -> Response:
    if reason is None:
        counts = review_hands.counts_apart(system.catalog)
        has_only_strangers = counts[Reason.NO_CLASS] and not counts[Reason.UNFILED]
        reason = Reason.NO_CLASS if has_only_strangers else Reason.UNFILED
    wish = _wish(caller, reason, many, _FIRST_CARDS)._replace(first=page)
    mixed_classes = versions.mixed_classes(system.catalog)
    return _show_hand(request, system, "review", wish, mixed_classes=mixed_classes)


@router.get("/review/cards")
def further_cards(
    request: Request,
    system: OpenSystem,
    caller: Editor,
    reason: Reason = Reason.UNFILED,
    many: bool = False,
    held: Annotated[str, Query(pattern=r"^([0-9]{1,18}( |$))*$", max_length=20_000)] = "",
    ahead: Annotated[int, Query(ge=0, le=1_000)] = 0,
    more: bool = True,
) -> Response:
    """Say what has become of the `held` pages, count what waits, and give `more` cards."""
    wish = _wish(caller, reason, many, _FURTHER_CARDS)
    held_ids = set(map(int, held.split()))
    wish = wish._replace(held=held_ids, ahead=ahead, turns=wish.turns if more else 0)
    return _show_hand(request, system, "review_cards", wish)


def _wish(caller: Caller, reason: Reason, many: bool, cards: int) -> Wish:
    # Ticking only the right ones in a list would flatter the audit.
    as_list = many and reason not in (Reason.AUDIT, Reason.SPLIT)
    # People who share a token still have a session each.
    editor = caller.csrf_token[:16] or caller.identity
    return Wish(editor, reason, _LISTED if as_list else cards, as_list=as_list)


def _show_hand(
    request: Request, system: System, template: str, wish: Wish, **shown: Any
) -> Response:
    hand = review_hands.next_hand(system.catalog, wish)
    response = render(
        request,
        template,
        cards=cards_for(system.catalog, system.embedder, hand.turns),
        counts=hand.counts,
        lost=sorted(hand.lost),
        reason=wish.reason,
        many=wish.as_list,
        this_screen=link("/review", reason=wish.reason.value, many=wish.as_list and "true"),
        **shown,
    )
    # Only afterwards, so that the screen never waits for its turn to write.
    response.background = BackgroundTask(review_hands.claim, system.catalog, wish, hand)
    return response
