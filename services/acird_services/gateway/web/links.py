"""The web app's own addresses. Code writes them from `/`, and the sub-path is added last."""

import re
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from starlette.types import Receive, Scope, Send

from acird_services.gateway.addresses import app_path, sub_path

_LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")


class Redirect(Response):
    """Sends the browser on to a screen."""

    def __init__(self, path: str) -> None:
        super().__init__(status_code=303)
        self.path = local_path(path)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.headers["Location"] = sub_path(scope) + self.path
        await super().__call__(scope, receive, send)


def go_to(path: str, /, **query: object) -> Redirect:
    return Redirect(link(path, **query))


def link(path: str, /, **query: object) -> str:
    """Add to a path's query, leaving out empty values."""
    given = {name: value for name, value in query.items() if value not in (None, "", 0)}
    if not given:
        return path
    path, mark, fragment = path.partition("#")
    return f"{path}{'&' if '?' in path else '?'}{urlencode(given)}{mark}{fragment}"


def local_path(path: str) -> str:
    """Give the path to go back to, or `/` if it would lead to another site."""
    return path if _LOCAL_PATH.fullmatch(path) else "/"


def this_screen(request: Request) -> str:
    """The path and query that lead back to the screen asked for, or that a form came from."""
    if form := getattr(request.state, "form", None):
        return local_path(str(form.get("back", "")))
    query = [pair for pair in request.query_params.multi_items() if pair[0] != "done"]
    return quote(app_path(request.scope)) + (f"?{urlencode(query)}" if query else "")
