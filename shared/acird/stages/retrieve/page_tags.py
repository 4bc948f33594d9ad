"""The tags that people have given pages, with their counts."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from acird.method.search.filters import tag_mark
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.page_marks import all_tag_lines, duplicates_tag_lines

# Folding is most of the work of counting again after an edit.
_mark_of = lru_cache(maxsize=100_000)(tag_mark)


class TagCount(NamedTuple):
    name: str
    pages: int


def tag_counts(catalog: Catalog) -> list[TagCount]:
    """The commonest first. As in `tag:`, spellings of one tag count together, and twins once."""
    with catalog.read(snapshot=True) as db:
        stored = all_tag_lines(db), duplicates_tag_lines(db)
    return catalog.cache.get("tag counts", stored, lambda: _counted(*stored))


def tags_containing(catalog: Catalog, typed: str) -> list[TagCount]:
    part = tag_mark(typed).removeprefix("tag:")
    tags = tag_counts(catalog)
    return [tag for tag in tags if part in _mark_of(tag.name).removeprefix("tag:")]


def _counted(lines: str, of_duplicates: Iterable[tuple[int, str, str]]) -> list[TagCount]:
    spellings = Counter(lines.split("\n") if lines else ())
    counted: dict[int, set[str]] = defaultdict(set)
    for page_id, shown_lines, own_lines in of_duplicates:
        counted[page_id].update(map(_mark_of, shown_lines.split("\n")))
        new = [tag for tag in own_lines.split("\n") if _mark_of(tag) not in counted[page_id]]
        counted[page_id].update(map(_mark_of, new))
        spellings.update(new)
    names: dict[str, str] = {}
    totals: Counter[str] = Counter()
    for spelling, count in spellings.most_common():
        totals[names.setdefault(_mark_of(spelling), spelling)] += count
    return list(map(TagCount._make, totals.most_common()))
