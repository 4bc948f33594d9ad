"""What the catalog knows of the pages that the index found."""

from collections.abc import Sequence

from acird.method.search.engine import decode_placement
from acird.method.search.page_phase import Candidate
from acird.storage.catalog.database import Connection
from acird.storage.catalog.filings import decode_soft_labels
from acird.storage.catalog.listings import PageFacts, get_facts
from acird.urls import shown


class FoundPages(dict[int, PageFacts]):
    def __init__(self, db: Connection) -> None:
        self._db = db

    def describe(self, hits: Sequence[tuple[int, float]]) -> list[Candidate]:
        """Make candidates of the engine's hits, but for those that are no longer visible."""
        if hits:
            self.update(get_facts(self._db, [page_id for page_id, _ in hits]))
        return [
            Candidate(
                page_id,
                score,
                decode_placement(facts.placement),
                decode_soft_labels(facts.soft_labels),
                facts.signature,
            )
            for page_id, score in hits
            if (facts := self.get(page_id))
        ]

    def link(self, page_id: int) -> dict[str, object]:
        """The values of a `PageLink`."""
        facts = self[page_id]
        return {"id": page_id, "url": shown(facts.url), "title": facts.title}
