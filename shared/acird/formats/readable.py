"""A stored page as safe HTML: its main text with its structure, and nothing that runs or loads."""

import re
from functools import partial
from urllib.parse import urljoin

import nh3
from selectolax.lexbor import LexborHTMLParser, LexborNode

from acird.method.text.spans import parse_html, read_html
from acird.method.text.tags import DEFAULT_TAGS
from acird.urls import is_web

_HEADINGS = "h1 h2 h3 h4 h5 h6"
# These would pass for parts of the screen around the copy, so they become plain boxes.
_LANDMARKS = "article aside details footer form header main nav section summary"
_KEPT = (
    f"{_HEADINGS} {_LANDMARKS} p div br hr blockquote pre code kbd samp var figure figcaption "
    "ul ol li dl dt dd table caption thead tbody tfoot tr th td "
    "a b strong i em u s del ins sub sup small q cite abbr"
)
_ATTRIBUTES = {
    "a": {"href"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
# They scroll sideways, which a keyboard can do only to what has the focus.
_FOCUSABLE = {"pre": {"tabindex": "0"}, "table": {"tabindex": "0"}}
_UNREAD = [tag for tag, rule in DEFAULT_TAGS.items() if not rule.is_read and tag.isalpha()]
_LANDMARK_TAG = re.compile(f"<(/?)(?:{_LANDMARKS.replace(' ', '|')})>")
_HEADING_TAG = re.compile("<(/?)h([1-6])>")


def readable_html(html: str, url: str, title: str) -> str:
    """Strangers' HTML must come here through `formats.cap`. `title` is already on the screen."""
    tree = parse_html(html)
    if tree.body is None:
        return ""
    for image in tree.css("img"):
        alt = (image.attributes.get("alt") or "").strip()
        image.replace_with(f"[{alt}]" if alt else "")
    markup = read_html(tree, DEFAULT_TAGS)
    tree.strip_tags(_UNREAD)
    _drop_side_text(tree.body, _squashed(markup.side_text), _squashed(markup.text))
    _drop_needless(tree, title)
    clean = nh3.clean(
        tree.body.inner_html or "",
        tags=set(_KEPT.split()),
        clean_content_tags={*_UNREAD, "button", "textarea", "title"},
        attributes=_ATTRIBUTES | {"*": set()},
        attribute_filter=partial(_with_web_links_only, url),
        set_tag_attribute_values=_FOCUSABLE,
        url_schemes={"http", "https"},
        link_rel="noreferrer nofollow",
    )
    return _under_the_title(_LANDMARK_TAG.sub(r"<\1div>", clean))


def _drop_side_text(body: LexborNode, side: str, main: str) -> None:
    """Remove the boxes whose words search, too, takes for menus and notices."""
    waiting = list(body.iter()) if side else []
    while waiting:
        box = waiting.pop()
        text = _squashed(box.text())
        if text and text in side and text not in main:
            box.decompose()
        elif text and box.tag not in ("p", "pre"):
            waiting += box.iter()


def _drop_needless(tree: LexborHTMLParser, title: str) -> None:
    """Remove a heading that repeats the title, and links and headings that held only a picture."""
    if (first := tree.css_first("h1")) and _squashed(first.text()) == _squashed(title):
        first.decompose()
    # Inner ones first, since removing an element frees all that it holds.
    for each in reversed(tree.css(f"a, {_HEADINGS.replace(' ', ', ')}")):
        if not each.text().strip():
            each.decompose()


def _with_web_links_only(base: str, _tag: str, attribute: str, value: str) -> str | None:
    if attribute != "href":
        return value
    try:
        address = urljoin(base, value.strip())
        return address if is_web(address) and not value.startswith("#") else None
    except ValueError:
        return None


def _under_the_title(clean: str) -> str:
    """Number the headings from 2, skipping no level."""
    above: list[int] = []

    def renumbered(tag: re.Match[str]) -> str:
        if not tag[1]:
            level = int(tag[2])
            above[:] = [*(each for each in above if each < level), level]
        return f"<{tag[1]}h{min(len(above) + 1, 6)}>"

    return _HEADING_TAG.sub(renumbered, clean)


def _squashed(text: str) -> str:
    return "".join(text.split())
