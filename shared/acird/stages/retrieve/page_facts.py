"""What the catalog knows of the pages that the index found."""

from collections.abc import Sequence

from acird.method.search.engine import decode_placement
from acird.method.search.page_phase import Candidate
from acird.storage.catalog.database import Connection
from acird.storage.catalog.filings import decode_soft_labels
from acird.storage.catalog.listings import get_facts
from acird.urls import shown


class FoundPages:
    """`links` has the values of a `PageLink` for each page that has been described."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self.links: dict[int, dict[str, object]] = {}
        self.with_twins: set[int] = set()

    def describe(self, hits: Sequence[tuple[int, float]]) -> list[Candidate]:
        """Make candidates of the engine's hits, but for those that are no longer visible."""
        scores, found = dict(hits), {}
        for page_id, url, title, placement, labels, signature, has_twins in get_facts(
            self._db, scores
        ):
            classes, soft_labels = decode_placement(placement), decode_soft_labels(labels)
            found[page_id] = Candidate(page_id, scores[page_id], classes, soft_labels, signature)
            self.links[page_id] = {"id": page_id, "url": shown(url), "title": title}
            if has_twins:
                self.with_twins.add(page_id)
        return [found[page_id] for page_id in scores if page_id in found]
