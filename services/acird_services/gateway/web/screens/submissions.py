"""Past submissions, and each one's progress and pages."""

from fastapi import Request, Response

from acird.messages import Message
from acird.stages.ingest import import_summaries, submission_lists, submissions
from acird.stages.learn import versions
from acird.stages.operate import monitor
from acird_services.gateway.access import Editor, OpenSystem
from acird_services.gateway.parameters import Offset
from acird_services.gateway.web.actions import Done, screen_router
from acird_services.gateway.web.questions import confirm
from acird_services.gateway.web.responses import render

router = screen_router("/submissions")
_LISTED_AT_ONCE = 50


@router.get("")
def submissions_screen(
    request: Request, system: OpenSystem, _: Editor, offset: Offset = 0
) -> Response:
    total, listed = submission_lists.past_submissions(system.catalog, _LISTED_AT_ONCE, offset)
    return render(
        request, "submissions", submissions=listed, total=total, offset=offset, step=_LISTED_AT_ONCE
    )


@router.get("/{submission_id}")
def submission_screen(
    request: Request,
    system: OpenSystem,
    _: Editor,
    submission_id: str,
    troubled: bool = False,
    offset: Offset = 0,
) -> Response:
    catalog = system.catalog
    return render(
        request,
        "submission",
        submission=submissions.follow_submission(catalog, submission_id, listed=0),
        pages=submission_lists.submitted_pages(
            catalog, submission_id, _LISTED_AT_ONCE, offset, only_troubled=troubled
        ),
        report=import_summaries.kept_report(catalog, submission_id),
        now=monitor.status(catalog),
        mixed_classes=versions.mixed_classes(catalog),
        troubled=troubled,
        offset=offset,
        step=_LISTED_AT_ONCE,
    )


@router.post("/{submission_id}/cancel")
def cancel(request: Request, system: OpenSystem, _: Editor, submission_id: str) -> Response:
    warning = Message("Pages that were fetched stay. The other addresses must be added again.")
    confirm(request, Message("Stop this crawl?"), warning, Message("Stop crawling"))
    submission = submissions.cancel_submission(system.catalog, submission_id)
    return Done(Message("The crawl has been stopped."), f"/submissions/{submission.id}")


@router.post("/{submission_id}/retry")
def retry(system: OpenSystem, _: Editor, submission_id: str) -> Response:
    submission = submissions.retry_submission(system.catalog, system.broker, submission_id)
    return Done(Message("Trying the failed pages again."), f"/submissions/{submission.id}")
