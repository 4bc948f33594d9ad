"""Put the web app into the gateway."""

from importlib.resources import files
from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from acird_services.gateway.web import (
    access,
    add,
    directory,
    operations,
    pages,
    picker,
    proposals,
    review,
    review_answers,
    search,
    selection,
    sessions,
    sign_on,
    sources,
    undo_route,
)


def mount(app: FastAPI) -> None:
    screens = (search, pages, directory, add, sources, review, proposals, operations, access)
    for module in (*screens, sessions, sign_on, picker, review_answers, selection, undo_route):
        app.include_router(module.router, include_in_schema=False)
    app.mount("/static/swagger", StaticFiles(directory=str(files("fastapi_offline") / "static")))
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
