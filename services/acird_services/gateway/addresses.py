"""The gateway's public address, and the paths under it."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from fastapi.routing import iter_route_contexts
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from acird.errors import InputError


def sub_path(scope: Scope) -> str:
    """Give what stands before the app's own paths, such as `/acird`. At the root it is empty."""
    # Inside a mount, `root_path` also holds the mount's path.
    return str(scope.get("app_root_path", scope.get("root_path", "")))


def app_path(scope: Scope) -> str:
    """Give the path that was asked for, without the sub-path."""
    return str(scope["path"]).removeprefix(sub_path(scope))


def public_url(request: Request) -> str:
    """Give the address at which people reach the gateway, with no slash at its end."""
    return str(request.base_url).rstrip("/")


class PublicAddress:
    def __init__(self, url: str, routes: Sequence[BaseRoute]) -> None:
        self._scheme, self._host, self._sub_path, *_ = urlsplit(url)
        paths = [route.path or "" for route in iter_route_contexts(routes)]
        self._sections = {_section(path) for path in paths}
        for path in paths:
            if self._sub_path and self._has_sub_path(path) and path != self._sub_path:
                raise InputError(
                    "ACIRD_PUBLIC_URL: under the sub-path {0}, the path {1} would mean two things; "
                    "choose another",
                    self._sub_path,
                    path,
                )

    def restore(self, scope: Scope) -> None:
        """Make a request look as it did at this address, whatever a proxy has made of it."""
        path = scope["path"]
        if self._has_sub_path(path):
            path = path.removeprefix(self._sub_path) or "/"
        scope.update(scheme=self._scheme, root_path=self._sub_path, path=self._sub_path + path)
        MutableHeaders(scope=scope)["host"] = self._host

    def _has_sub_path(self, path: str) -> bool:
        """Tell whether the proxy has passed the sub-path on.

        The sub-path may be one of the app's own. Under `/directory`, `/directory/review` has it
        and `/directory/7` has not, since only the first goes on with a section of the app.
        """
        if path == self._sub_path:
            return _section(path) not in self._sections
        rest = path.removeprefix(self._sub_path)
        return path.startswith(f"{self._sub_path}/") and _section(rest) in self._sections


class AtPublicAddress:
    """Restores each request, before anything else reads it."""

    def __init__(self, app: ASGIApp, address: PublicAddress) -> None:
        self._app, self._address = app, address

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            self._address.restore(scope)
        await self._app(scope, receive, send)


def _section(path: str) -> str:
    return path.removeprefix("/").partition("/")[0]
