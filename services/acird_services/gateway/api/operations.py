"""Status, queues and failed jobs."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from acird.stages.operate import job_control, monitor
from acird.stages.operate.job_control import FailedJob
from acird.stages.operate.monitor import Queues, Status
from acird.storage.catalog.job_kinds import QueueName
from acird.storage.catalog.tokens import Role
from acird_services.gateway.access import Admin, OpenSystem, Reader
from acird_services.gateway.parameters import Limit, Offset

router = APIRouter(tags=["operations"])


class JobChoice(BaseModel, extra="forbid"):
    """The failed and held jobs that fit all that is given."""

    ids: list[int] | None = Field(None, max_length=10_000)
    queue: QueueName | None = None
    cause: str | None = Field(None, pattern=r"^[a-z0-9-]*$")


class JobCount(BaseModel):
    jobs: int


@router.get("/status")
def get_status(system: OpenSystem, _: Reader) -> Status:
    return monitor.status(system.catalog)


@router.get("/queues")
def get_queues(system: OpenSystem, _: Reader) -> Queues:
    return monitor.queues(system.catalog)


@router.post("/queues/{queue}/pause")
def pause_queue(system: OpenSystem, _: Admin, queue: QueueName) -> Queues:
    job_control.set_paused(system.catalog, system.broker, queue, paused=True)
    return monitor.queues(system.catalog)


@router.post("/queues/{queue}/resume")
def resume_queue(system: OpenSystem, _: Admin, queue: QueueName) -> Queues:
    job_control.set_paused(system.catalog, system.broker, queue, paused=False)
    return monitor.queues(system.catalog)


@router.get("/jobs")
def list_failed_jobs(
    system: OpenSystem,
    caller: Reader,
    queue: QueueName | None = None,
    cause: str | None = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> list[FailedJob]:
    return job_control.failed_jobs(
        system.catalog, queue, cause, limit, offset, with_exceptions=caller.may(Role.ADMIN)
    )


@router.post("/jobs/retry")
def retry_jobs(system: OpenSystem, _: Admin, which: JobChoice) -> JobCount:
    return JobCount(
        jobs=job_control.retry_jobs(
            system.catalog, system.broker, which.ids, which.queue, which.cause
        )
    )


@router.post("/jobs/discard")
def discard_jobs(system: OpenSystem, _: Admin, which: JobChoice) -> JobCount:
    return JobCount(
        jobs=job_control.discard_jobs(system.catalog, which.ids, which.queue, which.cause)
    )
