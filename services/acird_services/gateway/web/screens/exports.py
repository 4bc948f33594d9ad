"""Take the directory elsewhere: exports, a backup, and how other programs connect."""

from importlib.util import find_spec

from fastapi import Request, Response

from acird.stages.operate.exports import ExportFormat
from acird_services.gateway.access import Admin, Anyone, OpenSystem, Reader
from acird_services.gateway.addresses import public_url
from acird_services.gateway.annif.projects import load_projects
from acird_services.gateway.transfers import download_backup
from acird_services.gateway.web.actions import screen_router
from acird_services.gateway.web.responses import render

router = screen_router()


@router.get("/export")
def export_screen(request: Request, _: Reader) -> Response:
    return render(request, "export", formats=list(ExportFormat))


@router.get("/export/backup")
def backup(system: OpenSystem, _: Admin) -> Response:
    return download_backup(system.catalog)


@router.get("/connect")
def connect_screen(request: Request, system: OpenSystem, caller: Reader) -> Response:
    return render(
        request,
        "connect",
        address=public_url(request),
        needs_token=caller.identity != "local",
        projects=load_projects(system.catalog).label_languages,
        has_mcp=find_spec("mcp") is not None,
    )


@router.get("/docs")
def api_reference(request: Request, _: Anyone) -> Response:
    response = render(request, "docs")
    # Swagger UI styles its own elements.
    response.headers["Content-Security-Policy"] = (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"
    )
    return response
