"""Assemble the gateway."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import APIRouter, FastAPI

from acird.runtime.system import System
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
from acird_services.gateway.upkeep_thread import keeping_up
from acird_services.gateway.web.routes import mount


def create_app(system: System, *, is_open: bool, sweeps: bool = True) -> FastAPI:
    """Build the API and the web app. With `is_open`, requests from this machine need no token.

    Of the processes that make one gateway, only one `sweeps`.
    """

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with keeping_up(system, sweeps=sweeps):
            yield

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
