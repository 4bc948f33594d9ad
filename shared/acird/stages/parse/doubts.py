"""Judge whether one fetch shows the page itself. A fetch in doubt never replaces good text."""

import re
from dataclasses import dataclass

from acird.messages import Message
from acird.method.text.placeholders import Placeholder, has_collapsed, keeps_text
from acird.urls import is_front_page, loose_form, place_of, site_of

# These must be whole steps of a path or a host name, so that /guides/oauth-setup is none.
_SIGN_IN = re.compile(
    r"(?:^|[/.])(?:log-?[io]n|sign[-_]?[io]n|sso|saml2?|o?auth2?|consent)(?:$|[/.])"
)
_ERROR = re.compile(r"/(?:errors?|[45]0[034]|not[-_]?found|maintenance)(?:\.\w+)?$")


@dataclass(frozen=True)
class Shown:
    """What an address showed at one fetch. `url` is where its redirects ended."""

    url: str
    title: str
    text: str
    asks_for_password: bool


def doubt_about_first(url: str, now: Shown, placeholder: Placeholder | None) -> str | None:
    """Why a page's first text is in doubt, if it is."""
    if placeholder and placeholder.is_sure:
        return Message("the address shows {0}", placeholder.kind)
    # With nothing to compare, a redirect to another site may be a short link doing its job.
    return _detour(url, now.url) if site_of(now.url) == site_of(url) else None


def doubt_about_change(
    url: str, before: Shown, now: Shown, placeholder: Placeholder | None, *, is_noindex: bool
) -> str | None:
    """Why a text that would replace a good one is in doubt, if it is."""
    if keeps_text(before.text, now.text):
        return None
    if placeholder:
        return Message("the address shows {0}", placeholder.kind)
    if loose_form(now.url) not in (loose_form(url), loose_form(before.url)):
        if detour := _detour(url, now.url):
            return detour
        if is_noindex or place_of(url).startswith(f"{place_of(now.url)}/"):
            return Message("the address leads to another page")
    if now.asks_for_password and not before.asks_for_password:
        return Message("the address shows a login form")
    if not (now.text or is_noindex):
        return Message("the address shows an empty page")
    if now.text and has_collapsed(before.text, now.text, has_new_title=now.title != before.title):
        return Message("the page has shrunk to a few words")
    return None


def _detour(asked: str, reached: str) -> str | None:
    """Describe a redirect that leads away from the page, and not to its new home."""
    if loose_form(asked) == loose_form(reached):
        return None
    if is_front_page(reached):
        return None if is_front_page(asked) else Message("the address leads to a front page")
    old_place, new_place = place_of(asked).lower(), place_of(reached).lower()
    if _SIGN_IN.search(new_place) and not _SIGN_IN.search(old_place):
        return Message("the address leads to a sign-in page")
    if _ERROR.search(new_place) and not _ERROR.search(old_place):
        return Message("the address leads to an error page")
    return None
