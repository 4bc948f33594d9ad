"""Find the waiting pages that are so like a page that one answer will do for all of them."""

from collections import Counter
from collections.abc import Collection, Sequence

from acird.method.knowledge.paths import format_path
from acird.method.search.lexicon import Lexicon
from acird.method.search.page_phase import page_vector
from acird.method.text.languages import get_language
from acird.results import PageLink
from acird.runtime.page_links import link_to
from acird.storage.catalog.analyses import get_runs
from acird.storage.catalog.database import Connection
from acird.storage.catalog.filings import get_filings, rejected_in
from acird.storage.catalog.page_parts import decode_runs
from acird.storage.catalog.page_values import StoredPage
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.reviews import Reason, Review, get_reviews, peer_signatures

# Pages are alike from this cosine. They share an answer unasked only if the model also leans to one
# class for both: copies of one form are as alike, yet differ in class. Both were tuned on training
# pages; see docs/benchmarks.md.
_LEAST_COSINE = 0.4
_LEAST_CONFIDENCE = 0.5
# A new class wants pages, so a stranger is shown with more distant ones. Set by judgement.
_LEAST_STRANGER_COSINE = 0.2
# Chosen bounds: on the work, and on what a person will check at a glance.
_COMPARED_PAGES = 300
_MOST = 5
_MOST_STRANGERS = 12


class Lookalike(PageLink):
    is_ticked: bool


class Lookalikes:
    """Compares a page with those that wait for the same reason, with the same first choice."""

    def __init__(self, db: Connection, lexicon: Lexicon) -> None:
        self._db, self._lexicon = db, lexicon
        self._peers: dict[tuple[str, int | None], dict[int, dict[str, float]]] = {}

    def of(self, page: StoredPage, review: Review, taken: Collection[int]) -> list[Lookalike]:
        """The most alike first, leaving out the `taken` pages."""
        least, most = _LEAST_COSINE, _MOST
        if review.reason == Reason.NO_CLASS:
            least, most = _LEAST_STRANGER_COSINE, _MOST_STRANGERS
        own = page_vector(page.signature, self._lexicon)
        cosines = {
            each: sum(own[term] * vector[term] for term in own.keys() & vector.keys())
            for each, vector in self._peers_of(review).items()
            if each != page.id and each not in taken
        }
        near = [each for each, cosine in cosines.items() if cosine >= least]
        ids = sorted(near, key=lambda each: -cosines[each])[:most]
        if not ids:
            return []
        rows, filings = get_pages(self._db, ids), get_filings(self._db, ids)
        reviews, found = get_reviews(self._db, ids), []
        for row in (rows[each] for each in ids):
            # A wall says nothing of its page, and a rejection sets a page apart from its peers.
            if row.doubted_content or rejected_in(filings[row.id]):
                continue
            is_ticked = min(review.confidence, reviews[row.id].confidence) >= _LEAST_CONFIDENCE
            found.append(Lookalike(**dict(link_to(row)), is_ticked=is_ticked))
        return found

    def class_for(self, page: StoredPage, others: Sequence[Lookalike]) -> str | None:
        """A new class's path, after the word of the page that weighs most in its whole group."""
        weights: Counter[str] = Counter()
        for member in [page, *get_pages(self._db, [each.id for each in others]).values()]:
            weights.update(page_vector(member.signature, self._lexicon))
        encoded = get_runs(self._db, [page.id]).get(page.id)
        spellings = {
            get_language(run.language).token(word): word
            for run in reversed(decode_runs(encoded) if encoded else [])
            for word in reversed(run.words)
            if len(word) > 1 and word[0].isalpha()
        }
        name = next((spellings[term] for term, _ in weights.most_common() if term in spellings), "")
        return format_path([name.capitalize() if name.islower() else name]) if name else None

    def _peers_of(self, review: Review) -> dict[int, dict[str, float]]:
        key = (review.reason, review.class_id)
        if key not in self._peers:
            found = peer_signatures(
                self._db, Reason(review.reason), review.class_id, _COMPARED_PAGES
            )
            self._peers[key] = {i: page_vector(each, self._lexicon) for i, each in found.items()}
        return self._peers[key]
