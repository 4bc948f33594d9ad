"""Recognise a shell: a page that has next to nothing to say until its scripts have run.

The signs and lengths were set by judgement. A page's own words are those outside its header,
menus, footer, headings and notices.
"""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

# A page with more of its own words than this is worth reading as it is.
_FEW_WORDS_CHARACTERS = 300
# Real pages have spinners and notices too, so these count only beside a sentence or less.
_SENTENCE_CHARACTERS = 100
# Longer than the descriptions that projects' templates come with.
_TELLING_DESCRIPTION = 80

_SCRIPTS = (
    "script:is(:not([type]), [type=''], [type=module i], [type*=javascript i], [type*=babel i])"
)
_UNSEEN = "title, script, style, noscript, template, svg, [hidden]"
_SURROUNDINGS = (
    "header, nav, footer, aside, dialog, button, h1, h2, h3, [role=banner], [role=navigation], "
    "[role=contentinfo], [role=dialog], #header, #footer, .header, .footer, .navbar, .skip-link, "
    "div[id*=cookie i], div[class*=cookie i]"
)
_APP_ROOTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #q-app, #svelte, #react-root, #swagger-ui, "
    "app-root, main, [ng-view], [ui-view], router-view, redoc"
)
_NAMED_BOXES = "body :is(div, section, article, ul, ol, table, tbody)[id]"
_SPINNERS = (
    "body :is([class*=spinner i], [id*=spinner i], [class*=skeleton i], [class~=loader i], "
    "[class~=loading i], #loader, #loading, [role=progressbar], [aria-busy=true])"
)
_MEDIA = "img, video, audio, iframe, embed, object, canvas, input"

_COUNTS_VISITS = re.compile(
    r"google-analytics|googletagmanager|gtag[(/]|dataLayer|\b_gaq\b|\b_paq\b|matomo|piwik|plausible"
    r"|umami|statcounter|goatcounter|hm\.baidu|cloudflareinsights|adsbygoogle|\banalytics(?:\.min)?\.js",
    re.IGNORECASE,
)
# An app's own code may count visits as well, but is longer than a pasted snippet or writes to the page.
_SNIPPET_CHARACTERS = 1_000
_WRITES = re.compile(r"innerHTML|innerText|textContent|document\.write|\.append\(|fetch\(")
_WAITING = re.compile(
    r"\W*(?:loading|please wait|redirecting|initiali[sz]ing|chargement|cargando|wird geladen|загрузка)"
    r"(?:\W*|[\w ,]{0,40}(?:…|\.\.\.)\W*|\W+please wait\W*)"
    r"|\W*(?:正在)?(?:載入|加载|加載|読み込み)中?\W*",
    re.IGNORECASE,
)
# In any language, if it is all that a page says.
_TRAILS_OFF = re.compile(r"[\w ]{1,30}(?:…|\.\.\.)")
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?:please|need to|must) (?:enable|turn on|activate) javascript|^\W*enable javascript"
    r"|(?:this|the) \w+ (?:requires|needs) javascript|without javascript enabled"
    r"|javascript (?:is (?:required|disabled|not available)|must be enabled)"
    r"|(?:啟用|启用|開啟|开启) ?javascript",
    re.IGNORECASE,
)
_NOTICE_CHARACTERS = 200


class Words(NamedTuple):
    """What a page shows. `is_waiting` says that it also shows "Loading…" or asks for JavaScript."""

    whole: str
    own: str
    is_waiting: bool


def is_shell(tree: LexborHTMLParser) -> bool:
    if all(map(_only_counts_visits, tree.css(_SCRIPTS))) or _says_enough(tree):
        return False
    words = words_of(tree)
    if words.is_waiting or any(map(_is_empty, tree.css(_APP_ROOTS))):
        return True
    if len(words.own) > _SENTENCE_CHARACTERS:
        return False
    if tree.css_first(_SPINNERS) or _has_notice(tree):
        return True
    if words.own:
        return False
    is_blank = not (words.whole or tree.css_first(_MEDIA))
    return is_blank or any(map(_is_empty, tree.css(_NAMED_BOXES)))


def says_nothing(shell: LexborHTMLParser) -> bool:
    """Whether a shell has neither words of its own nor a description by which to find it."""
    descriptions = shell.css("meta[name=description i], meta[property='og:description']")
    longest = max((len(meta.attributes.get("content") or "") for meta in descriptions), default=0)
    return longest < _TELLING_DESCRIPTION and not words_of(shell).own


def words_of(tree: LexborHTMLParser) -> Words:
    if tree.body is None:
        return Words("", "", is_waiting=False)
    lines = list(_lines(tree.body))
    whole = [line for line, _ in lines]
    own = [line for line, is_own in lines if is_own]
    waiting = set(filter(_is_waiting, whole))
    if len(own) == 1 and _TRAILS_OFF.fullmatch(own[0]):
        waiting.add(own[0])
    return Words(
        whole=" ".join(line for line in whole if line not in waiting),
        own=" ".join(line for line in own if line not in waiting),
        is_waiting=bool(waiting),
    )


def _says_enough(tree: LexborHTMLParser) -> bool:
    """Whether the page has more than a few words of its own. It reads no further than it must."""
    lengths = (len(line) for line, is_own in _lines(tree.body) if is_own) if tree.body else ()
    return any(total > _FEW_WORDS_CHARACTERS for total in accumulate(lengths))


def _lines(body: LexborNode) -> Iterator[tuple[str, bool]]:
    """Yield each text that a reader sees, and whether it is the page's own."""
    unseen = {node.mem_id for node in body.css(_UNSEEN)}
    surroundings = {node.mem_id for node in body.css(_SURROUNDINGS)}
    to_visit = [(body.first_child, True)]
    while to_visit:
        node, is_own = to_visit.pop()
        if node is None:
            continue
        to_visit.append((node.next, is_own))
        if (text := node.text_content) is not None:
            if line := " ".join(text.split()):
                yield line, is_own
        elif node.mem_id not in unseen:
            to_visit.append((node.first_child, is_own and node.mem_id not in surroundings))


def _is_waiting(line: str) -> bool:
    if len(line) > _NOTICE_CHARACTERS:
        return False
    return bool(_WAITING.fullmatch(line) or _ASKS_FOR_SCRIPTS.search(line))


def _only_counts_visits(script: LexborNode) -> bool:
    code = script.attributes.get("src") or script.text()
    is_snippet = len(code) <= _SNIPPET_CHARACTERS and not _WRITES.search(code)
    return is_snippet and bool(_COUNTS_VISITS.search(code))


def _has_notice(tree: LexborHTMLParser) -> bool:
    """Whether the page tells readers without JavaScript that they miss more than its comments."""
    notices = (node.text().lower() for node in tree.css("noscript"))
    return any("javascript" in notice and "comment" not in notice for notice in notices)


def _is_empty(box: LexborNode) -> bool:
    return not box.text(strip=True) and not box.css_first(_MEDIA)
