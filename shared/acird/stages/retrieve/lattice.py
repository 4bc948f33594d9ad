"""Browse the lattice, and the pages filed in it."""

from collections import Counter
from heapq import nlargest

from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.tree import subtree_counts
from acird.method.text.words import fold_spelling
from acird.results import ClassPath, PageLink, Result
from acird.storage.catalog.classes import get_successors
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.filings import FiledBy
from acird.storage.catalog.listings import ClassMember, class_members, placements
from acird.urls import shown

_OUTLINED = 5


class ClassSummary(Result):
    """A class. `count` takes in the pages of descendants, each once."""

    id: int
    path: ClassPath
    name: str
    parents: list[int]
    count: int
    child_count: int
    manual_only: bool
    inbox: bool


class ListedPage(PageLink):
    by_model: bool
    confidence: float


class ClassDetail(ClassSummary):
    description: str
    labels: dict[str, list[str]]
    uri: str
    code: str | None
    trail: list[ClassSummary]
    other_parents: list[ClassSummary]
    children: list[ClassSummary]
    own_count: int
    pages: list[ListedPage]


def list_classes(
    catalog: Catalog, *, containing: str = "", limit: int | None = None
) -> list[ClassSummary]:
    """List classes by path; with `containing`, the best matches first."""
    with catalog.read() as db:
        taxonomy = catalog.current(db).taxonomy
        counts = subtree_counts(placements(db), taxonomy)
    ids = [each.id for each in taxonomy]
    ids.sort(key=lambda each: taxonomy.path(each).casefold().split("/"))
    if words := fold_spelling(containing).replace("/", " ").split():
        ids = _matching(taxonomy, ids, words)
    return [_summary(taxonomy, each, counts) for each in ids[:limit]]


def outline(catalog: Catalog) -> tuple[list[ClassSummary], dict[int, list[ClassSummary]]]:
    """The top classes, and the largest few children of each."""
    with catalog.read() as db:
        taxonomy = catalog.current(db).taxonomy
        counts = subtree_counts(placements(db), taxonomy)
    largest = {
        top: nlargest(_OUTLINED, taxonomy.children(top), counts.__getitem__)
        for top in taxonomy.children(None)
    }
    children = {
        top: [_summary(taxonomy, each, counts) for each in own] for top, own in largest.items()
    }
    return [_summary(taxonomy, top, counts) for top in largest], children


def resolve_class(catalog: Catalog, path: str) -> int:
    with catalog.read() as db:
        return catalog.current(db).taxonomy.resolve(path)


def surviving_class(catalog: Catalog, class_id: int) -> int:
    """The class itself or, if it was merged or deleted, the one that took its pages."""
    with catalog.read() as db:
        if class_id in catalog.current(db).taxonomy or not 0 < class_id < 2**63:
            return class_id
        return get_successors(db, [class_id]).get(class_id) or class_id


def class_detail(catalog: Catalog, class_id: int, limit: int = 50, offset: int = 0) -> ClassDetail:
    with catalog.read() as db:
        taxonomy = catalog.current(db).taxonomy
        this, counts = taxonomy[class_id], subtree_counts(placements(db), taxonomy)
        own_count, members = class_members(db, class_id, limit, offset)
    trail = list(this.parents[:1])
    while trail and (above := taxonomy[trail[0]].parents):
        trail.insert(0, above[0])
    return ClassDetail(
        **dict(_summary(taxonomy, class_id, counts)),
        description=this.description,
        labels={language: list(names) for language, names in this.labels.items()},
        uri=this.uri,
        code=this.code,
        trail=[_summary(taxonomy, each, counts) for each in trail],
        other_parents=[_summary(taxonomy, each, counts) for each in this.parents[1:]],
        children=[_summary(taxonomy, each, counts) for each in taxonomy.children(class_id)],
        own_count=own_count,
        pages=list(map(_listed, members)),
    )


def _summary(taxonomy: Taxonomy, class_id: int, counts: Counter[int]) -> ClassSummary:
    return ClassSummary(
        id=class_id,
        path=taxonomy.path(class_id),
        name=taxonomy[class_id].name,
        parents=list(taxonomy[class_id].parents),
        count=counts[class_id],
        child_count=len(taxonomy.children(class_id)),
        manual_only=taxonomy[class_id].manual_only,
        inbox=taxonomy[class_id].inbox,
    )


def _matching(taxonomy: Taxonomy, ids: list[int], words: list[str]) -> list[int]:
    names = {each: fold_spelling(" ".join(taxonomy[each].names)) for each in ids}
    whole = {each: f"{fold_spelling(taxonomy.path(each))} {names[each]}" for each in ids}
    found = [each for each in ids if all(word in whole[each] for word in words)]
    return sorted(
        found, key=lambda i: (not names[i].startswith(words[-1]), words[-1] not in names[i])
    )


def _listed(member: ClassMember) -> ListedPage:
    return ListedPage(
        id=member.id,
        url=shown(member.url),
        title=member.title,
        by_model=member.source == FiledBy.MODEL,
        confidence=member.confidence,
    )
