"""How many pages are under each class.

No writer keeps these counts, since all would wait for the rows of the top classes. A reader scans
one narrow index, and works out again only what differs from its last reading.
"""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.engine import decode_placement
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.listings import placements


class PageCounts(NamedTuple):
    """`by_class` counts each page once, however many of a class's descendants hold it."""

    taxonomy: Taxonomy
    by_placement: dict[str, int]
    by_class: Counter[int]

    def under_any(self, class_ids: Collection[int]) -> int:
        if len(class_ids) <= 1:
            return sum(self.by_class[each] for each in class_ids)
        below = set().union(*map(self.taxonomy.subtree, class_ids))
        return sum(self.by_placement[each] for each in self._placements_in(below))

    def renewed(self, taxonomy: Taxonomy, by_placement: dict[str, int]) -> "PageCounts":
        old = self.taxonomy
        moved = {i for i in taxonomy.changed_since(old) if taxonomy.lineage(i) != old.lineage(i)}
        stale = self._placements_in(moved)
        if by_placement != self.by_placement:
            stale |= {each for each, _ in by_placement.items() ^ self.by_placement.items()}
        by_class = self.by_class.copy() if stale else self.by_class
        for each in stale:
            own = decode_placement(each)
            if pages := self.by_placement.get(each):
                for class_id in old.covering(own):
                    by_class[class_id] -= pages
            if pages := by_placement.get(each):
                for class_id in taxonomy.covering(own):
                    by_class[class_id] += pages
        return PageCounts(taxonomy, by_placement, by_class)

    def _placements_in(self, class_ids: set[int]) -> set[str]:
        if not class_ids:
            return set()
        return {own for own in self.by_placement if not class_ids.isdisjoint(decode_placement(own))}


def page_counts(catalog: Catalog, db: Connection, taxonomy: Taxonomy) -> PageCounts:
    now = placements(db)

    def renewed(earlier: PageCounts | None) -> PageCounts:
        return (earlier or PageCounts(taxonomy, {}, Counter())).renewed(taxonomy, now)

    return catalog.cache.renew("page counts", renewed)
