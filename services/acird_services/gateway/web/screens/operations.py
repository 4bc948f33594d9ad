"""Operations: queues, failures, the index and tag weights."""

from typing import Annotated, ClassVar

from fastapi import Form, Request, Response

from acird.errors import ConflictError
from acird.messages import Counted, Message
from acird.method.text.tags import TagKind
from acird.runtime.system import System
from acird.stages.learn import versions
from acird.stages.operate import index_status, job_control, monitor, preferences, readiness
from acird.stages.operate.preferences import TagWeight
from acird.storage.catalog.job_kinds import QueueName
from acird.storage.catalog.tokens import Role
from acird_services.gateway.access import Admin, OpenSystem
from acird_services.gateway.parameters import Offset, QueryId
from acird_services.gateway.web.actions import Done, screen_router
from acird_services.gateway.web.forms import Flag, FormId, Text
from acird_services.gateway.web.questions import confirm
from acird_services.gateway.web.responses import render
from acird_services.gateway.web.undo_steps import Undo

router = screen_router("/operations")
_JOBS_AT_ONCE = 20
_QUEUE_NAMES = {
    QueueName.FETCH: Message("Fetch"),
    QueueName.PARSE: Message("Parse"),
    QueueName.LEARN: Message("Learn"),
}


class PausedQueue(Undo):
    role: ClassVar[Role] = Role.ADMIN
    queue: QueueName
    paused: bool

    def take_back(self, system: System, who: str) -> None:
        job_control.set_paused(system.catalog, system.broker, self.queue, paused=not self.paused)


class SetTag(Undo):
    role: ClassVar[Role] = Role.ADMIN
    before: TagWeight
    after: TagWeight

    def take_back(self, system: System, who: str) -> None:
        if preferences.get_tag(system.catalog, self.after.tag) != self.after:
            raise ConflictError("the tag {0} has been changed again since", self.after.tag)
        preferences.set_tag(system.catalog, self.before.tag, self.before.kind, self.before.weight)


@router.get("")
def operations_screen(
    request: Request, system: OpenSystem, _: Admin, offset: Offset = 0, awaited: QueryId = None
) -> Response:
    now = monitor.queues(system.catalog)
    job_count = sum(queue.failed + queue.held for queue in now.queues.values())
    # The last ones may have been tried again since.
    offset = min(offset, max(0, job_count - 1) // _JOBS_AT_ONCE * _JOBS_AT_ONCE)
    return render(
        request,
        "operations",
        now=now,
        outages=readiness.outages(system),
        is_cluster=system.settings.is_cluster,
        queue_names=_QUEUE_NAMES,
        models=versions.list_models(system.catalog),
        learning=versions.learning_state(system.catalog),
        awaited=awaited,
        jobs=job_control.failed_jobs(
            system.catalog, limit=_JOBS_AT_ONCE, offset=offset, with_exceptions=True
        ),
        job_count=job_count,
        offset=offset,
        step=_JOBS_AT_ONCE,
    )


@router.post("/queues/{queue}")
def pause_queue(
    system: OpenSystem, _: Admin, queue: QueueName, paused: Flag, back: Text = "/operations"
) -> Response:
    is_changed = job_control.set_paused(system.catalog, system.broker, queue, paused=paused)
    summary = Message("Resumed the queue “{0}”.", _QUEUE_NAMES[queue])
    if paused:
        summary = Message("Paused the queue “{0}”.", _QUEUE_NAMES[queue])
    return Done(summary, back, [PausedQueue(queue=queue, paused=paused)] if is_changed else [])


@router.post("/failures/{queue}")
def settle_failures(
    request: Request,
    system: OpenSystem,
    _: Admin,
    queue: QueueName,
    cause: Text = "",
    job: FormId = None,
    discard: Flag = False,
    back: Text = "/operations",
) -> Response:
    """Retry or discard one `job`, or all that failed for a `cause`."""
    catalog, ids = system.catalog, [job] if job else None
    if not discard:
        count = job_control.retry_jobs(catalog, system.broker, ids, queue, cause)
        return Done(Counted("Trying {0:,} job again.", "Trying {0:,} jobs again.", count), back)
    if count := job_control.count_failed_jobs(catalog, ids, queue, cause):
        heading = Counted("Discard {0:,} failed job?", "Discard {0:,} failed jobs?", count)
        warning = Message(
            "This cannot be undone. Their pages and filings stay, but are not tried again."
        )
        confirm(request, heading, warning, Message("Discard"))
        count = job_control.discard_jobs(catalog, ids, queue, cause)
    return Done(Counted("Discarded {0:,} job.", "Discarded {0:,} jobs.", count), back)


@router.get("/index")
def index_screen(request: Request, system: OpenSystem, _: Admin) -> Response:
    return render(
        request,
        "search_index",
        now=index_status.index_status(system),
        tags=preferences.list_tags(system.catalog),
        kinds=list(TagKind),
    )


@router.post("/index")
def rebuild_index(request: Request, system: OpenSystem, _: Admin) -> Response:
    warning = Message("Nothing is crawled or lost, but searches miss some pages until it is done.")
    confirm(request, Message("Build the search index again?"), warning, Message("Rebuild"))
    index_status.ask_to_rebuild(system)
    return Done(Message("The search index is being built again."), "/operations/index")


@router.post("/tags")
def set_tag(
    system: OpenSystem,
    _: Admin,
    tag: Text,
    kind: Annotated[TagKind, Form()],
    weight: Annotated[float, Form()] = 1,
    to_default: Flag = False,
) -> Response:
    before = preferences.get_tag(system.catalog, tag)
    if to_default:
        preferences.set_tag(system.catalog, tag, None, None)
    else:
        preferences.set_tag(system.catalog, tag, kind, weight)
    step = SetTag(before=before, after=preferences.get_tag(system.catalog, tag))
    summary = Message("Saved the tag {0}. The stored pages are analysed again.", before.tag)
    return Done(summary, "/operations/index#tags", [step])
