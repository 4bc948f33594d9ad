"""Answer every failure with one sentence: JSON for programs, a screen for browsers."""

from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from acird.errors import (
    AcirdError,
    BackendDownError,
    ConflictError,
    InputError,
    LimitError,
    NotFoundError,
)
from acird.messages import Message
from acird.storage.catalog.tokens import Role
from acird_services.gateway.access import discreetly
from acird_services.gateway.addresses import app_path
from acird_services.gateway.annif.protocol import is_for_annif, problem
from acird_services.gateway.mcp import protocol as mcp
from acird_services.gateway.web.responses import render_error
from acird_services.gateway.web.sentences import invalid_request, refused_request


class Failure(BaseModel):
    detail: str


_STATUSES = {
    LimitError: 413,
    InputError: 422,
    NotFoundError: 404,
    ConflictError: 409,
    BackendDownError: 503,
}
_MEANINGS = {
    400: "The body cannot be read",
    401: "No valid token",
    403: "The role, host or origin is not allowed",
    404: "Not found",
    409: "The directory's state forbids it",
    413: "Past a stated limit",
    422: "The input cannot be understood",
    503: "The back end named is down",
}
ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": Failure, "description": meaning} for status, meaning in _MEANINGS.items()
}


def error_response(request: Request, error: Exception) -> Response:
    status, detail = _describe(error)
    if isinstance(error, AcirdError) and not request.state.caller.may(Role.ADMIN):
        detail = discreetly(error)
    headers = dict(getattr(error, "headers", None) or {})
    if status == 503:
        headers["Retry-After"] = "5"
    english = detail.encode(errors="replace").decode()
    if is_for_annif(request.scope):
        return problem(status, english, headers)
    if app_path(request.scope) == mcp.PATH:
        return mcp.rpc_error(status, english, headers)
    is_api = app_path(request.scope).startswith("/api/")
    if "text/html" in request.headers.get("accept", "") and not is_api:
        return render_error(request, status, _for_people(error) or detail, headers)
    return Response(Failure(detail=english).model_dump_json(), status, headers, "application/json")


def handle_errors(app: FastAPI) -> None:
    for kind in (AcirdError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, error_response)


def _for_people(error: Exception) -> Message | None:
    """Reword an error whose own words are meant for programmers."""
    if isinstance(error, HTTPException):
        return refused_request(error)
    if isinstance(error, RequestValidationError):
        return invalid_request(error.errors()[0])
    return None


def _describe(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][1:] or first["loc"]))
        return 422, f"{place}: {first['msg'].removeprefix('Value error, ')}"
    if isinstance(error, AcirdError):
        for kind, status in _STATUSES.items():
            if isinstance(error, kind):
                return status, str(error)
        return 503, str(error)
    return 500, Message("an internal error, which the gateway's log describes")
