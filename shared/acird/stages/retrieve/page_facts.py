"""What the catalog knows of the pages that the index found."""

from acird.method.search.engine import decode_placement
from acird.method.search.page_phase import Candidate
from acird.results import PageLink
from acird.storage.catalog.database import Connection
from acird.storage.catalog.filings import decode_soft_labels
from acird.storage.catalog.listings import PageFacts, get_facts
from acird.urls import shown


class FoundPages(dict[int, PageFacts]):
    def __init__(self, db: Connection) -> None:
        self._db = db

    def describe(self, candidates: list[Candidate]) -> list[Candidate]:
        """Fill in candidates from the catalog, and drop those that are no longer visible."""
        if candidates:
            found = get_facts(self._db, [page.id for page in candidates])
            self.update((facts.id, facts) for facts in found)
        known = [page for page in candidates if page.id in self]
        for page in known:
            facts = self[page.id]
            page.signature = facts.signature
            page.classes = decode_placement(facts.placement)
            page.soft_labels = decode_soft_labels(facts.soft_labels)
        return known

    def link(self, page_id: int) -> PageLink:
        facts = self[page_id]
        return PageLink(id=page_id, url=shown(facts.url), title=facts.title)
