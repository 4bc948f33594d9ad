"""Render a screen. Templates escape everything, and only web addresses become links."""

import secrets
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cache, partial
from typing import Any
from urllib.parse import unquote

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape

from acird import limits
from acird.errors import BackendDownError
from acird.messages import Counted, Message, translate
from acird.method.evaluation import plots
from acird.method.evaluation.report import whole_percents
from acird.method.knowledge.paths import shown_path
from acird.method.search.filters import tag_filter
from acird.stages.curate.stamps import Subject, stamps_of
from acird.storage.catalog.actions import StoredAction, own_action
from acird.storage.catalog.database import Catalog
from acird.urls import is_web
from acird_services.gateway.addresses import sub_path
from acird_services.gateway.reader_languages import class_translator
from acird_services.gateway.web.languages import choose_language, language_name, translations
from acird_services.gateway.web.links import link, this_screen
from acird_services.gateway.web.sentences import as_html
from acird_services.gateway.web.static_files import static_path


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    html = rendered(request, template, done=_just_done(request), **values)
    headers = {"Vary": "Accept-Language, Cookie", "Cache-Control": "private, no-cache"}
    return HTMLResponse(html.encode(errors="replace"), status, headers)


def rendered(request: Request, template: str, **values: Any) -> str:
    screen = _environment(_language(request)).get_template(f"{template}.html")
    return screen.render(
        # A part of a screen may name the screen that it belongs to.
        {"this_screen": this_screen(request)},
        request=request,
        user=request.state.caller,
        root=sub_path(request.scope),
        static=sub_path(request.scope) + static_path(),
        once=secrets.token_urlsafe(12),
        stamps=partial(_stamps, request.app.state.system.catalog),
        **class_translator(request)(values),
    )


def told(request: Request, message: str) -> str:
    """Put a message into the language of the request."""
    message = class_translator(request)(message)
    return str(translate(message, translations(_language(request))))


def render_sign_in(
    request: Request, back: str, status: int = 200, problem: str = ""
) -> HTMLResponse:
    return render(request, "sign_in", status, back=back, problem=problem)


def render_error(
    request: Request, status: int, detail: str, headers: Mapping[str, str]
) -> HTMLResponse:
    if status != 401:
        response = render(request, "error", status, code=status, detail=detail)
    elif request.method == "POST":
        # The gate reads no stranger's form, and without scripts only the browser still has it.
        lost = Message(
            "You are not signed in, so nothing was done. To keep what you entered, go Back and copy it first."
        )
        response = render_sign_in(request, "/", status, lost)
    else:
        response = render_sign_in(request, this_screen(request), status)
    response.headers.update(headers)
    return response


def _language(request: Request) -> str:
    return choose_language(request.headers.get("accept-language", ""))


def _just_done(request: Request) -> StoredAction | None:
    """The caller's action that led to this screen."""
    number, caller = request.query_params.get("done", ""), request.state.caller
    if not (number.isdecimal() and caller.role):
        return None
    # The screen may be the one that says that the catalog is down.
    with suppress(BackendDownError), request.app.state.system.catalog.read() as db:
        return own_action(db, int(number[:18]), caller.identity)
    return None


def _stamps(catalog: Catalog, subject: str, ids: Collection[int]) -> str:
    return " ".join(map(str, stamps_of(catalog, Subject(subject), ids)))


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


def _page_name(page: Any) -> str:
    return page.title or _readable_address(page.url)


@cache
def _environment(language: str) -> Environment:
    in_language = partial(as_html, catalog=translations(language))
    environment = Environment(
        loader=ChoiceLoader(
            [PackageLoader("acird_services.gateway.web"), PackageLoader("acird.method.evaluation")]
        ),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=in_language,
    )
    environment.globals |= {
        "_": lambda *parts: in_language(Message(*parts)),
        "ngettext": lambda *parts: in_language(Counted(*parts)),
        "language": language,
        "limits": limits,
        "link": _link,
        "plots": plots,
    }
    environment.tests["web"] = is_web
    environment.filters |= {
        "percent": "{:.0%}".format,
        "number": "{:,}".format,
        "whole_percents": whole_percents,
        "when": "{:%Y-%m-%d %H:%M} UTC".format,
        "trail": shown_path,
        "address": _readable_address,
        "name": _page_name,
        "marked": _marked,
        "language_name": partial(language_name, reader=language),
        "tag_filter": tag_filter,
    }
    return environment
