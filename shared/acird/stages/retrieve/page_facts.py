"""What the catalog knows of the pages that the index found."""

from sqlalchemy import Connection, select

from acird.method.search.engine import decode_placement
from acird.method.search.page_phase import Candidate
from acird.results import PageLink
from acird.storage.catalog.bulk import among
from acird.storage.catalog.filings import decode_leanings
from acird.storage.catalog.pages import PageRow
from acird.storage.catalog.tables import pages
from acird.urls import shown

_FACTS = select(*pages.c["id", "url", "title", "placement", "leanings", "signature"]).where(
    among(pages.c.id), pages.c.visible
)


class PageFacts(dict[int, PageRow]):
    def __init__(self, db: Connection) -> None:
        self._db = db

    def describe(self, candidates: list[Candidate]) -> list[Candidate]:
        if candidates:
            found = self._db.execute(_FACTS, {"among": [page.id for page in candidates]})
            self.update((row[0], row) for row in found.all())
        known = [page for page in candidates if page.id in self]
        for page in known:
            *_, placement, leanings, page.signature = self[page.id]
            page.classes, page.soft_labels = decode_placement(placement), decode_leanings(leanings)
        return known

    def link(self, page_id: int) -> PageLink:
        _, url, title, *_ = self[page_id]
        return PageLink(id=page_id, url=shown(url), title=title)
