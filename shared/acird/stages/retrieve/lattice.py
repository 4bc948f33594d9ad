"""Browse the lattice, and the pages filed in it."""

from collections import Counter
from heapq import nlargest

from pydantic import Field

from acird.method.knowledge.labels import Languages
from acird.method.knowledge.taxonomy import Taxonomy
from acird.results import ClassName, ClassPath, PageLink, Result
from acird.runtime.class_counts import page_counts
from acird.runtime.class_picker import class_picker
from acird.storage.catalog.classes import get_successors, inbox_ids
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.filings import FiledBy
from acird.storage.catalog.listings import ClassMember, class_members
from acird.urls import shown

_OUTLINED = 5
_ALL = slice(None)


class NamedClass(Result):
    id: int
    path: ClassPath


class ClassSummary(NamedClass):
    """A class. `count` takes in the pages of descendants, each once."""

    name: ClassName
    parents: list[int]
    count: int
    child_count: int
    manual_only: bool
    inbox: bool
    deprecated: bool


class ListedPage(PageLink):
    by_model: bool
    confidence: float


class ClassDetail(ClassSummary):
    """`own_name` is the class's name whatever the reader's language."""

    own_name: str
    description: str
    labels: dict[str, list[str]]
    uri: str
    code: str | None
    trail: list[ClassSummary]
    other_parents: list[ClassSummary]
    children: list[ClassSummary]
    successors: list[ClassSummary] = Field(description="What a deprecated class was split into")
    own_count: int
    pages: list[ListedPage]


def list_classes(
    catalog: Catalog, *, containing: str = "", limit: int | None = None
) -> list[ClassSummary]:
    """List classes by path; with `containing`, the best matches first."""
    return find_classes(catalog, containing, slice(limit))[1]


def find_classes(catalog: Catalog, words: str, window: slice) -> tuple[int, list[ClassSummary]]:
    """How many classes match, and some of them."""
    with catalog.read() as db:
        current = catalog.current(db)
        counts = page_counts(catalog, db, current.taxonomy).by_class
    ids = class_picker(catalog, current).matching(words)
    return len(ids), [_summary(current.taxonomy, each, counts) for each in ids[window]]


def outline(
    catalog: Catalog, window: slice = _ALL, languages: Languages = (), under: int | None = None
) -> tuple[list[ClassSummary], dict[int, list[ClassSummary]]]:
    """The top classes or those `under` one, by their labels, and the largest few children of each."""
    with catalog.read() as db:
        taxonomy = catalog.current(db).taxonomy
        counts = page_counts(catalog, db, taxonomy).by_class
    largest = {
        top: nlargest(_OUTLINED, taxonomy.children(top), counts.__getitem__)
        for top in taxonomy.children_as_read(under, languages)[window]
    }
    children = {
        top: [_summary(taxonomy, each, counts) for each in own] for top, own in largest.items()
    }
    return [_summary(taxonomy, top, counts) for top in largest], children


def count_children(catalog: Catalog, class_id: int | None) -> int:
    """How many classes are directly under one; under None, the top classes."""
    with catalog.read() as db:
        return catalog.current(db).taxonomy.child_count(class_id)


def inboxes(catalog: Catalog) -> list[NamedClass]:
    with catalog.read() as db:
        taxonomy, ids = catalog.current(db).taxonomy, inbox_ids(db)
    return [NamedClass(id=each, path=taxonomy.path(each)) for each in ids if each in taxonomy]


def resolve_class(catalog: Catalog, path: str) -> int:
    with catalog.read() as db:
        return catalog.current(db).taxonomy.resolve(path)


def named_class(catalog: Catalog, class_id: int) -> NamedClass:
    with catalog.read() as db:
        taxonomy = catalog.current(db).taxonomy
    return NamedClass(id=taxonomy[class_id].id, path=taxonomy.path(class_id))


def surviving_class(catalog: Catalog, class_id: int) -> int:
    """The class itself or, if it was merged or deleted, the one that took its pages."""
    with catalog.read() as db:
        if class_id in catalog.current(db).taxonomy or not 0 < class_id < 2**63:
            return class_id
        return get_successors(db, [class_id]).get(class_id) or class_id


def class_detail(
    catalog: Catalog,
    class_id: int,
    limit: int = 50,
    offset: int = 0,
    *,
    children: slice = _ALL,
    languages: Languages = (),
) -> ClassDetail:
    """A class with some of its pages, and its children by their names in these languages."""
    with catalog.read() as db:
        taxonomy = catalog.current(db).taxonomy
        this, counts = taxonomy[class_id], page_counts(catalog, db, taxonomy).by_class
        own_count, members = class_members(db, class_id, limit, offset)
    below = taxonomy.children_as_read(class_id, languages)[children]
    return ClassDetail(
        **dict(_summary(taxonomy, class_id, counts)),
        own_name=this.name,
        description=this.description,
        labels={language: list(names) for language, names in this.labels.items()},
        uri=this.uri,
        code=this.code,
        trail=[_summary(taxonomy, each, counts) for each in taxonomy.trail(class_id)[:-1]],
        other_parents=[_summary(taxonomy, each, counts) for each in this.parents[1:]],
        children=[_summary(taxonomy, each, counts) for each in below],
        successors=[_summary(taxonomy, each, counts) for each in taxonomy.successors(class_id)],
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
        child_count=taxonomy.child_count(class_id),
        manual_only=taxonomy[class_id].manual_only,
        inbox=taxonomy[class_id].inbox,
        deprecated=taxonomy[class_id].deprecated,
    )


def _listed(member: ClassMember) -> ListedPage:
    return ListedPage(
        id=member.id,
        url=shown(member.url),
        title=member.title,
        by_model=member.source == FiledBy.MODEL,
        confidence=member.confidence,
    )
