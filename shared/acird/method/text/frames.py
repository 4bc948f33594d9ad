"""A frameset and its frames, as the one page that a reader sees."""

from collections.abc import Sequence
from html import escape

from selectolax.lexbor import LexborHTMLParser

from acird.method.text.links import base_address, resolve
from acird.method.text.spans import parse_html


def join_frames(frameset: LexborHTMLParser, frames: Sequence[tuple[str, str]]) -> str:
    """One page with the frameset's title and the bodies of `frames`, given as address and HTML."""
    head = "".join(node.html or "" for node in frameset.css("title, meta[name]"))
    body = "".join(_body(url, html) for url, html in frames)
    return f"<html><head>{head}</head><body>{body}</body></html>"


def _body(url: str, html: str) -> str:
    """A frame's body, with its title as a heading and its links made absolute."""
    tree = parse_html(html)
    base = base_address(tree, url)
    for anchor in tree.css("a[href], area[href]"):
        anchor.attrs["href"] = resolve(base, anchor.attributes["href"]) or ""
    title = tree.css_first("title")
    heading = f"<h2>{escape(title.text())}</h2>" if title else ""
    return f"<div>{heading}{(tree.body and tree.body.inner_html) or ''}</div>"
