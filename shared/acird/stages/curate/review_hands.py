"""Hand an editor the next waiting pages: none that they hold already, and few that others hold."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from acird.errors import BackendDownError
from acird.runtime.lexicon import load_lexicon
from acird.stages.curate.lookalikes import Lookalike, Lookalikes
from acird.stages.curate.review import AUDIT_EVERY
from acird.storage.catalog.audits import OFFERED_PAGES, audit_sample, automatically_filed
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.review_claims import claimed_by_others, replace_claims
from acird.storage.catalog.reviews import (
    Reason,
    count_reviews,
    count_turns,
    get_reviews,
    review_order,
    still_waiting,
)
from acird.storage.catalog.state import read_state

# So many pages are looked at for each that is wanted, since some go along with an earlier one.
_SPARE = 4
# Only these pages are answered together, and have audits mixed in.
_IN_NO_CLASS = (Reason.UNFILED, Reason.NO_CLASS)


class Wish(NamedTuple):
    """What an editor asks for. They already hold the `held` pages, which take `ahead` answers."""

    editor: str
    reason: Reason
    turns: int
    held: Collection[int] = ()
    ahead: int = 0
    # A page to begin with, if it still waits.
    first: int | None = None
    # In a list, each page stands alone, and none is an audit.
    as_list: bool = False


class Turn(NamedTuple):
    """What one answer is about."""

    page_id: int
    reason: Reason
    lookalikes: list[Lookalike]
    new_class: str | None = None


class Hand(NamedTuple):
    turns: list[Turn]
    counts: dict[Reason, int]
    # The held pages that someone has answered meanwhile, or was handed first.
    lost: set[int]

    @property
    def page_ids(self) -> set[int]:
        along = {each.id for turn in self.turns for each in turn.lookalikes}
        return along | {turn.page_id for turn in self.turns}


def counts_apart(catalog: Catalog) -> dict[Reason, int]:
    with catalog.read() as db:
        return _counts_apart(db)


def next_hand(catalog: Catalog, wish: Wish) -> Hand:
    with catalog.read(snapshot=True) as db:
        counts, of_others = _counts_apart(db), claimed_by_others(db, wish.editor)
        lost = set(wish.held) - _waiting_among(db, wish.reason, wish.held)
        if counts[wish.reason] > len(of_others.union(wish.held)):
            lost |= of_others.intersection(wish.held)
        if not wish.turns:
            return Hand([], counts, lost)

        taken = of_others.union(wish.held)
        order = review_order(db, _listed_under(wish.reason), len(taken) + _SPARE * wish.turns)
        ids = [each for each in order if each not in taken]
        if not ids and not wish.held:
            # Only others' pages are left. Taken from the far end, they are met on only once.
            ids, taken = order[::-1], set()
        if wish.first and _waiting_among(db, wish.reason, [wish.first]):
            ids = list(dict.fromkeys([wish.first, *ids]))

        if wish.as_list or wish.reason not in _IN_NO_CLASS:
            turns: Iterator[Turn] = (Turn(each, wish.reason, []) for each in ids)
        else:
            lookalikes = Lookalikes(db, load_lexicon(catalog, db, read_state(db)))
            turns = _with_lookalikes(db, lookalikes, ids, wish.reason, taken)
            if counts[Reason.AUDIT] == OFFERED_PAGES:
                turns = _with_audits(db, turns, wish, taken)
        return Hand(list(islice(turns, wish.turns)), counts, lost)


def claim(catalog: Catalog, wish: Wish, hand: Hand) -> None:
    """Keep all that an editor now holds from being handed to others, for a while."""
    with suppress(BackendDownError):
        catalog.write_shared(
            replace_claims, wish.editor, hand.page_ids.union(wish.held) - hand.lost
        )


def _counts_apart(db: Connection) -> dict[Reason, int]:
    """How many pages wait for each reason, with no strangers among the unfiled."""
    counts = count_reviews(db)
    counts[Reason.UNFILED] -= counts[Reason.NO_CLASS]
    return counts


def _listed_under(reason: Reason) -> list[Reason]:
    return [reason, Reason.SPLIT] if reason is Reason.UNFILED else [reason]


def _waiting_among(db: Connection, reason: Reason, page_ids: Collection[int]) -> set[int]:
    waiting = still_waiting(db, _listed_under(reason), page_ids)
    if reason in (*_IN_NO_CLASS, Reason.AUDIT):
        waiting |= automatically_filed(db, page_ids)
    return waiting


def _with_lookalikes(
    db: Connection, lookalikes: Lookalikes, ids: list[int], reason: Reason, taken: set[int]
) -> Iterator[Turn]:
    rows, reviews, handed = get_pages(db, ids), get_reviews(db, ids), set[int]()
    for page_id in ids:
        if page_id in handed:
            continue
        page, review = rows[page_id], reviews.get(page_id)
        handed.add(page_id)
        if review is None or review.reason != reason:
            is_split = review and review.reason == Reason.SPLIT
            # Any other is an audit, which an editor who has undone its answer gets back.
            yield Turn(page_id, Reason.SPLIT if is_split else Reason.AUDIT, [])
        elif page.doubted_content:
            yield Turn(page_id, reason, [])
        else:
            alike = lookalikes.of(page, review, taken | handed)
            handed.update(each.id for each in alike)
            new_class = lookalikes.class_for(page, alike) if reason is Reason.NO_CLASS else None
            yield Turn(page_id, reason, alike, new_class)


def _with_audits(
    db: Connection, turns: Iterator[Turn], wish: Wish, taken: set[int]
) -> Iterator[Turn]:
    """Put an audit before some turns, so that the queue still ends with an unfiled page."""
    number = count_turns(db) + wish.ahead
    given = {wish.first}
    for turn in turns:
        number += 1
        if number % AUDIT_EVERY == 0 and turn.page_id != wish.first:
            free = (each for each in audit_sample(db) if each not in taken and each not in given)
            if page_id := next(free, None):
                given.add(page_id)
                number += 1
                yield Turn(page_id, Reason.AUDIT, [])
        yield turn
