"""Decide when a page's scripts have shown what they will, and whether that is a page."""

import asyncio
import time
from dataclasses import dataclass, replace
from typing import Protocol

from acird.formats import cap
from acird.formats.pointers import rendered_words
from acird.messages import Message, joined
from acird.method.text.placeholders import has_few_words
from acird.method.text.shells import Words
from acird.storage.catalog.page_values import LinkState
from acird_services.crawler.browser.relay import Relay
from acird_services.crawler.failures import FetchError

# In seconds, and all set by judgement.
_LOOK_EVERY = 0.1
# A page is done when neither its text nor its requests have changed for this long.
_QUIET = 0.5
# A page with no words of its own gets longer, since it may be waiting for a timer.
_QUIET_WHILE_EMPTY = 5.0
# A page with words is not kept waiting by a request that is never answered, or by polling.
_PATIENCE = 15.0


class Tab(Protocol):
    async def text_length(self) -> int: ...
    async def html(self) -> str: ...


@dataclass(frozen=True)
class Departure:
    """A script has sent the reader to another address."""

    url: str


async def wait_for_view(tab: Tab, relay: Relay, before: Words) -> str | Departure:
    """Return the page's HTML once it has settled. `before` is what its shell showed."""
    lengths: set[int] = set()
    changed_at = time.monotonic()
    while True:
        await asyncio.sleep(_LOOK_EVERY)
        length = await tab.text_length()
        if relay.departure:
            return Departure(relay.departure)
        now = time.monotonic()
        # A clock or a slide show changes for ever, but soon repeats its lengths.
        if length not in lengths:
            lengths.add(length)
            changed_at = now
        quiet = 0.0 if relay.awaited else now - max(changed_at, relay.answered_at)
        is_stuck = now - max(changed_at, relay.progressed_at) >= _PATIENCE
        if quiet < _QUIET and not is_stuck:
            continue
        html = await tab.html()
        words = await asyncio.to_thread(cap.call, rendered_words, html)
        if _looks_done(words, before) or quiet >= _QUIET_WHILE_EMPTY:
            _refuse_unfinished(words, before, relay)
            return html
        await asyncio.sleep(_QUIET)


def _looks_done(words: Words, before: Words) -> bool:
    if words.own == before.own:
        return False
    return bool(words.own) and not (words.is_waiting and has_few_words(words.own))


def _refuse_unfinished(words: Words, before: Words, relay: Relay) -> None:
    """Raise if what a page shows is only what is left of a failure. Its last good text then stays."""
    if not has_few_words(words.own):
        return
    if relay.past_limit:
        raise relay.past_limit
    if passing := next((failure for failure in relay.failures if failure.retries), None):
        raise replace(passing)
    if not words.own and (words.is_waiting or words.whole in ("", before.whole)):
        causes = [failure.message for failure in relay.failures[:2]]
        message = joined(
            "{0}; {1}", [Message("the page is still empty after its scripts have run"), *causes]
        )
        raise FetchError("empty-page", message, LinkState.SUSPECT)
