"""The search route. It is called far more than any other, and goes round what it need not do."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool

from acird.method.knowledge.labels import Languages
from acird.method.search.results import Mode, SearchResult, Sort
from acird.runtime.system import System
from acird.stages.retrieve.lattice import surviving_class
from acird.stages.retrieve.search import SIBLINGS, counting, search_answer
from acird_services.gateway.access import Anyone
from acird_services.gateway.parameters import Limit, Offset, Siblings
from acird_services.gateway.reader_languages import Language, asked_languages

_SMALL_QUERY, _SMALL_DEPTH = 100, 100


class Asked(BaseModel):
    q: str = Field("", description="With no words, the newest pages are listed")
    limit: Limit = 10
    offset: Offset = 0
    mode: Mode = Mode.BLENDED
    sort: Sort = Sort.RELEVANCE
    within: int | None = Field(None, description="A class id")
    siblings: Siblings = SIBLINGS
    language: Language = None

    @property
    def is_small(self) -> bool:
        is_shallow = self.limit + self.offset <= _SMALL_DEPTH and self.siblings <= SIBLINGS
        return is_shallow and len(self.q) <= _SMALL_QUERY


class _QuickRoute(APIRoute):
    """Solving dependencies would add a third to a search's time, so FastAPI only words the errors."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle_as_usual = super().get_route_handler()

        async def handle(request: Request) -> Response:
            try:
                asked = Asked.model_validate(dict(request.query_params))
            except ValidationError:
                return await handle_as_usual(request)
            return await search(request, request.state.caller, asked)

        return handle


def add_search_route(app: FastAPI, errors: dict[int | str, dict[str, Any]]) -> None:
    """Call this before adding other routes, since they are tried in order."""
    app.router.add_api_route(
        "/api/v1/search",
        search,
        response_model=SearchResult,
        responses=errors,
        tags=["search"],
        route_class_override=_QuickRoute,
    )


async def search(request: Request, _: Anyone, asked: Annotated[Asked, Query()]) -> Response:
    system: System = request.app.state.system
    languages = asked_languages(request)
    # A small search of an embedded directory waits for nothing, and a thread would only slow it.
    is_local = system.catalog.is_sqlite and not system.index.is_shared
    if asked.is_small and is_local and not system.settings.embedding_model:
        body = _answer(system, asked, languages)
    else:
        body = await run_in_threadpool(_answer, system, asked, languages)
    return Response(body, headers={"Vary": "Accept-Language"}, media_type="application/json")


def _answer(system: System, asked: Asked, languages: Languages) -> bytes:
    within = asked.within and surviving_class(system.catalog, asked.within)
    with counting(system.search_counts, asked.q, asked.offset):
        answer = search_answer(
            system,
            asked.q,
            limit=asked.limit,
            offset=asked.offset,
            mode=asked.mode,
            within=within,
            sort=asked.sort,
            siblings=asked.siblings,
            languages=languages,
        )
    return to_json(answer)
