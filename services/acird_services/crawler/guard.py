"""The address guard: the crawler connects only to public addresses, and to those it was allowed."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from acird.messages import Message
from acird.storage.catalog.page_values import LinkState
from acird_services.crawler.failures import FetchError

Address = IPv4Address | IPv6Address
# These carry an IPv4 address in their last bits, and lead there.
_IPV4_CARRIERS = [ip_network(each) for each in ("::ffff:0:0/96", "64:ff9b::/96")]
_GLOBAL_UNICAST = ip_network("2000::/3")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")
# Reading an address is slow enough to show when it is done for every request.
_REMEMBERED_HOSTS = 2_000


class Guard:
    """Refuse private addresses, except those allowed by host name, `*.domain`, address or network."""

    def __init__(self, allowed: Iterable[str]) -> None:
        self._names: set[str] = set()
        self._networks: list[IPv4Network | IPv6Network] = []
        for entry in allowed:
            try:
                self._networks.append(ip_network(entry.strip("[]"), strict=False))
            except ValueError:
                self._allow_host(entry)

    def check(self, host: str, address: str) -> None:
        found = _destination(address)
        if not (_is_public(found) or self._is_allowed(host, found)):
            where = host if host == str(found) else f"{host} ({found})"
            message = Message(
                "{0} is a private address; to crawl it, add it to ACIRD_ALLOW_HOSTS", where
            )
            raise FetchError("private-address", message, LinkState.BLOCKED)

    def check_literal(self, host: str) -> None:
        """Check a host that is already an address, which the resolver never sees."""
        if address := _literal_address(host):
            self.check(host, address)

    def _allow_host(self, entry: str) -> None:
        """Allow a host by name, also if it is written with a scheme or a port."""
        with suppress(ValueError):
            wildcard = "*." if entry.startswith(("*.", ".")) else ""
            url = entry if "://" in entry else f"http://{entry.lstrip('*.')}"
            host = URL(url).raw_host or ""
            if address := _literal_address(host):
                self._networks.append(ip_network(address))
            self._names.add(wildcard + host)

    def _is_allowed(self, host: str, address: Address) -> bool:
        labels = host.rstrip(".").split(".")
        wildcards = ["*." + ".".join(labels[at:]) for at in range(1, len(labels))]
        names = {".".join(labels), *wildcards}
        return bool(names & self._names) or any(address in network for network in self._networks)


@lru_cache(_REMEMBERED_HOSTS)
def is_private(address: str) -> bool:
    return not _is_public(_destination(address))


class GuardedResolver(AbstractResolver):
    """Resolve a name to its permitted addresses. aiohttp connects to these, and to no others."""

    def __init__(self, guard: Guard, resolver: AbstractResolver) -> None:
        self._guard, self._resolver = guard, resolver

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        found = await self._resolver.resolve(host, port, family)
        permitted, refusal = [], None
        for each in found:
            try:
                self._guard.check(host, each["host"])
                permitted.append(each)
            except FetchError as error:
                refusal = error
        if refusal and not permitted:
            raise refusal
        return permitted

    async def close(self) -> None:
        await self._resolver.close()


@lru_cache(_REMEMBERED_HOSTS)
def _literal_address(host: str) -> str | None:
    with suppress(ValueError):
        return str(ip_address(host.partition("%")[0]))
    # The system also takes 127.1, 0x7f000001 and 2130706433 as addresses.
    with suppress(OSError, ValueError):
        return socket.inet_ntoa(socket.inet_aton(host.rstrip(".")))
    return None


def _destination(written: str) -> Address:
    """Read an address. An IPv6 address that leads to an IPv4 one gives that."""
    address = ip_address(written.partition("%")[0])
    if isinstance(address, IPv4Address):
        return address
    if any(address in carrier for carrier in _IPV4_CARRIERS):
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.sixtofour or address


def _is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        return address.is_global and address in _GLOBAL_UNICAST
    return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS
