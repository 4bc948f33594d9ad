"""Choose the filed pages to learn from, so that the miner's memory has a bound."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import NamedTuple

from sqlalchemy import Connection, select

from acird.method.knowledge.taxonomy import Taxonomy
from acird.storage.catalog.analyses import stored_sizes
from acird.storage.catalog.filings import FiledBy
from acird.storage.catalog.tables import advice, filings, pages

# Training's memory follows the number of features, which is estimated from each page's size.
FEATURE_BUDGET = 10_000_000
_FEATURES_PER_PAGE, _MOST_FEATURES = 100, 4_000
_FIRST_PAGES, _LATEST_ADVICE = 20, 1_000
_SAMPLED = _FIRST_PAGES + 2


class FiledPage(NamedTuple):
    id: int
    words_digest: str
    content_digest: str
    labels: list[int]
    rejections: list[int]


def pages_to_learn(db: Connection, taxonomy: Taxonomy) -> list[FiledPage]:
    """Past the budget: the latest advice, each class's first pages, other advice, a fair sample."""
    standing = select(advice.c.page_id).where(advice.c.undone_at.is_(None))
    newest_first = db.scalars(standing.order_by(advice.c.id.desc())).all()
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
    """In the order of their keys, which is as good as random and does not depend on their ids."""
    facts = pages.c["id", "words_digest", "content_digest"]
    query = select(*facts, *filings.c["class_id", "rejected"]).join_from(pages, filings)
    query = query.where(pages.c.visible, filings.c.source != FiledBy.MODEL)
    rows = db.execute(
        query.order_by(pages.c.key, filings.c.class_id), execution_options={"yield_per": 10_000}
    )
    learned = (row for row in rows if taxonomy.is_learned(row[3]))
    for (page_id, words, content), own in groupby(learned, lambda row: row[:3]):
        page = FiledPage(page_id, words, content, [], [])
        for *_, class_id, rejected in own:
            (page.rejections if rejected else page.labels).append(class_id)
        yield page
