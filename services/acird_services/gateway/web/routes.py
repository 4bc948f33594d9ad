"""Put the web app into the gateway."""

from importlib.resources import files
from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from acird_services.gateway.web import (
    access,
    add,
    class_forms,
    classify,
    directory,
    exports,
    home,
    operations,
    pages,
    picker,
    proposals,
    quality,
    quick,
    review,
    review_answers,
    search,
    selection,
    sessions,
    sign_on,
    sources,
    submissions,
    terms,
    undo_route,
)


def mount(app: FastAPI) -> None:
    keeping = (home, search, pages, add, submissions, quick)
    screens = (*keeping, review, proposals, access, sessions, sign_on)
    curating = (directory, class_forms, classify, terms, exports, sources, quality, operations)
    for module in (*screens, *curating, picker, review_answers, selection, undo_route):
        app.include_router(module.router, include_in_schema=False)
    app.mount("/static/swagger", StaticFiles(directory=str(files("fastapi_offline") / "static")))
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
