"""The terms that go with a word, and the Chinese term base."""

from fastapi import Request, Response

from acird.errors import ConflictError, InputError
from acird.messages import Counted
from acird.runtime.system import System
from acird.stages.curate import keywords
from acird.stages.operate import preferences
from acird.storage.catalog.terms import Term
from acird.storage.catalog.tokens import Role
from acird_services.gateway.access import Anyone, Editor, OpenSystem
from acird_services.gateway.parameters import Offset
from acird_services.gateway.web.actions import Done, screen_router
from acird_services.gateway.web.forms import Flag, Text
from acird_services.gateway.web.responses import render
from acird_services.gateway.web.undo_steps import Undo

router = screen_router("/terms")
_TERMS_AT_ONCE = 50


class ChangedTerms(Undo):
    before: dict[str, Term | None]
    after: dict[str, Term | None]

    def take_back(self, system: System, who: str) -> None:
        if preferences.find_terms(system.catalog, self.after) != self.after:
            raise ConflictError("the term base has been changed again since")
        preferences.restore_terms(system.catalog, self.before)


@router.get("")
def terms_screen(
    request: Request, system: OpenSystem, caller: Anyone, word: str = "", offset: Offset = 0
) -> Response:
    word = word.strip()
    terms = preferences.list_terms(system.catalog) if caller.may(Role.EDITOR) else []
    return render(
        request,
        "terms",
        word=word,
        senses=keywords.related_terms(system.catalog, system.index, word) if word else [],
        terms=terms[offset : offset + _TERMS_AT_ONCE],
        total=len(terms),
        offset=offset,
        step=_TERMS_AT_ONCE,
    )


@router.post("")
def change_terms(
    system: OpenSystem, _: Editor, term: Text = "", ban: Flag = False, back: Text = "/terms"
) -> Response:
    """`term` may hold several, parted by spaces."""
    if not (terms := list(dict.fromkeys(term.split()))):
        raise InputError("type a term first")
    before = preferences.find_terms(system.catalog, terms)
    preferences.change_terms(system.catalog, [] if ban else terms, terms if ban else [])
    step = ChangedTerms(before=before, after=preferences.find_terms(system.catalog, terms))
    summary = Counted("Added {0:,} term: {1}", "Added {0:,} terms: {1}", len(terms), term[:100])
    if ban:
        summary = Counted(
            "Banned {0:,} term: {1}", "Banned {0:,} terms: {1}", len(terms), term[:100]
        )
    return Done(summary, back, [step])
