"""Render a page. Templates escape everything, and only web addresses become links."""

from collections.abc import Iterable, Mapping
from functools import cache, partial
from typing import Any
from urllib.parse import unquote

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape

from acird.messages import Counted, Message, translate
from acird.method.evaluation import plots
from acird.method.knowledge.paths import parse_path
from acird.urls import is_web
from acird_services.gateway.reader_languages import class_translator
from acird_services.gateway.web.addresses import link, this_screen
from acird_services.gateway.web.languages import choose_language, translations


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    language = choose_language(request.headers.get("accept-language", ""))
    page = _environment(language).get_template(f"{template}.html")
    html = page.render(
        request=request,
        user=request.state.caller,
        root=request.scope.get("root_path", ""),
        this_screen=this_screen(request),
        **class_translator(request)(values),
    )
    headers = {"Vary": "Accept-Language, Cookie", "Cache-Control": "private, no-cache"}
    return HTMLResponse(html.encode(errors="replace"), status, headers)


def error_page(
    request: Request, status: int, detail: str, headers: Mapping[str, str]
) -> HTMLResponse:
    if status == 401:
        here = this_screen(request) if request.method == "GET" else "/"
        response = render(request, "sign_in", status, back=here, refused=False)
    else:
        response = render(request, "error", status, code=status, detail=detail)
    response.headers.update(headers)
    return response


@pass_context
def _link(context: Context, path: str, /, **query: object) -> str:
    return f"{context['root']}{link(path, **query)}"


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
    told = partial(translate, catalog=translations(language))
    environment = Environment(
        loader=ChoiceLoader(
            [PackageLoader("acird_services.gateway.web"), PackageLoader("acird.method.evaluation")]
        ),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=told,
    )
    environment.globals |= {
        "_": lambda *parts: told(Message(*parts)),
        "ngettext": lambda *parts: told(Counted(*parts)),
        "language": language,
        "link": _link,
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
