"""Submit, import, export, look up, edit and delete pages."""

from typing import Annotated, Self

from fastapi import APIRouter, Query, Request, Response, UploadFile
from fastapi.responses import StreamingResponse
from pydantic import ConfigDict, model_validator

from acird.formats.records import Paths, Record
from acird.stages.curate import deletion, page_edits, pages
from acird.stages.curate.deletion import DeletedPage
from acird.stages.curate.page_edits import PageEdit
from acird.stages.curate.pages import PageDetail
from acird.stages.ingest import intake, link_rot, submissions
from acird.stages.ingest.imports import ImportOptions, ImportReport
from acird.stages.ingest.link_rot import LinkReport
from acird.stages.ingest.submissions import Submission
from acird.stages.operate.exports import ExportFormat
from acird.storage.catalog.page_values import LinkState
from acird.storage.catalog.submissions import Scope
from acird.storage.catalog.tokens import Role
from acird_services.gateway.access import Anyone, Editor, OpenSystem, Reader
from acird_services.gateway.addresses import sub_path
from acird_services.gateway.parameters import DryRun, Id, Limit, Offset
from acird_services.gateway.reader_languages import InLanguage
from acird_services.gateway.transfers import download, import_upload

router = APIRouter(tags=["pages"])


class NewPages(Scope):
    """Either addresses to crawl, or pages with their content."""

    model_config = ConfigDict(extra="forbid")

    urls: list[str] = []
    pages: list[Record] = []
    classes: Paths = []

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.urls and self.pages:
            raise ValueError('give "urls" or "pages", not both')
        return self


@router.post("/pages", status_code=202)
def submit_pages(
    system: OpenSystem, caller: Editor, new: NewPages, request: Request, response: Response
) -> Submission:
    """Submit addresses or pages. Once this answers, the work is stored and will be done."""
    if new.pages:
        for record in new.pages:
            record.classes += new.classes
        submission_id = intake.submit_records(system, new.pages, caller.name)
    else:
        scope = Scope(**new.model_dump(include=set(Scope.model_fields)))
        submission_id = intake.submit_urls(system, new.urls, new.classes, scope, caller.name)
    response.headers["Location"] = f"{sub_path(request.scope)}/api/v1/submissions/{submission_id}"
    return submissions.follow_submission(system.catalog, submission_id)


@router.post("/imports")
def import_file(
    system: OpenSystem,
    caller: Editor,
    file: UploadFile,
    fetch: bool = False,
    dry_run: DryRun = False,
) -> ImportReport:
    """Import a file in any known format. Follow `submission` to see its pages become searchable."""
    return import_upload(system, file, ImportOptions(caller.name, fetch=fetch, dry_run=dry_run))


@router.get("/export", response_class=StreamingResponse)
def export_directory(
    system: OpenSystem,
    caller: Reader,
    form: Annotated[ExportFormat, Query(alias="format")] = ExportFormat.JSONL,
) -> Response:
    return download(system.catalog, form, with_passwords=caller.may(Role.ADMIN))


@router.get("/submissions/{submission_id}")
def follow_submission(system: OpenSystem, _: Reader, submission_id: str) -> Submission:
    return submissions.follow_submission(system.catalog, submission_id)


@router.delete("/submissions/{submission_id}")
def cancel_submission(system: OpenSystem, _: Editor, submission_id: str) -> Submission:
    return submissions.cancel_submission(system.catalog, submission_id)


@router.post("/submissions/{submission_id}/retry")
def retry_submission(system: OpenSystem, _: Editor, submission_id: str) -> Submission:
    """Try its held and failed pages now, even where a site has asked for a pause."""
    return submissions.retry_submission(system.catalog, system.broker, submission_id)


@router.get("/pages")
def find_page(system: OpenSystem, _: Reader, in_language: InLanguage, url: str) -> PageDetail:
    """Say where an address is, and why."""
    return in_language(pages.page_detail(system.catalog, pages.page_id_of(system.catalog, url)))


@router.get("/pages/{page_id}")
def get_page(
    system: OpenSystem, caller: Anyone, in_language: InLanguage, page_id: Id
) -> PageDetail:
    return in_language(pages.page_detail(system.catalog, page_id, for_public=caller.role is None))


@router.patch("/pages/{page_id}")
def edit_page(
    system: OpenSystem, _: Editor, in_language: InLanguage, page_id: Id, edit: PageEdit
) -> PageDetail:
    page_edits.edit_page(system, page_id, edit)
    return in_language(pages.page_detail(system.catalog, page_id))


@router.delete("/pages/{page_id}", status_code=204)
def delete_page(system: OpenSystem, _: Editor, page_id: Id, purge: bool = False) -> None:
    """Delete a page. It can be brought back for 30 days, unless `purge` removes it for good."""
    if purge:
        deletion.purge_pages(system, [page_id])
    else:
        deletion.delete_pages(system, [page_id])


@router.get("/deleted")
def list_deleted_pages(
    system: OpenSystem, _: Editor, limit: Limit = 100, offset: Offset = 0
) -> list[DeletedPage]:
    return deletion.list_deleted(system.catalog, limit, offset)


@router.post("/pages/{page_id}/undelete")
def undelete_page(
    system: OpenSystem, _: Editor, in_language: InLanguage, page_id: Id
) -> PageDetail:
    deletion.undelete_pages(system, [page_id])
    return in_language(pages.page_detail(system.catalog, page_id))


@router.get("/links")
def link_report(
    system: OpenSystem,
    _: Reader,
    state: LinkState | None = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> LinkReport:
    return link_rot.link_report(system.catalog, state, limit, offset)
