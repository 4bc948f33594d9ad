"""Where a page points, and what it asks of robots."""

import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urldefrag, urljoin

from selectolax.lexbor import LexborHTMLParser

_REFRESH = re.compile(r"\s*(\d+)[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_PROMPT_REFRESH_SECONDS = 10
_ROBOT_NAMES = ("robots", "acird")


def base_address(tree: LexborHTMLParser, url: str) -> str:
    base = tree.css_first("base[href]")
    return (base and resolve(url, base.attributes["href"])) or url


def resolve(base: str, reference: str | None) -> str | None:
    """The absolute web address that `reference` names, without its fragment."""
    with suppress(ValueError):
        url = urldefrag(urljoin(base, re.sub(r"[\t\r\n]", "", reference or "").strip())).url
        if url.lower().startswith(("http://", "https://")):
            return url
    return None


def resolve_all(base: str, references: Iterable[str | None]) -> list[str]:
    distinct = dict.fromkeys((each or "").partition("#")[0] for each in references)
    return list(dict.fromkeys(filter(None, (resolve(base, each) for each in distinct if each))))


def followed_links(tree: LexborHTMLParser, url: str) -> list[str]:
    anchors = tree.css("a[href]:not([rel~=nofollow i]), area[href]")
    references = [anchor.attributes["href"] for anchor in anchors]
    references += [frame.attributes["src"] for frame in tree.css("iframe[src], frame[src]")]
    return resolve_all(base_address(tree, url), references)


def frame_addresses(tree: LexborHTMLParser, url: str) -> list[str]:
    frames = tree.css("frameset frame[src]")
    return resolve_all(base_address(tree, url), (frame.attributes["src"] for frame in frames))


def canonical_address(tree: LexborHTMLParser, url: str) -> str | None:
    link = tree.css_first("link[rel~=canonical i][href]")
    return resolve(base_address(tree, url), link.attributes["href"]) if link else None


def refresh_address(tree: LexborHTMLParser, url: str) -> str | None:
    """Where the page sends its reader at once, if anywhere else."""
    meta = tree.css_first("meta[http-equiv=refresh i][content]:not(noscript meta)")
    found = meta and _REFRESH.match(meta.attributes["content"] or "")
    if not found or len(found[1]) > 2 or int(found[1]) > _PROMPT_REFRESH_SECONDS:
        return None
    target = resolve(base_address(tree, url), found[2])
    return None if target == urldefrag(url).url else target


def robot_directives(tree: LexborHTMLParser | None, header: str) -> set[str]:
    """`header` has the X-Robots-Tag lines, each of which may name the robot that it is for."""
    lines = []
    for line in header.lower().splitlines():
        name, colon, rest = line.partition(":")
        is_named = (
            colon and re.fullmatch(r"[\w.-]+", name) and not name.startswith(("max-", "unav"))
        )
        if not is_named or name in _ROBOT_NAMES:
            lines.append(rest if is_named else line)
    for meta in tree.tags("meta") if tree else []:
        if (meta.attributes.get("name") or "").lower() in _ROBOT_NAMES:
            lines.append((meta.attributes.get("content") or "").lower())
    directives = {part.strip() for line in lines for part in line.split(",")}
    directives |= {word for part in directives if ":" not in part for word in part.split()}
    return directives | {"noindex", "nofollow"} if "none" in directives else directives
