"""Put the web app into the gateway."""

from importlib.resources import files

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from acird_services.gateway.web import picker, selection, undo_route
from acird_services.gateway.web.screens import (
    access,
    add,
    class_forms,
    classify,
    directory,
    exports,
    home,
    operations,
    pages,
    proposals,
    quality,
    quick,
    review,
    review_answers,
    search,
    sessions,
    sign_on,
    sources,
    submissions,
    terms,
)
from acird_services.gateway.web.static_files import LastingFiles, static_path

_KEEPING = (home, search, pages, add, submissions, quick)
_CURATING = (review, review_answers, proposals, directory, class_forms, classify, terms, sources)
_OPERATING = (quality, operations, exports, access, sessions, sign_on)
_SHARED = (picker, selection, undo_route)


def mount(app: FastAPI) -> None:
    for module in (*_KEEPING, *_CURATING, *_OPERATING, *_SHARED):
        app.include_router(module.router, include_in_schema=False)
    app.mount("/static/swagger", StaticFiles(directory=str(files("fastapi_offline") / "static")))
    app.mount(static_path(), LastingFiles())
