"""File pages from any screen, say what was done, and keep the way back."""

from collections.abc import Sequence

from acird.messages import Counted, Message
from acird.method.knowledge.paths import shown_paths
from acird.runtime.system import System
from acird.stages.curate import advice, pages
from acird.stages.curate.advice import Action, Advice
from acird_services.gateway.web.actions import Done
from acird_services.gateway.web.undo_steps import Undo


class GivenAdvice(Undo):
    ids: list[int]

    def take_back(self, system: System, who: str) -> None:
        advice.undo_all(system, self.ids, who)


def give_advice(
    system: System, who: str, page_ids: Sequence[int], action: Action, path: str, back: str
) -> Done:
    given = advice.advise(system, page_ids, action, [path] if path else [], who)
    return Done(advice_summary(system, given), back, [GivenAdvice(ids=[each.id for each in given])])


def advice_summary(system: System, given: Sequence[Advice]) -> Message:
    paths = dict.fromkeys(path for each in given for path in each.classes)
    places = shown_paths(paths)
    is_rejection = given[0].action is Action.REJECT
    if len(given) == 1:
        title = pages.page_name(system.catalog, given[0].page_id)
        if is_rejection:
            return Message("Rejected {1} for “{0}”.", title, places)
        return Message("Filed “{0}” in {1}.", title, places)
    if is_rejection:
        return Counted(
            "Rejected {1} for {0:,} page.", "Rejected {1} for {0:,} pages.", len(given), places
        )
    if len(paths) > 1:
        return Message("Filed {0:,} pages in {1:,} classes.", len(given), len(paths))
    return Counted("Filed {0:,} page in {1}.", "Filed {0:,} pages in {1}.", len(given), places)
