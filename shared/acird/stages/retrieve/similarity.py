"""Find the pages most like one page."""

from acird.method.search.engine import AnyOf, Phrase, Ranking, decode_placement
from acird.method.search.page_phase import POOL, Candidate, page_vector
from acird.results import PageLink
from acird.runtime.lexicon import load_lexicon
from acird.runtime.system import System
from acird.stages.retrieve.page_facts import PageFacts
from acird.storage.catalog.pages import get_page

_SIMILAR_BY_TERMS = 12


def similar_pages(system: System, page_id: int, limit: int = 10) -> list[PageLink]:
    with system.catalog.read() as db:
        lexicon, rows = load_lexicon(system, db, system.current(db).state), PageFacts(db)
        this = get_page(db, page_id)
        own, own_classes = (
            page_vector(this.signature, lexicon),
            set(decode_placement(this.placement)),
        )
        telling = tuple(
            Phrase((term,)) for term in sorted(own, key=own.__getitem__)[-_SIMILAR_BY_TERMS:]
        )
        hits = system.index.search(AnyOf(telling), Ranking(telling), POOL).hits
        others = rows.describe([Candidate(each, score) for each, score in hits if each != page_id])

    def likeness(page: Candidate) -> float:
        cosine = sum(own.get(t, 0) * w for t, w in page_vector(page.signature, lexicon).items())
        return cosine * (1 if own_classes.isdisjoint(page.classes) else 2)

    return [rows.link(page.id) for page in sorted(others, key=likeness, reverse=True)[:limit]]
