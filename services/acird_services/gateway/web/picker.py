"""The class picker's server side: what it offers, and the class that a form has picked."""

from fastapi import APIRouter, Request

from acird.errors import InputError, NotFoundError
from acird.messages import Message
from acird.method.knowledge.paths import shown_path
from acird.results import Result
from acird.runtime.system import System
from acird.stages.curate import class_choice
from acird.stages.curate.class_choice import Offers
from acird_services.gateway.access import Editor, OpenSystem
from acird_services.gateway.reader_languages import asked_languages
from acird_services.gateway.web.questions import Answer, Question
from acird_services.gateway.web.responses import told
from acird_services.gateway.web.undo_steps import Undo

router = APIRouter()


class Option(Result):
    label: str
    path: str
    is_new: bool = False
    # Enter takes it without being moved to it.
    is_meant: bool = False


class NewClasses(Undo):
    """The classes that a picker created for an action."""

    ids: list[int]

    def take_back(self, system: System, who: str) -> None:
        class_choice.remove_unused(system, self.ids)


@router.get("/picker")
def picker_options(
    request: Request, system: OpenSystem, _: Editor, q: str, creates: bool = False
) -> list[Option]:
    try:
        offers = class_choice.offer_classes(system.catalog, q, asked_languages(request))
    except InputError:
        return []
    return options_of(request, offers, creates)


def picked_class(
    request: Request, field: str = "path", *, creates: bool = True, dry_run: bool = False
) -> str:
    """The path that a picker holds, or "" if it is empty. It asks rather than guesses.

    A new class is created at once, unless this is a `dry_run`.
    """
    system: System = request.app.state.system
    if creates and (new := str(request.state.form.get(f"new_{field}", "")).strip()):
        if not dry_run:
            create_for_action(request, new)
        return new
    if not (typed := str(request.state.form.get(field, "")).strip()):
        return ""
    meant = class_choice.path_or_offers(system.catalog, typed, asked_languages(request))
    if isinstance(meant, str):
        return meant
    answers = [
        Answer(each.label, f"new_{field}" if each.is_new else field, each.path)
        for each in options_of(request, meant, creates)
    ]
    if not answers:
        raise NotFoundError("there is no class {0}", typed)
    heading = Message("Which class is “{0}”?", typed)
    raise Question(heading, [], answers, replaces=[field, f"new_{field}"])


def create_for_action(request: Request, path: str) -> None:
    """Create a class if it is missing. It goes again if the action fails or is undone."""
    created = class_choice.ensure_class(request.app.state.system, path)
    # The deepest must go first.
    request.state.new_classes = created + request.state.new_classes


def options_of(request: Request, offers: Offers, creates: bool) -> list[Option]:
    options = [
        Option(label=shown_path(path), path=path, is_meant=offers.is_certain and place == 0)
        for place, path in enumerate(offers.paths)
    ]
    if creates and offers.new:
        label = told(request, Message("Create the class {0}", shown_path(offers.new)))
        options.append(Option(label=label, path=offers.new, is_new=True))
    return options
