"""One HTTP request, within the limits of time and size."""

import asyncio
import os
import socket
import ssl
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

import aiohttp
from aiohttp.abc import AbstractResolver
from aiohttp.connector import Connection
from multidict import CIMultiDict, CIMultiDictProxy
from yarl import URL

from acird import limits
from acird.settings import Settings
from acird.storage.catalog.page_values import LinkState
from acird_services.crawler.failures import SOON, FetchError
from acird_services.crawler.guard import Guard, GuardedResolver, is_private

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
# Some sites' security policies and cookies pass aiohttp's default of 8 kB.
_LONGEST_HEADER = 65_536


@dataclass(frozen=True)
class Response:
    """A server's answer. `is_cut` says that there was more of the body than was asked for.

    `is_inside` says that the server is the operator's: it is private, or has headers of its own.
    """

    url: URL
    status: int
    reason: str
    headers: CIMultiDictProxy[str]
    cookies: dict[str, str]
    body: bytes
    is_cut: bool
    is_inside: bool = False


class _Reply(aiohttp.ClientResponse):
    """A reply that remembers its server's address. The name may lead elsewhere when asked again."""

    peer: str | None = None

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        if connection.transport and (peer := connection.transport.get_extra_info("peername")):
            self.peer = peer[0]
        return await super().start(connection)


class Client:
    def __init__(self, settings: Settings, resolver: AbstractResolver | None = None) -> None:
        self._settings, self._guard = settings, Guard(settings.allow_hosts)
        self._given_resolver = resolver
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
        self,
        url: URL,
        headers: Mapping[str, str],
        seconds: float,
        most_bytes: Callable[[aiohttp.ClientResponse], int],
    ) -> Response:
        """Send one GET, following no redirect. `most_bytes` says how much of the body to read."""
        try:
            async with asyncio.timeout(seconds):
                behind_proxy = await self._check(url)
                sent, own_headers = CIMultiDict(headers), self._own_headers(url)
                sent.update(own_headers)
                async with self._session.get(
                    url, headers=sent, allow_redirects=False, proxy=self._proxy
                ) as reply:
                    body, is_cut = await _read(reply, most_bytes(reply))
                    cookies = {name: cookie.coded_value for name, cookie in reply.cookies.items()}
                    peer = behind_proxy if self._proxy else cast("_Reply", reply).peer
                    return Response(
                        url,
                        reply.status,
                        reply.reason or "",
                        reply.headers,
                        cookies,
                        body,
                        is_cut,
                        is_inside=bool(own_headers or (peer and is_private(peer))),
                    )
        except TimeoutError:
            message = f"no whole answer within the limit of {limits.FETCH_SECONDS} s"
            raise FetchError("timeout", message, retries=SOON[:1]) from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise _explain(error, url) from None

    async def _check(self, url: URL) -> str | None:
        """Refuse what may not be fetched. With a proxy, return the host's address if it is known."""
        if url.scheme not in ("http", "https") or not url.raw_host:
            raise FetchError(
                "scheme",
                f"only http and https are crawled, not {str(url)[:100]}",
                LinkState.BLOCKED,
            )
        self._guard.check_literal(url.raw_host)
        if self._proxy:
            # Behind a proxy, outside names often resolve only there.
            with suppress(socket.gaierror):
                found = await self._resolver.resolve(url.raw_host, url.port or 0)
                return found[0]["host"] if found else None
        return None

    def _own_headers(self, url: URL) -> dict[str, str]:
        """Find the operator's headers for this host, so that none follows a redirect to another."""
        by_host = {host.lower(): headers for host, headers in self._settings.host_headers.items()}
        found = by_host.get(str(url.origin())) or by_host.get(url.host_port_subcomponent or "", {})
        return {name: value.get_secret_value() for name, value in found.items()}


async def _read(reply: aiohttp.ClientResponse, most_bytes: int) -> tuple[bytes, bool]:
    """Read up to `most_bytes` of the body, and say whether there was more."""
    if not most_bytes:
        return b"", False
    body = bytearray()
    while len(body) <= most_bytes and (chunk := await reply.content.read(2**16)):
        body += chunk
    return bytes(body[:most_bytes]), len(body) > most_bytes


def _explain(error: Exception, url: URL) -> FetchError:
    host = url.host_port_subcomponent
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        detail = getattr(error.certificate_error, "verify_message", "")
        return FetchError(
            "tls", f"the certificate of {host} is not trusted ({detail}); see ACIRD_CRAWL_CA_FILE"
        )
    if isinstance(error, aiohttp.ClientSSLError):
        return FetchError("tls", f"no TLS connection to {host} could be made")
    if isinstance(error, aiohttp.ClientProxyConnectionError | aiohttp.ClientHttpProxyError):
        return FetchError(
            "proxy", "the proxy did not pass the request on; see ACIRD_PROXY", retries=SOON
        )
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return FetchError("dns", f"the name {url.host} was not found", retries=SOON[:1])
    if isinstance(error, aiohttp.ClientConnectorError):
        detail = (
            os.strerror(error.errno).lower() if error.errno and error.errno > 0 else "no answer"
        )
        return FetchError("connection", f"could not connect to {host}: {detail}", retries=SOON)
    if isinstance(error, ValueError):
        return FetchError("bad-address", "the address cannot be requested", LinkState.DEAD)
    return FetchError(
        "broken-answer",
        f"{host} broke off or garbled its answer ({type(error).__name__})",
        retries=SOON,
    )
