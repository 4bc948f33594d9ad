"""Make XHTML's empty tags, such as `<script src="a.js"/>`, safe for an HTML parser."""

import re

# HTML ignores the slash, and these tags would then hide all the text that follows them.
_HIDING_TAG = re.compile(
    r"<(script|style|title|textarea|iframe|noscript|noframes|noembed|xmp|template|select|object"
    r"|applet|canvas|audio|video)(?:\s[^>]*+)?",
    re.IGNORECASE | re.ASCII,
)
# Tags are found by their ends, since few end like this.
_EMPTY_TAG_END = re.compile("/>")


def close_empty_tags(html: str) -> str:
    """Give each such tag an end tag, unless the page has one for it further on."""
    parts: list[str] = []
    copied = searched = 0
    for found in _EMPTY_TAG_END.finditer(html):
        slash, end = found.span()
        start, searched = html.rfind("<", searched, slash), end
        tag = _HIDING_TAG.fullmatch(html, start, slash) if start >= 0 else None
        if tag and not _is_closed_later(html, tag[1], end):
            parts += [html[copied:end], f"</{tag[1]}>"]
            copied = end
    return "".join([*parts, html[copied:]])


def _is_closed_later(html: str, name: str, place: int) -> bool:
    following = re.compile(rf"<(/?){name.lower()}[\s/>]", re.IGNORECASE).search(html, place)
    return bool(following and following[1])
