"""One HTTP request, within the limits of time and size."""

import asyncio
import errno
import os
import socket
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import aiohttp
from aiohttp.abc import AbstractResolver
from aiohttp.connector import Connection
from multidict import CIMultiDict, CIMultiDictProxy
from yarl import URL

from acird import limits
from acird.logs import log
from acird.messages import Foreign, Message
from acird.settings import Settings
from acird.storage.catalog.page_values import LinkState
from acird.urls import shown
from acird_services.crawler.bodies import BodyReader
from acird_services.crawler.failures import SOON, FetchError
from acird_services.crawler.guard import Guard, GuardedResolver, is_private

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
# Some sites' security policies and cookies pass aiohttp's default of 8 kB.
_LONGEST_HEADER = 65_536
# Scheme, host and port.
_Origin = tuple[str, str | None, int | None]


@dataclass(frozen=True)
class Response:
    """A server's answer. `is_cut` says that there was more of the body than was asked for.

    `is_inside` says that the server is the operator's: it is private, or has headers of its own.
    """

    url: URL
    status: int
    reason: str
    headers: CIMultiDictProxy[str]
    body: bytes
    is_cut: bool
    # The seconds from sending the request until the headers came.
    round_trip: float
    is_inside: bool = False

    @property
    def host(self) -> str:
        return host_of(self.url)


class _Reply(aiohttp.ClientResponse):
    """A reply that remembers its server's address. The name may lead elsewhere when asked again."""

    peer: str | None = None
    round_trip = 0.0

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        if connection.transport and (peer := connection.transport.get_extra_info("peername")):
            self.peer = peer[0]
        sent_at = time.monotonic()
        await super().start(connection)
        self.round_trip = time.monotonic() - sent_at
        return self


class Client:
    def __init__(self, settings: Settings, resolver: AbstractResolver | None = None) -> None:
        self._settings, self._guard = settings, Guard(settings.allow_hosts)
        self._given_resolver = resolver
        self._own_headers = _headers_by_origin(settings)
        self._for_strangers: Client | None = None
        names = resolver or aiohttp.ThreadedResolver()
        self._resolver = GuardedResolver(self._guard, names)
        self._proxy = settings.proxy.get_secret_value() if settings.proxy else None
        trust = ssl.create_default_context()
        if settings.crawl_ca_file:
            trust.load_verify_locations(settings.crawl_ca_file)
        # With a proxy, the only connection made is to the proxy, which the operator chose.
        connector = aiohttp.TCPConnector(
            resolver=names if self._proxy else self._resolver, ssl=trust, limit=0
        )
        self._session = aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": settings.user_agent, "Accept": _ACCEPT},
            max_field_size=_LONGEST_HEADER,
            response_class=_Reply,
            timeout=aiohttp.ClientTimeout(),
        )

    async def close(self) -> None:
        await self._session.close()
        if self._for_strangers:
            await self._for_strangers.close()

    def for_strangers(self) -> "Client":
        """Give a client for outside pages' scripts, with no allowed hosts and no hosts' headers."""
        if self._for_strangers is None:
            settings = self._settings.model_copy(update={"allow_hosts": [], "host_headers": {}})
            self._for_strangers = Client(settings, self._given_resolver)
        return self._for_strangers

    async def get(
        self, url: URL, headers: Mapping[str, str], seconds: float, read: BodyReader
    ) -> Response:
        """Send one GET, following no redirect."""
        try:
            async with asyncio.timeout(seconds):
                behind_proxy = await self._check(url)
                own_headers = self._own_headers.get(_origin(url), {})
                sent = _joined(headers, own_headers)
                async with self._session.get(
                    url, headers=sent, allow_redirects=False, proxy=self._proxy
                ) as reply:
                    body = await read(reply)
        except TimeoutError:
            message = Message("no whole answer within the limit of {0} s", limits.FETCH_SECONDS)
            raise FetchError("timeout", message, retries=SOON[:1]) from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise _explain(error, url) from None
        assert isinstance(reply, _Reply)
        peer = behind_proxy if self._proxy else reply.peer
        return Response(
            url=url,
            status=reply.status,
            reason=reply.reason or "",
            headers=reply.headers,
            body=body.content,
            is_cut=body.is_cut,
            round_trip=reply.round_trip,
            is_inside=bool(own_headers or (peer and is_private(peer))),
        )

    async def _check(self, url: URL) -> str | None:
        """Refuse what may not be fetched. With a proxy, return the host's address if it is known."""
        if url.scheme not in ("http", "https") or not url.raw_host:
            raise FetchError(
                "scheme",
                Message("only http and https are crawled, not {0}", str(url)[:100]),
                LinkState.BLOCKED,
            )
        self._guard.check_literal(url.raw_host)
        if self._proxy:
            # Behind a proxy, outside names often resolve only there.
            with suppress(socket.gaierror):
                found = await self._resolver.resolve(url.raw_host, url.port or 0)
                return found[0]["host"] if found else None
        return None


def host_of(url: URL) -> str:
    """The host, with any unusual port. Requests are paced by it."""
    return url.host_port_subcomponent or ""


def _headers_by_origin(settings: Settings) -> dict[_Origin, dict[str, str]]:
    """Read ACIRD_HOST_HEADERS. They may be secrets, so a key without a scheme means https."""
    by_origin = {}
    for key, headers in settings.host_headers.items():
        try:
            url = URL(key if "://" in key else f"https://{key}")
            if url.path != "/":
                raise ValueError("it has a path")
            by_origin[_origin(url)] = {
                name: value.get_secret_value() for name, value in headers.items()
            }
        except ValueError as error:
            log.warning(
                f"ACIRD_HOST_HEADERS: {shown(key)} is ignored, since it is no host: {error}"
            )
    return by_origin


def _origin(url: URL) -> _Origin:
    return url.scheme, url.raw_host, url.port


def _joined(headers: Mapping[str, str], own_headers: Mapping[str, str]) -> CIMultiDict[str]:
    """Put the operator's headers in place of a request's, but keep the cookies of both."""
    joined = CIMultiDict(headers)
    cookie = joined.get("cookie")
    joined.update(own_headers)
    if cookie and joined["cookie"] != cookie:
        joined["cookie"] += f"; {cookie}"
    return joined


def _explain(error: Exception, url: URL) -> FetchError:
    host = host_of(url)
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        detail: str = Foreign(getattr(error.certificate_error, "verify_message", ""))
        return FetchError(
            "tls",
            Message(
                "the certificate of {0} is not trusted ({1}); see ACIRD_CRAWL_CA_FILE", host, detail
            ),
        )
    if isinstance(error, aiohttp.ClientSSLError):
        return FetchError("tls", Message("no TLS connection to {0} could be made", host))
    if isinstance(error, aiohttp.ClientProxyConnectionError | aiohttp.ClientHttpProxyError):
        return FetchError(
            "proxy", Message("the proxy did not pass the request on; see ACIRD_PROXY"), retries=SOON
        )
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return FetchError("dns", Message("the name {0} was not found", url.host), retries=SOON[:1])
    if isinstance(error, aiohttp.ClientConnectorError):
        detail = _why_not_connected(error.errno)
        return FetchError(
            "connection", Message("could not connect to {0}: {1}", host, detail), retries=SOON
        )
    if isinstance(error, ValueError):
        return FetchError("bad-address", Message("the address cannot be requested"), LinkState.DEAD)
    return FetchError(
        "broken-answer",
        Message("{0} broke off or garbled its answer ({1})", host, type(error).__name__),
        retries=SOON,
    )


def _why_not_connected(number: int | None) -> str:
    if not number or number < 0 or number == errno.ETIMEDOUT:
        return Message("no answer")
    if number == errno.ECONNREFUSED:
        return Message("connection refused")
    if number in (errno.EHOSTUNREACH, errno.ENETUNREACH):
        return Message("no route to host")
    return Foreign(os.strerror(number).lower())
