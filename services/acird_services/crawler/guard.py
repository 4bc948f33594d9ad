"""The address guard: the crawler connects only to public addresses, and to those it was allowed."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from acird.storage.catalog.pages import LinkState
from acird_services.crawler.failures import FetchError

Address = IPv4Address | IPv6Address
# These carry an IPv4 address in their last bits, and lead there.
_IPV4_CARRIERS = [ip_network(each) for each in ("::ffff:0:0/96", "64:ff9b::/96")]
_GLOBAL_UNICAST = ip_network("2000::/3")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")


class Guard:
    """An allowed entry is a host name, `*.domain`, an address or a network."""

    def __init__(self, allowed: Iterable[str]) -> None:
        self._names: set[str] = set()
        self._networks: list[IPv4Network | IPv6Network] = []
        for entry in allowed:
            try:
                self._networks.append(ip_network(entry.strip("[]"), strict=False))
            except ValueError:
                self._allow_host(entry)

    def check(self, host: str, address: str) -> None:
        found = _unwrapped(ip_address(address.partition("%")[0]))
        if not (_is_public(found) or self._is_allowed(host, found)):
            where = host if host == str(found) else f"{host} ({found})"
            message = f"{where} is a private address; to crawl it, add it to ACIRD_ALLOW_HOSTS"
            raise FetchError("private-address", message, LinkState.BLOCKED)

    def check_literal(self, host: str) -> None:
        """A host that is already an address is never resolved, so it is checked here."""
        if address := _literal_address(host):
            self.check(host, address)

    def _allow_host(self, entry: str) -> None:
        """People also write the scheme and the port."""
        with suppress(ValueError):
            wildcard = "*." * entry.startswith(("*.", "."))
            host = URL(entry if "://" in entry else f"http://{entry.lstrip('*.')}").raw_host or ""
            if address := _literal_address(host):
                self._networks.append(ip_network(address))
            self._names.add(wildcard + host)

    def _is_allowed(self, host: str, address: Address) -> bool:
        labels = host.rstrip(".").split(".")
        names = {".".join(labels), *("*." + ".".join(labels[at:]) for at in range(1, len(labels)))}
        return bool(names & self._names) or any(address in network for network in self._networks)


class GuardedResolver(AbstractResolver):
    """aiohttp connects to what this returns, so the address checked is the address used."""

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


def _literal_address(host: str) -> str | None:
    with suppress(ValueError):
        return str(ip_address(host.partition("%")[0]))
    # The system also takes 127.1, 0x7f000001 and 2130706433 as addresses.
    with suppress(OSError, ValueError):
        return socket.inet_ntoa(socket.inet_aton(host.rstrip(".")))
    return None


def _unwrapped(address: Address) -> Address:
    if isinstance(address, IPv6Address) and any(address in each for each in _IPV4_CARRIERS):
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return (isinstance(address, IPv6Address) and address.sixtofour) or address


def _is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        return address.is_global and address in _GLOBAL_UNICAST
    return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS
