"""Add addresses and files."""

import json
import re
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import Form, Request, Response, UploadFile

from acird.formats.records import validated
from acird.messages import Counted, Message
from acird.stages.ingest import import_summaries, intake, submission_lists
from acird.stages.ingest.imports import ImportOptions
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.submissions import Scope
from acird_services.gateway.access import Editor, OpenSystem
from acird_services.gateway.addresses import public_url
from acird_services.gateway.transfers import import_upload, name_of
from acird_services.gateway.web.actions import Done, screen_router
from acird_services.gateway.web.forms import Flag, ScopeForm
from acird_services.gateway.web.picker import picked_class
from acird_services.gateway.web.responses import render
from acird_services.gateway.web.sentences import FIELD_LABELS

router = screen_router()
_LATEST_SUBMISSIONS = 5
_BOOKMARKLET = Path(__file__).with_name("bookmarklet.js")
_BEFORE_ADDRESS = re.compile(r"[,;]? (?=https?://)", re.IGNORECASE)


class CrawlForm(ScopeForm):
    urls: str = ""
    path: str = ""
    depth: str = "0"
    preview: bool = False

    def addresses(self) -> list[str]:
        """One a line, or several if each has its scheme. Split at every space, `a b.pdf` is a host."""
        lines = (" ".join(line.split()) for line in self.urls.splitlines())
        return [each for line in lines if line for each in _BEFORE_ADDRESS.split(line)]


@router.get("/add")
def add_screen(request: Request, system: OpenSystem, _: Editor) -> Response:
    return _render_add(request, system.catalog)


@router.post("/add/urls")
def add_urls(
    request: Request, system: OpenSystem, caller: Editor, typed: Annotated[CrawlForm, Form()]
) -> Response:
    urls, scope = typed.addresses(), validated(Scope, typed.scope_fields(), FIELD_LABELS)
    previews = intake.preview_urls(system.catalog, urls)
    for each in previews:
        if " " in each.url and not each.problem:
            each.problem = Message("write a space in an address as %20: {0}", each.url[:200])
    if typed.preview or any(each.problem for each in previews):
        return _render_add(request, system.catalog, previews=previews, typed=typed)
    classes = [path] if (path := picked_class(request)) else []
    submission_id = intake.submit_urls(system, urls, classes, scope, caller.name)
    summary = Counted("Added {0:,} address.", "Added {0:,} addresses.", len(previews))
    return Done(summary, f"/submissions/{submission_id}")


@router.post("/add/file")
def add_file(
    request: Request,
    system: OpenSystem,
    caller: Editor,
    file: UploadFile,
    fetch: Flag = False,
    preview: Flag = False,
) -> Response:
    catalog = system.catalog
    report = import_upload(system, file, ImportOptions(caller.name, fetch=fetch, dry_run=preview))
    if preview:
        summary = import_summaries.summarise(report)
        tree = import_summaries.previewed_tree(catalog, report)
        return _render_add(request, catalog, report=summary, tree=tree, first_pages=report.preview)
    name = name_of(file)
    submission_id = import_summaries.keep_report(catalog, report, name, caller.name)
    screen = f"/submissions/{submission_id}"
    if report.imported or report.merged:
        return Done(Message("Imported {0}.", name), screen)
    return Done(Message("Nothing in {0} was imported.", name), screen)


def _render_add(request: Request, catalog: Catalog, **shown: object) -> Response:
    count, latest = submission_lists.past_submissions(catalog, _LATEST_SUBMISSIONS)
    blank = {"previews": None, "report": None, "typed": CrawlForm()}
    return render(
        request,
        "add",
        200,
        bookmarklet=_bookmarklet(public_url(request)),
        submission_count=count,
        submissions=latest,
        **(blank | shown),
    )


def _bookmarklet(gateway: str) -> str:
    lines = map(str.strip, _BOOKMARKLET.read_text("utf-8").splitlines())
    function = " ".join(line for line in lines if not line.startswith("//"))
    return "javascript:" + quote(f"void ({function})({json.dumps(gateway)})", safe="(){}:,+'|=")
