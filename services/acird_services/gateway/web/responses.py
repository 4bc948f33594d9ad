"""Render a page. Templates escape everything, and only web addresses become links."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any
from urllib.parse import unquote, urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from acird.method.evaluation import plots
from acird.method.knowledge.paths import parse_path
from acird.urls import is_web
from acird_services.gateway.reader_languages import class_translator
from acird_services.gateway.web.languages import choose_language, translator


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    language = choose_language(request.headers.get("accept-language", ""))
    page = _environment(language).get_template(f"{template}.html")
    html = page.render(
        request=request, user=request.state.caller, **class_translator(request)(values)
    )
    headers = {"Vary": "Accept-Language, Cookie", "Cache-Control": "private, no-cache"}
    return HTMLResponse(html.encode(errors="replace"), status, headers)


def error_page(
    request: Request, status: int, detail: str, headers: Mapping[str, str]
) -> HTMLResponse:
    if status == 401:
        here = link(request.url.path, **request.query_params) if request.method == "GET" else "/"
        response = render(request, "sign_in", status, back=here, refused=False)
    else:
        response = render(request, "error", status, code=status, detail=detail)
    response.headers.update(headers)
    return response


def go_to(path: str, /, **query: object) -> RedirectResponse:
    return RedirectResponse(link(path, **query), 303)


def link(path: str, /, **query: object) -> str:
    """Write a path with its query, leaving out empty values."""
    given = {name: value for name, value in query.items() if value not in (None, "", 0)}
    return f"{path}?{urlencode(given)}" if given else path


def _marked(text: str, places: Iterable[tuple[int, int]]) -> Markup:
    """Escape a text, and wrap these ranges of it in `<mark>`."""
    parts, done = [], 0
    for start, end in places:
        parts += [escape(text[done:start]), Markup("<mark>{}</mark>").format(text[start:end])]
        done = end
    return Markup().join([*parts, escape(text[done:])])


def _readable_address(url: str) -> str:
    return "".join(filter(str.isprintable, unquote(url)))[:200]


@cache
def _environment(language: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader(
            [PackageLoader("acird_services.gateway.web"), PackageLoader("acird.method.evaluation")]
        ),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "_": translator(language),
        "language": language,
        "link": link,
        "plots": plots,
    }
    environment.tests["web"] = is_web
    environment.filters |= {
        "percent": "{:.0%}".format,
        "number": "{:,}".format,
        "when": "{:%Y-%m-%d %H:%M} UTC".format,
        "trail": lambda path: " › ".join(parse_path(path)),
        "address": _readable_address,
        "marked": _marked,
    }
    return environment
