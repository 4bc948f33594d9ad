"""Browse the lattice, and pin and ban a class's keywords."""

from typing import Annotated

from fastapi import Form, Request, Response

from acird.errors import ConflictError
from acird.messages import Message
from acird.runtime.system import System
from acird.stages.curate import keywords
from acird.stages.curate.keywords import KeywordAction
from acird.stages.retrieve import lattice
from acird.storage.catalog.tokens import Role
from acird_services.gateway.access import Anyone, Editor, OpenSystem
from acird_services.gateway.parameters import Id, Offset, QueryId
from acird_services.gateway.reader_languages import asked_languages
from acird_services.gateway.web.actions import Done, screen_router
from acird_services.gateway.web.forms import Text
from acird_services.gateway.web.links import go_to
from acird_services.gateway.web.responses import render
from acird_services.gateway.web.screens.network import draw
from acird_services.gateway.web.undo_steps import Undo

router = screen_router("/directory")
# About a screenful of each, or two.
_PAGES = 30
_CARDS = 60
_CLASSES = 100
_KEYWORDS = 24


class AdvisedKeyword(Undo):
    class_id: int
    term: str
    before: KeywordAction
    after: KeywordAction

    def take_back(self, system: System, who: str) -> None:
        catalog = system.catalog
        if keywords.advice_on(catalog, self.class_id, self.term) is not self.after:
            raise ConflictError("the keyword “{0}” has been changed again since", self.term)
        keywords.advise_keyword(
            catalog, system.settings, self.class_id, self.term, self.before, who
        )


@router.get("")
def directory_screen(
    request: Request,
    system: OpenSystem,
    _: Anyone,
    q: str = "",
    under: QueryId = None,
    offset: Offset = 0,
) -> Response:
    catalog = system.catalog
    if q.strip():
        total, found = lattice.find_classes(catalog, q, slice(offset, offset + _CLASSES))
        return render(
            request, "directory", q=q, found=found, total=total, offset=offset, step=_CLASSES
        )
    parent = lattice.named_class(catalog, under) if under else None
    window = slice(offset, offset + _CARDS)
    tops, children = lattice.outline(catalog, window, asked_languages(request), under)
    return render(
        request,
        "directory",
        q="",
        parent=parent,
        tops=tops,
        children=children,
        total=lattice.count_children(catalog, under),
        offset=offset,
        step=_CARDS,
    )


@router.get("/{class_id}")
def class_screen(
    request: Request,
    system: OpenSystem,
    caller: Anyone,
    class_id: Id,
    offset: Offset = 0,
    term: str = "",
    all_keywords: bool = False,
) -> Response:
    catalog, languages = system.catalog, asked_languages(request)
    if (successor := lattice.surviving_class(catalog, class_id)) != class_id:
        return go_to(f"/directory/{successor}")
    network = keywords.term_network(catalog, class_id)
    chosen = next((each for each in network.terms if each.term == term), None)
    own_keywords = keywords.class_keywords(catalog, class_id)
    with catalog.read() as db:
        translated_into = catalog.current(db).taxonomy[class_id].translated_into(languages)
    return render(
        request,
        "class",
        this=lattice.class_detail(
            catalog, class_id, _PAGES, offset, children=slice(_CLASSES), languages=languages
        ),
        translated_into=translated_into,
        keywords=own_keywords if all_keywords else own_keywords[:_KEYWORDS],
        keyword_count=len(own_keywords),
        banned=keywords.banned_keywords(catalog, class_id) if caller.may(Role.EDITOR) else [],
        in_network={each.term for each in network.terms},
        drawing=draw(network, chosen),
        chosen=chosen,
        offset=offset,
        step=_PAGES,
    )


@router.post("/{class_id}/keywords")
def advise_on_keyword(
    system: OpenSystem,
    caller: Editor,
    class_id: Id,
    action: Annotated[KeywordAction, Form()],
    term: Text = "",
    back: Text = "",
) -> Response:
    before = keywords.advise_keyword(
        system.catalog, system.settings, class_id, term, action, caller.name
    )
    summary = {
        KeywordAction.PIN: Message("Pinned the keyword “{0}”.", term),
        KeywordAction.BAN: Message("Banned the keyword “{0}”.", term),
        KeywordAction.RESET: Message("The keyword “{0}” is left to ACIRD again.", term),
    }[action]
    step = AdvisedKeyword(class_id=class_id, term=term, before=before, after=action)
    screen = back or f"/directory/{class_id}"
    return Done(summary, f"{screen}#keywords", [step] if before is not action else [])
