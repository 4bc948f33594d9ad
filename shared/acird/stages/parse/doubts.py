"""Judge whether one fetch shows the page itself. A fetch in doubt never replaces good text."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from acird.method.text.placeholders import Placeholder, has_collapsed, has_few_words, keeps_text
from acird.urls import is_front_page, loose_form, place_of, site_of

_SIGN_IN_PATH = re.compile(r"\b(?:log-?[io]n|sign[-_]?[io]n|sso|saml|o?auth2?|authorize|consent)\b")


@dataclass(frozen=True)
class Fetch:
    """What one fetch of `url` came to. `good_url` is where the last good one ended."""

    url: str
    final_url: str
    good_url: str | None
    text: str
    placeholder: Placeholder | None
    is_noindex: bool


def doubt_about(fetch: Fetch, good_text: Callable[[], str]) -> str | None:
    """Why the fetch is in doubt, if it is. The last good text is read only when it is needed."""
    detour = _detour(fetch)
    # It takes a sign of trouble, or a very short text, to be worth reading the old one.
    if not (detour or fetch.placeholder or has_few_words(fetch.text)):
        return None
    if before := good_text():
        if keeps_text(before, fetch.text):
            return None
        if fetch.placeholder:
            return f"the address shows {fetch.placeholder.kind}"
        if detour or fetch.is_noindex:
            return detour
        if not fetch.text:
            return "the address shows an empty page"
        return "the page has shrunk to a few words" if has_collapsed(before, fetch.text) else None
    if fetch.placeholder and fetch.placeholder.is_sure:
        return f"the address shows {fetch.placeholder.kind}"
    # With nothing to compare, a redirect to another site may be a short link doing its job.
    return detour if site_of(fetch.final_url) == site_of(fetch.url) else None


def _detour(fetch: Fetch) -> str | None:
    """Describe a redirect that leads away from the page, and not to its new home."""
    asked, reached = place_of(fetch.url), place_of(fetch.final_url)
    is_as_before = fetch.good_url and loose_form(fetch.good_url) == loose_form(fetch.final_url)
    if (
        is_as_before
        or is_front_page(fetch.url)
        or loose_form(fetch.url) == loose_form(fetch.final_url)
    ):
        return None
    if is_front_page(fetch.final_url):
        return "the address leads to a front page"
    if asked == reached:
        return None
    if _SIGN_IN_PATH.search(reached.lower()) and not _SIGN_IN_PATH.search(asked.lower()):
        return "the address leads to a sign-in page"
    # Many sites shorten an address as a matter of course, so this counts only as a change.
    if fetch.good_url and (fetch.is_noindex or asked.startswith(f"{reached}/")):
        return "the address leads to another page"
    return None
