"""Choose the filed pages to learn from, so that the miner's memory has a bound."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from acird.method.knowledge.taxonomy import Taxonomy
from acird.runtime.filing_rules import with_twins
from acird.storage.catalog.advice import advised_page_ids
from acird.storage.catalog.analyses import stored_sizes
from acird.storage.catalog.database import Connection
from acird.storage.catalog.filings import filed_in, rejected_in
from acird.storage.catalog.listings import filed_texts

# Training's memory follows the number of features, which is estimated from each page's size.
FEATURE_BUDGET = 10_000_000
_FEATURES_PER_PAGE, _MOST_FEATURES = 100, 4_000
_FIRST_PAGES, _LATEST_ADVICE = 20, 1_000
_SAMPLED = _FIRST_PAGES + 2


class FiledPage(NamedTuple):
    id: int
    words_digest: str
    text_digest: str
    labels: list[int]
    rejections: list[int]


def pages_to_learn(db: Connection, taxonomy: Taxonomy) -> list[FiledPage]:
    """All filed pages, or past the budget: the latest advice, each class's first pages, other advice, a fair sample."""
    newest_first = advised_page_ids(db)
    last_ranks = dict.fromkeys(newest_first, _FIRST_PAGES + 1)
    last_ranks |= dict.fromkeys(newest_first[:_LATEST_ADVICE], 0)
    seen: Counter[tuple[int, ...]] = Counter()
    ranked: list[tuple[int, int, FiledPage]] = []
    for place, page in enumerate(_filed_pages(db, taxonomy)):
        seen[first := tuple(page.labels[:1])] += 1
        rank = seen[first] if seen[first] <= _FIRST_PAGES else _SAMPLED
        rank = min(rank, last_ranks.get(page.id, _SAMPLED))
        if rank < _SAMPLED or len(ranked) * _FEATURES_PER_PAGE < FEATURE_BUDGET:
            ranked.append((rank, place, page))
    ranked.sort()
    sizes = stored_sizes(db, [page.id for _, _, page in ranked])
    spent = accumulate(
        _FEATURES_PER_PAGE + min(sizes.get(page.id, 0) / 4, _MOST_FEATURES) for _, _, page in ranked
    )
    kept = (each[1:] for each, total in zip(ranked, spent, strict=True) if total <= FEATURE_BUDGET)
    return [page for _, page in sorted(kept)]


def _filed_pages(db: Connection, taxonomy: Taxonomy) -> Iterator[FiledPage]:
    """Twins are one page here, with the filings of them all."""
    for page in filed_texts(db):
        learned = [filing for filing in page.filings if taxonomy.is_learned(filing.class_id)]
        if len(learned) > 1:
            learned = with_twins([], learned)
        if learned:
            labels, rejections = filed_in(learned), rejected_in(learned)
            yield FiledPage(page.id, page.words_digest, page.text_digest, labels, rejections)
