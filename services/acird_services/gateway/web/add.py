"""Add addresses and files, follow their progress, and file from a bookmarklet."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import Form, Request, Response, UploadFile

from acird.errors import ConflictError
from acird.formats.records import Page, Record
from acird.stages.ingest import intake, submissions
from acird.stages.ingest.imports import ImportOptions, ImportReport
from acird.stages.operate import monitor
from acird.stages.retrieve import classification
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.submissions import Scope
from acird_services.gateway.access import Editor, OpenSystem
from acird_services.gateway.addresses import public_url
from acird_services.gateway.transfers import import_upload
from acird_services.gateway.web.actions import screen_router
from acird_services.gateway.web.forms import Flag, Text
from acird_services.gateway.web.links import go_to
from acird_services.gateway.web.responses import render

router = screen_router()
# What fits the bookmarklet's small window.
_QUICK_SUGGESTIONS = 3
_BOOKMARKLET = Path(__file__).with_name("bookmarklet.js")


@router.get("/add")
def add_page(request: Request, _: Editor) -> Response:
    return _add_page(request)


@router.post("/add/urls")
def add_urls(
    request: Request,
    system: OpenSystem,
    caller: Editor,
    urls: Text = "",
    path: Text = "",
    depth: Annotated[int, Form(ge=0, le=1_000)] = 0,
    preview: Flag = False,
) -> Response:
    previews = intake.preview_urls(system.catalog, urls.split())
    if preview or any(each.problem for each in previews):
        return _add_page(request, previews=previews, urls=urls, path=path, depth=depth)
    classes = [path] if path.strip() else []
    submission_id = intake.submit_urls(
        system, urls.split(), classes, Scope(depth=depth), caller.name
    )
    return go_to(f"/submissions/{submission_id}")


@router.post("/add/file")
def add_file(
    request: Request,
    system: OpenSystem,
    caller: Editor,
    file: UploadFile,
    fetch: Flag = False,
    preview: Flag = False,
) -> Response:
    report = import_upload(system, file, ImportOptions(caller.name, fetch=fetch, dry_run=preview))
    if preview:
        return _add_page(request, report=report)
    return _submission_page(request, system.catalog, report.submission, report)


@router.get("/submissions/{submission_id}")
def submission_page(
    request: Request, system: OpenSystem, _: Editor, submission_id: str
) -> Response:
    return _submission_page(request, system.catalog, submission_id)


def _submission_page(
    request: Request,
    catalog: Catalog,
    submission_id: str | None,
    report: ImportReport | None = None,
) -> Response:
    submission = submissions.follow_submission(catalog, submission_id) if submission_id else None
    now = monitor.status(catalog)
    return render(request, "submission", submission=submission, report=report, now=now)


@router.post("/submissions/{submission_id}/cancel")
def cancel(system: OpenSystem, _: Editor, submission_id: str) -> Response:
    return go_to(f"/submissions/{submissions.cancel_submission(system.catalog, submission_id).id}")


@router.post("/submissions/{submission_id}/retry")
def retry(system: OpenSystem, _: Editor, submission_id: str) -> Response:
    submission = submissions.retry_submission(system.catalog, system.broker, submission_id)
    return go_to(f"/submissions/{submission.id}")


@router.get("/quick")
def quick_page(
    request: Request,
    system: OpenSystem,
    _: Editor,
    url: str,
    title: str = "",
    text: str = "",
    note: str = "",
) -> Response:
    page = Page.read({"url": url, "title": title, "description": note, "text": text})
    suggestions, measured = [], False
    with suppress(ConflictError):
        [found] = classification.classify(
            system.catalog, system.embedder, [page], limit=_QUICK_SUGGESTIONS
        )
        suggestions, measured = found.suggestions, found.measured
    return render(
        request, "quick", page=page, suggestions=suggestions, measured=measured, filed=None
    )


@router.post("/quick")
def quick_file(
    request: Request,
    system: OpenSystem,
    caller: Editor,
    url: Text,
    title: Text = "",
    text: Text = "",
    note: Text = "",
    path: Text = "",
) -> Response:
    record = Record.read({"url": url, "title": title, "description": note, "classes": path})
    intake.submit_seen_page(system, record, text, caller.name)
    return render(request, "quick", page=record, suggestions=[], filed=record.classes)


def _add_page(request: Request, **shown: object) -> Response:
    bookmarklet = _bookmarklet(public_url(request))
    blank = {"previews": None, "report": None, "urls": "", "path": "", "depth": 0}
    return render(request, "add", 200, bookmarklet=bookmarklet, **(blank | shown))


def _bookmarklet(gateway: str) -> str:
    lines = map(str.strip, _BOOKMARKLET.read_text("utf-8").splitlines())
    function = " ".join(line for line in lines if not line.startswith("//"))
    return "javascript:" + quote(f"void ({function})({json.dumps(gateway)})", safe="(){}:,+'|=")
