"""What a box's tag, role, class and id say about its part in the page."""

import re
from enum import Enum, auto
from functools import lru_cache

from selectolax.lexbor import LexborNode


class Hint(Enum):
    MAIN = auto()
    ARTICLE = auto()
    # Looks like side text and is not: a footnote, a closed tab, the answer to a question.
    CONTENT = auto()
    MENU = auto()
    CONTENTS = auto()
    FOOTER = auto()
    SIDEBAR = auto()
    HIDDEN = auto()
    # These prove little by themselves: restaurants have menus, and bakers have cookies.
    HEADER = auto()
    MAYBE_MENU = auto()
    MAYBE_SIDEBAR = auto()
    MAYBE_NOTICE = auto()


_BY_TAG: dict[str | None, Hint] = {
    "main": Hint.MAIN,
    "article": Hint.ARTICLE,
    "nav": Hint.MENU,
    "search": Hint.MENU,
    "footer": Hint.FOOTER,
    "aside": Hint.SIDEBAR,
    "dialog": Hint.HIDDEN,
    "header": Hint.HEADER,
}
_BY_ROLE: dict[str | None, Hint] = {
    "main": Hint.MAIN,
    "article": Hint.ARTICLE,
    **dict.fromkeys(["note", "doc-footnote", "doc-endnotes", "tabpanel"], Hint.CONTENT),
    **dict.fromkeys(["navigation", "menu", "menubar", "search", "toolbar"], Hint.MENU),
    "doc-toc": Hint.CONTENTS,
    "contentinfo": Hint.FOOTER,
    "complementary": Hint.SIDEBAR,
    **dict.fromkeys(["dialog", "alertdialog"], Hint.HIDDEN),
    "banner": Hint.HEADER,
}
# Matched against one class or id, as its words with spaces between. The first match holds.
_NAME_PATTERNS = {
    Hint.MAYBE_NOTICE: r"cookie|consent|gdpr|\b(cc|cmp) ",
    Hint.CONTENT: r"footnote|accordion|\b(answer|faq|spoiler|tab (pane|panel|content))\b",
    # As in "has-sidebar", "menu-open" and "content-sidebar-wrap", which are not the thing itself.
    None: r"\b(has|with|without|no|not|is|open|item|content|layout)\b",
    Hint.FOOTER: r"footer|\b(foot|copyright|colophon)\b",
    Hint.HIDDEN: r"^(sr only|visually ?hidden|screen reader text|modal|popup)$",
    Hint.SIDEBAR: r"^side ?bar$",
    Hint.MAYBE_MENU: r"\bnav|nav\b|navbar|navigation|menu|crumb|\bskip"
    r"|\b(pager|pagination|toolbar|share|sharing|social|related)",
    Hint.MAYBE_SIDEBAR: r"side ?bar|\b(aside|newsletter|ads|advert|advertisement|promo)\b",
    Hint.HEADER: r"header\b|\b(masthead|banner|top ?bar)\b",
}
_BY_NAME = {hint: re.compile(pattern) for hint, pattern in _NAME_PATTERNS.items()}
_DIGITS = re.compile(r"\d+")
_NEVER_SIDE = (Hint.MAIN, Hint.ARTICLE, Hint.CONTENT)
_OTHER_SIGNS = frozenset({"role", "hidden", "aria-hidden", "style"})
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NAMES_CONTENTS = re.compile(r"\btoc\b|contents", re.IGNORECASE)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
# Longer ones are generated, and would only fill the cache.
_LONGEST_NAMES = 300


def hint_of(box: LexborNode) -> Hint | None:
    """The hint that a box gives, if any. A role counts before a tag, and a tag before a name."""
    attributes = box.attributes
    declared = _BY_TAG.get(box.tag)
    named = _hint_in_names(attributes.get("class")) or _hint_in_names(attributes.get("id"))
    if declared is None and _OTHER_SIGNS.isdisjoint(attributes):
        return named
    declared = _BY_ROLE.get(attributes.get("role"), declared)
    if declared in _NEVER_SIDE:
        return declared
    if named is Hint.CONTENT and declared in (None, Hint.SIDEBAR):
        return named
    if declared is Hint.MENU and _names_contents(attributes):
        return Hint.CONTENTS
    return Hint.HIDDEN if _is_hidden(attributes) else declared or named


@lru_cache(maxsize=2_000)
def _hint_in_names(names: str | None) -> Hint | None:
    # Ids such as "note17" and "note18" differ only in their digits, and are looked at once.
    return _hint_in_letters(_DIGITS.sub("", names[:_LONGEST_NAMES])) if names else None


@lru_cache(maxsize=10_000)
def _hint_in_letters(names: str) -> Hint | None:
    for name in names.split():
        words = " ".join(_WORD.findall(name)).lower()
        for hint, pattern in _BY_NAME.items():
            if pattern.search(words):
                if hint:
                    return hint
                break
    return None


def _names_contents(attributes: dict[str, str | None]) -> bool:
    names = (attributes.get(each) or "" for each in ("class", "id", "aria-label"))
    return any(map(_NAMES_CONTENTS.search, names))


def _is_hidden(attributes: dict[str, str | None]) -> bool:
    if "hidden" in attributes:
        return attributes["hidden"] != "until-found"
    style = attributes.get("style")
    return attributes.get("aria-hidden") == "true" or bool(style and _HIDING_STYLE.search(style))
