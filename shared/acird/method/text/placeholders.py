"""Recognise a page that stands in for the real one: a parked domain, a login form or a captcha."""

import re

from selectolax.lexbor import LexborHTMLParser

# An article on these subjects is longer than this.
_SHORT_CHARACTERS = 1_500
_VERY_SHORT_CHARACTERS = 600
_PARKED = re.compile(
    r"(?:this|the) domain(?: name)? (?:\S+\.\S+ )?(?:is|may be|has been) (?:for sale|parked)"
    r"|buy this domain|this domain(?: name)? has expired|\w\.[a-z]{2,} (?:is|may be) for sale"
    r"|(?:page|domain) is parked|(?:域名|網域).{0,6}(?:出售|轉讓|转让|已過期|已过期|已到期)",
    re.IGNORECASE,
)
_CAPTCHA = re.compile(
    r"(?:verify|verifying|confirm|prove) (?:that )?you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot)"
    r"|are you a (?:robot|human)\?|checking (?:your browser|if the site connection)"
    r"|(?:complete|solve) the (?:captcha|security check)|enable javascript and cookies to continue"
    r"|unusual traffic from|(?:完成|進行|进行)(?:人機|人机|安全)(?:驗證|验证)",
    re.IGNORECASE,
)
_LOGIN = re.compile(r"\b(?:log|sign)[ -]?(?:in|on)\b|登入|登录|登錄", re.IGNORECASE)


def placeholder_kind(tree: LexborHTMLParser, title: str, text: str) -> str | None:
    if len(text) > _SHORT_CHARACTERS:
        return None
    if _PARKED.search(f"{title}\n{text}"):
        return "a parked domain"
    if _CAPTCHA.search(f"{title}\n{text}"):
        return "a captcha"
    if tree.css_first("input[type=password i]"):
        # Many real pages have a login box in a corner, so it must be what the page is about.
        heading = tree.css_first("h1")
        about = f"{title} {heading.text() if heading else ''}"
        if _LOGIN.search(about) or (not about.strip() and len(text) < _VERY_SHORT_CHARACTERS):
            return "a login form"
    return None
