"""Quality, the target precision, and model versions."""

from typing import Annotated, ClassVar

from fastapi import Form, Query, Request, Response

from acird.errors import ConflictError
from acird.messages import Message
from acird.method.evaluation.outlook import outlook
from acird.runtime.system import System
from acird.stages.learn import versions
from acird.stages.learn.promise import promise
from acird.stages.operate import preferences
from acird.storage.catalog.tokens import Role
from acird_services.gateway.access import Admin, Editor, OpenSystem, Reader
from acird_services.gateway.parameters import Id, QueryId
from acird_services.gateway.web.actions import Done, screen_router
from acird_services.gateway.web.forms import Text
from acird_services.gateway.web.links import link
from acird_services.gateway.web.responses import render
from acird_services.gateway.web.undo_steps import Undo

router = screen_router()


class SetTarget(Undo):
    role: ClassVar[Role] = Role.ADMIN
    before: float
    after: float

    def take_back(self, system: System, who: str) -> str:
        if preferences.target_precision(system.catalog) != self.after:
            raise ConflictError("the target has been changed again since")
        preferences.set_target_precision(system.catalog, system.settings, self.before)
        return "/quality"


class ServedModel(Undo):
    role: ClassVar[Role] = Role.ADMIN
    before: int
    after: int

    def take_back(self, system: System, who: str) -> None:
        serving = versions.active_model(system.catalog)
        if not serving or serving.version != self.after:
            raise ConflictError("another model has come to serve since")
        versions.roll_back(system.catalog, system.broker, self.before)


@router.get("/quality")
def quality_screen(
    request: Request,
    system: OpenSystem,
    _: Reader,
    target: Annotated[float | None, Query(ge=50, le=99.9)] = None,
) -> Response:
    in_force = preferences.target_precision(system.catalog)
    model, report = versions.active_model(system.catalog), versions.held_out_report(system.catalog)
    tried = round(target / 100, 3) if target else in_force
    return render(
        request,
        "quality",
        model=model,
        report=report,
        outlook=report and outlook(report, tried),
        in_force=in_force,
        target=tried,
        promise=promise(system.catalog),
    )


@router.post("/quality")
def set_target(system: OpenSystem, _: Admin, target: Annotated[float, Form()]) -> Response:
    step = SetTarget(before=preferences.target_precision(system.catalog), after=target)
    preferences.set_target_precision(system.catalog, system.settings, target)
    summary = Message("The target is now {0:g}% precision.", round(target * 100, 1))
    return Done(summary, "/quality", [step])


@router.get("/models")
def models_screen(
    request: Request, system: OpenSystem, _: Reader, awaited: QueryId = None
) -> Response:
    models = versions.list_models(system.catalog)
    learning = versions.learning_state(system.catalog)
    return render(request, "models", models=models, learning=learning, awaited=awaited)


@router.post("/models")
def learn(system: OpenSystem, _: Editor, back: Text = "/models") -> Response:
    newest = max((each.version for each in versions.list_models(system.catalog)), default=0)
    versions.ask_to_learn(system.catalog, system.broker)
    # By this version the screen tells a new model from a run that found nothing to learn.
    screen = link(back.partition("?")[0], awaited=newest + 1)
    return Done(Message("ACIRD has been asked to learn now."), f"{screen}#models")


@router.post("/models/{version}")
def roll_back(system: OpenSystem, _: Admin, version: Id, back: Text = "/models") -> Response:
    serving = versions.active_model(system.catalog)
    versions.roll_back(system.catalog, system.broker, version)
    steps = [ServedModel(before=serving.version, after=version)] if serving else []
    summary = Message("Model {0} now serves, until people's filings next change.", version)
    return Done(summary, f"{back.partition('?')[0]}#models", steps)


@router.get("/models/{before}/compare/{after}")
def comparison_screen(
    request: Request, system: OpenSystem, _: Reader, before: Id, after: Id
) -> Response:
    return render(
        request, "comparison", both=versions.compare_models(system.catalog, before, after)
    )
