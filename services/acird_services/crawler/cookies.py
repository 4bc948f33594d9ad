"""The cookies of one fetch. They last through its redirects and frames, and no longer."""

import re
from email.message import Message
from http.client import HTTPResponse
from http.cookiejar import CookieJar, DefaultCookiePolicy
from io import BytesIO
from typing import cast
from urllib.request import Request
from urllib.response import addinfourl

from yarl import URL

from acird_services.crawler.client import Response

_DOMAIN = re.compile(r";\s*domain\s*=[^;]*", re.IGNORECASE)


class Cookies:
    """Keep cookies by RFC 6265's rules for Domain, Path, Secure and expiry.

    aiohttp's own jar changes quoted values, and keeps a cookie that expired at the start of 1970.
    """

    def __init__(self) -> None:
        # Most fetches meet no cookie, and need no jar.
        self._jar: CookieJar | None = None

    def keep(self, response: Response) -> None:
        if "set-cookie" not in response.headers:
            return
        if self._jar is None:
            host_only = DefaultCookiePolicy.DomainStrictNonDomain
            self._jar = CookieJar(
                DefaultCookiePolicy(strict_domain=True, strict_ns_domain=host_only)
            )
        headers = Message()
        for value in response.headers.getall("set-cookie"):
            if "." not in (response.url.raw_host or ""):
                # A host such as `wiki` has no sisters, and the jar would refuse its name as a domain.
                value = _DOMAIN.sub("", value)
            # Bytes that are not UTF-8 cannot be sent back.
            headers["Set-Cookie"] = value.encode(errors="replace").decode()
        answer = cast("HTTPResponse", addinfourl(BytesIO(), headers, str(response.url)))
        self._jar.extract_cookies(answer, _request(response.url))

    def header(self, url: URL) -> str:
        """The Cookie header for an address, or "" if it gets none."""
        if self._jar is None:
            return ""
        self._jar.add_cookie_header(request := _request(url))
        return request.get_header("Cookie", "")

    def state(self) -> str:
        """All that is kept. An address that comes again in the same state is a loop."""
        return "".join(map(str, self._jar or ()))


def _request(url: URL) -> Request:
    return Request(str(url.with_user(None)))
