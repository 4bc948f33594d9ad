"""Find the pages most like one page."""

from acird.method.search.engine import AnyOf, Index, Phrase, Search, decode_placement
from acird.method.search.page_phase import POOL, Candidate, page_vector
from acird.results import PageLink
from acird.runtime.lexicon import load_lexicon
from acird.stages.retrieve.page_facts import FoundPages
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.pages import get_page

_SIMILAR_BY_TERMS = 12


def similar_pages(catalog: Catalog, index: Index, page_id: int, limit: int = 10) -> list[PageLink]:
    with catalog.read() as db:
        lexicon = load_lexicon(catalog, db, catalog.current(db).state)
        this = get_page(db, page_id)
        own = page_vector(this.signature, lexicon)
        heaviest = sorted(own, key=own.__getitem__)[-_SIMILAR_BY_TERMS:]
        telling = tuple(Phrase((term,)) for term in heaviest)
        [matches] = index.search(Search(AnyOf(telling), dict.fromkeys(telling, 1), POOL))
        shown_id, found = this.duplicate_of or this.id, FoundPages(db)
        others = found.describe([hit for hit in matches.hits if hit[0] != shown_id])
    own_classes = set(decode_placement(this.placement))

    def likeness(page: Candidate) -> float:
        vector = page_vector(page.signature, lexicon)
        cosine = sum(own.get(term, 0) * weight for term, weight in vector.items())
        return cosine if own_classes.isdisjoint(page.classes) else 2 * cosine

    nearest = sorted(others, key=likeness, reverse=True)[:limit]
    return [PageLink.model_validate(found.links[page.id]) for page in nearest]
