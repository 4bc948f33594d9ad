"""Addresses: which ones are accepted, and when two name the same page."""

import hashlib
import re
from ipaddress import ip_address
from urllib.parse import quote, unquote, urlsplit

from yarl import URL

from acird import limits
from acird.errors import InputError, LimitError
from acird.messages import Message

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_BARE_HOST = re.compile(r"(?:localhost|[\w-]+(?:\.[\w-]+)+|[\w-]+(?=:\d))(?::\d+)?(?:[/?#]|$)")
# Surely valid, which spares most rows of an import the parsing of their address.
_PLAIN_HOST = r"https?://((?:(?!xn--)[a-z0-9-]{1,63}\.){1,4}[a-z]{2,20})"
_PLAIN_ORIGIN = re.compile(rf"{_PLAIN_HOST}(?:/|$)")
# Likewise, surely in its normal form: it has no query, escape or step such as `..`.
_PLAIN_ADDRESS = re.compile(rf"{_PLAIN_HOST}(?:/(?!\.)[A-Za-z0-9_.~-]*+)++")
_TRACKING = re.compile(r"(?:utm_[a-z]+|fbclid|gclid|msclkid|mc_[ce]id|igshid)=", re.IGNORECASE)
_INDEX_PAGE = re.compile(r"/(?:(?:index|default)\.(?:s?html?|php|aspx?))?$", re.IGNORECASE)
_FRONT_PAGE = re.compile(r"[^/?]+(?:/(?:home|[a-z]{2}-[a-zA-Z]{2,4}|en|de|es|fr|ja|zh))?\?")
_CREDENTIALS = re.compile(r"^(https?://)[^/?#]*@", re.IGNORECASE)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_REFERENCE = re.compile(r"([a-z][a-z0-9+.-]*:)?(//[^/?#]*)?([^?#]*)(.*)", re.IGNORECASE | re.DOTALL)
_ESCAPED_DOTS = re.compile(r"(?<![^/])(?:\.|%2e){1,2}(?![^/])", re.IGNORECASE)
# What browsers send as it is, besides letters, digits and `_.-~`.
_SAFE_IN_PATH = "!$%&'()*+,/:;=@[]|"
_SAFE_AFTER_PATH = _SAFE_IN_PATH + "?#^`{}"
# No real host is longer, and a database cannot index text of any length.
_LONGEST_HOST = 300
_BROWSER_SCHEMES = frozenset(
    "about blob chrome chrome-extension data edge javascript moz-extension place vbscript "
    "view-source".split()
)


def is_web(url: str) -> bool:
    return url[:8].lower().startswith(("http://", "https://"))


def is_loopback(host: str) -> bool:
    """Whether a host's name or IP address means this machine."""
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def is_browser_link(url: str) -> bool:
    """A bookmarklet, or a place inside the browser."""
    return url.partition(":")[0].strip().lower() in _BROWSER_SCHEMES and ":" in url


def check_identifier(url: str) -> str:
    """A page may be named by any identifier, such as a URN. Only web addresses are fetched."""
    url = url.strip()
    if not url:
        raise InputError("the address is empty")
    if is_browser_link(url):
        raise InputError("a {0}: link is not a page", url.partition(":")[0].lower())
    if len(url) > limits.URL_CHARACTERS:
        raise LimitError("the address is past the limit of {0:,} characters", limits.URL_CHARACTERS)
    if _CONTROLS.search(url):
        raise InputError("the address contains a control character")
    if is_web(url) and not _PLAIN_ORIGIN.match(url):
        _check_host(url)
    return url


def with_scheme(typed: str) -> str:
    """People leave out `https://`."""
    typed = typed.strip()
    return (
        f"https://{typed}"
        if _BARE_HOST.match(typed) and not (_SCHEME.match(typed) or is_browser_link(typed))
        else typed
    )


def check_web_address(typed: str) -> str:
    url = with_scheme(typed)
    if not is_web(url):
        raise InputError("only http and https addresses can be crawled: {0}", url[:200])
    return check_identifier(url)


def normalise(url: str) -> str:
    """The fragment stays: it may name a section with text of its own, or a route of an app."""
    if _PLAIN_ADDRESS.fullmatch(url) or not is_web(url):
        return url
    parsed = URL(url)
    query = "&".join(
        part for part in parsed.raw_query_string.split("&") if part and not _TRACKING.match(part)
    )
    fragment = parsed.raw_fragment and quote(unquote(parsed.raw_fragment))
    origin = f"{parsed.scheme}://{parsed.host_port_subcomponent}"
    return origin + parsed.raw_path + ("?" + query if query else "") + (fragment and "#" + fragment)


def as_requested(address: str, base: URL | None = None) -> URL:
    """The address to send: as it was given, but for the bytes that no request may hold.

    Servers may tell `%27` from an apostrophe, so no escape is undone. Bytes that are not UTF-8, as
    in a header, come as surrogates. Raises ValueError for an address that is not valid.
    """
    scheme, host, path, rest = _REFERENCE.findall(address.strip(" \t"))[0]
    path = quote(path, _SAFE_IN_PATH, errors="surrogateescape")
    path = _ESCAPED_DOTS.sub(lambda dots: unquote(dots[0]), path)
    rest = quote(rest, _SAFE_AFTER_PATH, errors="surrogateescape")
    if base is None or scheme:
        base = URL(scheme + host)
    elif host:
        base = URL(f"{base.scheme}:{host}")
    if not base.raw_host:
        return base
    if not path:
        path = base.raw_path or "/"
        if base.raw_query_string and not rest.startswith("?"):
            rest = f"?{base.raw_query_string}{rest}"
    elif not path.startswith("/"):
        path = f"{base.raw_path.rpartition('/')[0]}/{path}"
    # Joining resolves `..`, but it undoes the escapes of the base's path, so it starts at the root.
    return base.with_path("/").join(URL(f".{path}{rest}", encoded=True))


def text_address(title: str, text: str) -> str:
    """Name a text by its words, so that it is one page however often it comes, and never crawled."""
    words = f"{title}\n{text}".strip()
    return "urn:text:" + hashlib.sha256(words.encode(errors="replace")).hexdigest()[:16]


def page_key(url: str) -> str:
    return hashlib.sha256(normalise(url).encode()).hexdigest()[:32]


def loose_form(url: str) -> str:
    """Equal for addresses that are one page if they also have one body."""
    if not is_web(url):
        return url
    parts = urlsplit(normalise(url))
    return parts.netloc.removeprefix("www.") + _INDEX_PAGE.sub("", parts.path) + "?" + parts.query


def authority(url: str) -> str:
    """The host, with its port unless that is the usual one."""
    return URL(url).host_port_subcomponent or ""


def queue_host(url: str) -> str:
    """The name of the queue in which an address waits to be fetched. It is never empty."""
    return authority(url)[:_LONGEST_HOST] if is_web(url) else "-"


def site_of(url: str) -> str:
    if plain := _PLAIN_ORIGIN.match(url):
        return plain[1].removeprefix("www.")
    return (URL(url).raw_host or "").removeprefix("www.") if is_web(url) else ""


def shown(url: str) -> str:
    """The address without any password in it."""
    return _CREDENTIALS.sub(r"\1", url) if "@" in url else url


def _check_host(url: str) -> None:
    try:
        if not URL(url).host:
            raise ValueError(Message("it has no host"))
        urlsplit(url)
    except (ValueError, IndexError) as error:
        raise InputError("{0} is not a valid address: {1}", url[:200], error) from None


def place_of(url: str) -> str:
    """The site and path, which differ between pages that are truly unrelated."""
    return loose_form(url).partition("?")[0]


def is_front_page(url: str) -> bool:
    """Whether the address is a site's root, or the root of one of its languages."""
    return is_web(url) and bool(_FRONT_PAGE.fullmatch(loose_form(url)))
