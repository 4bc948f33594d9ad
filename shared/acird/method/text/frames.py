"""A frameset and its frames, as the one page that a reader sees."""

from collections.abc import Sequence
from html import escape

from selectolax.lexbor import LexborHTMLParser

from acird.method.text.links import base_address, resolve
from acird.method.text.spans import parse_html


def join_frames(frameset: LexborHTMLParser, frames: Sequence[tuple[str, str]]) -> str:
    """`frames` are addresses with their HTML."""
    kept = frameset.css("title, meta[name]")
    head = "".join(node.html or "" for node in kept)
    return (
        f"<html><head>{head}</head><body>{''.join(_body(*each) for each in frames)}</body></html>"
    )


def _body(url: str, html: str) -> str:
    tree = parse_html(html)
    base = base_address(tree, url)
    for anchor in tree.css("a[href], area[href]"):
        anchor.attrs["href"] = resolve(base, anchor.attributes["href"]) or ""
    title = tree.css_first("title")
    heading = f"<h2>{escape(title.text())}</h2>" if title else ""
    return f"<div>{heading}{(tree.body and tree.body.inner_html) or ''}</div>"
