"""Assemble the gateway."""

import gc
import threading
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from importlib.metadata import version

from fastapi import APIRouter, FastAPI

from acird.errors import AcirdError
from acird.logs import log
from acird.runtime import upkeep
from acird.runtime.system import System
from acird.stages.retrieve.read_ahead import ReadAhead
from acird.stages.sources.runs import start_due_runs
from acird_services.gateway import health
from acird_services.gateway.addresses import AtPublicAddress, PublicAddress
from acird_services.gateway.annif import routes as annif_routes
from acird_services.gateway.annif.protocol import AnyOrigin
from acird_services.gateway.api import (
    access,
    advice,
    classes,
    knowledge,
    operations,
    pages,
    proposals,
    search,
    sources,
)
from acird_services.gateway.api.examples import add_examples
from acird_services.gateway.api.page_search import add_search_route
from acird_services.gateway.errors import ERROR_RESPONSES, handle_errors
from acird_services.gateway.gate import Gate
from acird_services.gateway.mcp import route as mcp_route
from acird_services.gateway.web.routes import mount

# A sweep is cheap, and lost jobs wait for it. Tidying reads more, and nothing waits for it.
_SWEEP_SECONDS = 3
_TIDY_SECONDS = 60


def create_app(system: System, *, is_open: bool, sweeps: bool = True) -> FastAPI:
    """Build the API and the web app. With `is_open`, requests from this machine need no token.

    Of the processes that make one gateway, only one `sweeps`.
    """

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        ended = threading.Event()
        with suppress(AcirdError):
            upkeep.sweep(system)
        keeper = threading.Thread(target=_keep_up, args=(system, ended, sweeps), daemon=True)
        keeper.start()
        yield
        ended.set()
        keeper.join(_SWEEP_SECONDS)

    app = FastAPI(
        title="ACIRD",
        summary="A directory that files itself.",
        version=version("acird"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.system = system
    add_search_route(app, ERROR_RESPONSES)
    api = APIRouter(prefix="/api/v1", responses=ERROR_RESPONSES)
    for module in (
        search,
        pages,
        sources,
        advice,
        classes,
        knowledge,
        proposals,
        operations,
        access,
    ):
        api.include_router(module.router)
    app.include_router(api)
    app.include_router(health.router)
    app.include_router(annif_routes.router)
    app.include_router(mcp_route.router)
    add_examples(app)
    mount(app)
    handle_errors(app)
    app.add_middleware(Gate, system=system, is_open=is_open)
    app.add_middleware(AnyOrigin)
    if url := system.settings.public_url:
        app.add_middleware(AtPublicAddress, address=PublicAddress(url, app.routes))
    return app


def _keep_up(system: System, ended: threading.Event, sweeps: bool) -> None:
    """Do the directory's upkeep until `ended`, and once more then."""
    tidy_at, is_last, read_ahead = 0.0, False, ReadAhead(system)
    with _logging_failures():
        read_ahead()
    # Most of what was read stays for good, and each full collection would go through it all.
    gc.freeze()
    while not is_last:
        is_last = ended.wait(_SWEEP_SECONDS)
        with _logging_failures():
            upkeep.save_search_counts(system.catalog, system.search_counts)
            if not is_last:
                read_ahead()
            if not sweeps:
                continue
            upkeep.sweep(system)
            if not is_last:
                start_due_runs(system.catalog, system.broker)
            if time.monotonic() > tidy_at:
                upkeep.tidy(system)
                upkeep.schedule_recrawls(system.catalog, system.settings.recrawl_days)
                tidy_at = time.monotonic() + _TIDY_SECONDS


@contextmanager
def _logging_failures() -> Iterator[None]:
    try:
        yield
    except AcirdError as error:
        log.warning("upkeep failed", extra={"cause": str(error)})
    except Exception:
        log.exception("upkeep crashed")
