"""Quality, and operations."""

from typing import Annotated

from fastapi import Form, Query, Request, Response

from acird.method.text.tags import TagKind
from acird.stages.learn import versions
from acird.stages.learn.promise import promise
from acird.stages.operate import job_control, monitor, preferences
from acird.storage.catalog.job_kinds import QueueName
from acird_services.gateway.access import Admin, OpenSystem, Reader
from acird_services.gateway.api.parameters import Id
from acird_services.gateway.web.actions import screen_router
from acird_services.gateway.web.forms import Flag, Text
from acird_services.gateway.web.links import go_to
from acird_services.gateway.web.responses import render

router = screen_router()


@router.get("/quality")
def quality_page(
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
        in_force=in_force,
        target=tried,
        promise=promise(system.catalog),
    )


@router.post("/quality")
def set_target(system: OpenSystem, _: Admin, target: Annotated[float, Form()]) -> Response:
    preferences.set_target_precision(system.catalog, system.settings, target)
    return go_to("/quality")


@router.get("/operations")
def operations_page(request: Request, system: OpenSystem, _: Admin) -> Response:
    return render(
        request,
        "operations",
        now=monitor.queues(system.catalog),
        models=versions.list_models(system.catalog),
        tags=preferences.list_tags(system.catalog),
        jobs=job_control.failed_jobs(system.catalog, limit=20),
        kinds=list(TagKind),
    )


@router.post("/operations/queues/{queue}")
def pause_queue(system: OpenSystem, _: Admin, queue: QueueName, paused: Flag) -> Response:
    job_control.set_paused(system.catalog, system.broker, queue, paused=paused)
    return go_to("/operations")


@router.post("/operations/failures/{queue}")
def settle_failures(
    system: OpenSystem,
    _: Admin,
    queue: QueueName,
    cause: Text,
    discard: Flag = False,
) -> Response:
    if discard:
        job_control.discard_jobs(system.catalog, None, queue, cause)
    else:
        job_control.retry_jobs(system.catalog, system.broker, None, queue, cause)
    return go_to("/operations")


@router.post("/operations/learn")
def learn(system: OpenSystem, _: Admin) -> Response:
    versions.ask_to_learn(system.catalog, system.broker)
    return go_to("/operations")


@router.post("/operations/models/{version}")
def roll_back(system: OpenSystem, _: Admin, version: Id) -> Response:
    versions.roll_back(system.catalog, system.broker, version)
    return go_to("/operations")


@router.post("/operations/tags")
def set_tag(
    system: OpenSystem,
    _: Admin,
    tag: Text,
    kind: Annotated[TagKind, Form()],
    weight: Annotated[float, Form()] = 1,
) -> Response:
    preferences.set_tag(system.catalog, tag, kind, weight)
    return go_to("/operations#tags")
