"""Where a page points, and what it asks of robots."""

import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urldefrag, urljoin

from selectolax.lexbor import LexborHTMLParser

_REFRESH = re.compile(
    r"\s*(\d{1,2})(?:\.[\d.]*)?(?:\s*[;,]|\s)\s*+(?:url\s*=\s*)?+(?:'([^']*)|\"([^\"]*)|(.*))",
    re.IGNORECASE | re.DOTALL,
)
# A later refresh reloads a page that is meant to be read. A chosen bound.
_PROMPT_REFRESH_SECONDS = 10
# A fragment such as `#/tax` or `#!tax` names a view of an app, and not a place in a page.
_ROUTE = re.compile(r"#(?:!/?|/)[^/\s].*")
_ROBOT_NAMES = ("robots", "acird")


def base_address(tree: LexborHTMLParser, url: str) -> str:
    """The address against which the page's relative links are resolved."""
    base = tree.css_first("base[href]")
    return (base and resolve(url, base.attributes["href"])) or url


def resolve(base: str, reference: str | None) -> str | None:
    """The absolute web address that `reference` names, without its fragment."""
    # Browsers ignore tabs and line breaks in an address.
    reference = re.sub(r"[\t\r\n]", "", reference or "").strip()
    with suppress(ValueError):
        url = urldefrag(urljoin(base, reference)).url
        if url.lower().startswith(("http://", "https://")):
            return url
    return None


def resolve_all(base: str, references: Iterable[str | None]) -> list[str]:
    """The web addresses that these references name, each once."""
    # Resolving is slow, and many references differ only in their fragments.
    distinct = dict.fromkeys((each or "").partition("#")[0] for each in references)
    addresses = [resolve(base, each) for each in distinct if each]
    return list(dict.fromkeys(filter(None, addresses)))


def followed_links(tree: LexborHTMLParser, url: str) -> list[str]:
    """The addresses that a crawl goes on to, those of menus among them."""
    anchors = tree.css("a[href]:not([rel~=nofollow i]), area[href]")
    references = [anchor.attributes["href"] for anchor in anchors]
    references += [frame.attributes["src"] for frame in tree.css("iframe[src], frame[src]")]
    base = base_address(tree, url)
    return resolve_all(base, references) + _routes(base, references)


def is_route(url: str) -> bool:
    """Whether the address's fragment names a view of an app."""
    return "#" in url and bool(_ROUTE.fullmatch(url[url.index("#") :].strip()))


def _routes(base: str, references: Iterable[str | None]) -> list[str]:
    routes = []
    for reference in dict.fromkeys(each for each in references if each and "#" in each):
        if is_route(reference) and (page := resolve(base, reference)):
            routes.append(page + reference[reference.index("#") :].strip())
    return routes


def frame_addresses(tree: LexborHTMLParser, url: str) -> list[str]:
    frames = tree.css("frameset frame[src]")
    return resolve_all(base_address(tree, url), (frame.attributes["src"] for frame in frames))


def canonical_address(tree: LexborHTMLParser, url: str) -> str | None:
    link = tree.css_first("link[rel~=canonical i][href]")
    return resolve(base_address(tree, url), link.attributes["href"]) if link else None


def refresh_address(tree: LexborHTMLParser, url: str) -> str | None:
    """Where the page sends its reader at once, if anywhere else."""
    meta = tree.css_first("meta[http-equiv=refresh i][content]:not(noscript meta)")
    reference = refresh_reference(meta.attributes["content"] or "") if meta else None
    if not reference:
        return None
    target = resolve(base_address(tree, url), reference)
    return None if target == urldefrag(url).url else target


def refresh_reference(instruction: str) -> str | None:
    """The address in a Refresh header or tag, such as `0; url=/next`, if it is gone to at once."""
    found = _REFRESH.match(instruction)
    if not found or int(found[1]) > _PROMPT_REFRESH_SECONDS:
        return None
    return found[2] or found[3] or found[4] or None


def robot_directives(tree: LexborHTMLParser | None, header: str) -> set[str]:
    """What the page's `meta` tags and its X-Robots-Tag `header` ask of this robot."""
    lines = [_directives_for_us(line) for line in header.lower().splitlines()]
    for meta in tree.tags("meta") if tree else []:
        if (meta.attributes.get("name") or "").lower() in _ROBOT_NAMES:
            lines.append((meta.attributes.get("content") or "").lower())
    directives = {part.strip() for line in lines for part in line.split(",")}
    # Some pages part them with spaces. A directive with a colon has a value, and stays whole.
    directives |= {word for part in directives if ":" not in part for word in part.split()}
    return directives | {"noindex", "nofollow"} if "none" in directives else directives


def _directives_for_us(line: str) -> str:
    """A header's line may start with the name of the one robot that it is for."""
    name, colon, rest = line.partition(":")
    is_directive = name.startswith(("max-", "unavailable"))
    if not colon or is_directive or not re.fullmatch(r"[\w.-]+", name):
        return line
    return rest if name in _ROBOT_NAMES else ""
