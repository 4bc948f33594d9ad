"""Recognise a page that stands in for the real one: a wall, a parked domain or an error page.

The lengths were set by judgement. A wrong guess costs little: the page is still searchable.
"""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from acird.messages import Message
from acird.method.text.shells import is_shell
from acird.method.text.words import TOKEN, term_of

# A placeholder may have many links, but it has few sentences. An article about one has more.
_LONGEST_PLACEHOLDER = 1_500
_SENTENCE_CHARACTERS = 100
_MOST_PROSE = 600
_FEW_WORDS_CHARACTERS = 300
# A text that keeps this share of another's terms is that text, changed.
_KEPT_TERMS = 0.7


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE | re.MULTILINE)


_PARKED = Message("a parked domain")
_LOGIN_FORM = Message("a login form")
_ERROR_PAGE = Message("an error page")
NOT_FOUND = Message("a “not found” page")
_SAYS_NOT_FOUND = _any_of(
    r"(?:^| [|–—-] )(?:error )?(?:4(?:04|10)\W+)?(?:page |file )?not found(?:\W*$| [|–—-] )",
    r"^(?:error )?404\W*(?:error)?$|(?:can['’]t|cannot|couldn['’]t) find (?:that|the|this) page",
    r"\b(?:that|the|this) (?:requested )?page (?:you(?:['’]re| are| were)? \w+ (?:for )?)?"
    r"(?:(?:can|could|was)(?: ?not|n?['’]t) (?:be )?found|does(?: not|n['’]t) exist|no longer exists)",
    r"seite (?:wurde )?nicht gefunden|page introuvable|página no encontrada|страница не найдена",
    r"(?:頁面|页面|網頁|网页)(?:不存在|未找到)|找不到(?:頁面|页面|網頁|网页)",
)
_SIGNS = {
    _PARKED: _any_of(
        r"(?:this|the) domain(?: name)? (?:\S+\.\S+ )?(?:is|may be|has been) (?:for sale|parked)",
        r"buy this domain|this domain(?: name)? has expired|\w\.[a-z]{2,} (?:is|may be) for sale",
        r"(?:page|domain) is parked|(?:account|website|site) has been suspended",
        r"(?:域名|網域).{0,6}(?:出售|轉讓|转让|已過期|已过期|已到期)",
    ),
    Message("a captcha"): _any_of(
        r"(?:verify|verifying|confirm|prove) (?:that )?you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot)",
        r"are you a (?:robot|human)\?|checking (?:your browser|if the site connection)",
        r"(?:complete|solve) the (?:captcha|security check)|enable javascript and cookies to continue",
        r"unusual traffic from|(?:完成|進行|进行)(?:人機|人机|安全)(?:驗證|验证)",
    ),
    Message("a maintenance page"): _any_of(
        r"(?:down|closed|offline|unavailable) (?:for|due to)(?: \w+){0,2} maintenance",
        r"(?:under|undergoing|performing)(?: \w+){0,2} maintenance|in maintenance mode",
        r"^(?:site |scheduled )?maintenance(?: mode)?\W*$|temporarily (?:unavailable|offline|down)",
        r"(?:we'll|we’ll|will) be (?:right back|back (?:soon|shortly|online))",
        r"(?:site|page) is under construction|we(?: are|'re) updating (?:the|our) (?:web)?site",
        r"wartungsarbeiten|wartungsmodus|\ben (?:maintenance|mantenimiento)|\bem manutenção",
        r"\bin (?:manutenzione|onderhoud)|технически[ех] работ|техническом обслуживании|점검 ?중",
        r"(?:系統|系统|網站|网站|伺服器|服务器)(?:正在)?(?:維護|维护|升級|升级)中|メンテナンス中",
    ),
    _ERROR_PAGE: _any_of(
        r"page (?:you (?:are|were) looking for|you requested) (?:\w+ )?(?:not|n't|cannot|no longer)",
        r"^(?:[45]\d\d\W+)?(?:access denied|forbidden|service unavailable|bad gateway)\W*$",
        r"^(?:[45]\d\d\W+)?(?:too many requests|internal server error|something went wrong)\W*$",
        r"error establishing a database connection|^welcome to nginx|^apache2 \w+ default page",
        r"^(?:error )?[45]\d\d\W+(?:page |file )?not found(?:\W*$| [|–-] )",
        _SAYS_NOT_FOUND.pattern,
    ),
    _LOGIN_FORM: _any_of(
        r"(?:please|must|need to) (?:log|sign) ?in to (?:continue|view|see|read|access)",
        r"your session has expired|請先登入|请先登录",
    ),
    Message("a paywall"): _any_of(
        r"subscribe to (?:continue|keep) reading|only available to subscribers"
    ),
}
_LOGIN = _any_of(r"\b(?:log|sign)[ -]?(?:in|on)\b|登入|登录|登錄")
SHELL = Message("a page that needs JavaScript")


class Placeholder(NamedTuple):
    """What a page looks like. Unless that is `sure`, it may as well be a short article on one."""

    kind: str
    is_sure: bool


def find_placeholder(
    tree: LexborHTMLParser | None, title: str, text: str, side_text: str = ""
) -> Placeholder | None:
    if len(text) > _LONGEST_PLACEHOLDER:
        is_login = tree and _LOGIN.search(title) and asks_for_password(tree)
        return Placeholder(_LOGIN_FORM, is_sure=False) if is_login else None
    kind = _kind(tree, title, text)
    # A parked domain says so in a banner. Other signs in side text are a real page's dialogs.
    if not kind and len(side_text) <= _LONGEST_PLACEHOLDER and _SIGNS[_PARKED].search(side_text):
        kind = _PARKED
    prose = sum(len(block) for block in text.split("\n") if len(block) >= _SENTENCE_CHARACTERS)
    is_sure = prose <= _MOST_PROSE
    if kind and is_sure and _is_not_found(tree, title, text, kind):
        kind = NOT_FOUND
    return Placeholder(kind, is_sure) if kind else None


def has_few_words(text: str) -> bool:
    return len(text) <= _FEW_WORDS_CHARACTERS


def asks_for_password(tree: LexborHTMLParser | None) -> bool:
    return bool(tree and tree.css_first("input[type=password i]"))


def may_be_placeholder(text: str) -> bool:
    return len(text) <= _LONGEST_PLACEHOLDER


def has_collapsed(before: str, after: str, *, has_new_title: bool) -> bool:
    """Whether a text has given way to a far shorter one, as it would to a notice in any language."""
    if len(before) > _LONGEST_PLACEHOLDER and has_few_words(after):
        return True
    is_far_shorter = not has_few_words(before) and 2 * len(after) < len(before)
    return has_new_title and is_far_shorter and may_be_placeholder(after)


def keeps_text(before: str, after: str) -> bool:
    old = terms_in(before)
    return len(old & terms_in(after)) >= _KEPT_TERMS * len(old)


def terms_in(text: str) -> set[str]:
    return set(map(term_of, TOKEN.findall(text)))


def _is_not_found(tree: LexborHTMLParser | None, title: str, text: str, kind: str) -> bool:
    """Whether a placeholder says that the page is gone, and not that it is hidden or will be back."""
    if asks_for_password(tree) or _LOGIN.search(text):
        return False
    # Under such a title, "or is temporarily unavailable" is only a stock phrase.
    return bool(
        _SAYS_NOT_FOUND.search(title) or (kind == _ERROR_PAGE and _SAYS_NOT_FOUND.search(text))
    )


def _kind(tree: LexborHTMLParser | None, title: str, text: str) -> str | None:
    whole = f"{title}\n{text}"
    for kind, sign in _SIGNS.items():
        if sign.search(whole):
            return kind
    if tree and asks_for_password(tree):
        # Many real pages have a login box in a corner, so it must be what the page is about.
        heading = tree.css_first("h1")
        about = f"{title} {heading.text() if heading else ''}"
        if _LOGIN.search(about) or (not about.strip() and len(text) < _MOST_PROSE):
            return _LOGIN_FORM
    if tree and is_shell(tree):
        return SHELL
    return None
