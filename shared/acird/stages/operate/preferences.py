"""What editors can set: the weights of HTML tags, the term base, and the target precision."""

import re
from collections.abc import Iterable, Mapping, Sequence

from acird.errors import InputError
from acird.method.text.chinese import HAN, simplify
from acird.method.text.tags import DEFAULT_TAGS, PLAIN_WEIGHT, SKIPPABLE, TagKind, TagRule
from acird.results import Result
from acird.runtime.schedule import request_learning, request_rescan
from acird.settings import Settings
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.state import new_stamp, read_state, set_state
from acird.storage.catalog.terms import (
    Term,
    TermSource,
    delete_terms,
    frequent_queries,
    get_terms,
    store_terms,
)

_TAG_NAME = re.compile(r"!doctype|(?:meta:)?[a-z][a-z0-9:._-]{0,63}")
_CHINESE_TERM = re.compile(f"[{HAN}]{{2,16}}")
_LEAST_QUERIES = 5
LOWEST_TARGET, HIGHEST_TARGET = 0.5, 0.999


class TagWeight(Result):
    tag: str
    kind: TagKind
    weight: float


class TermEntry(Result):
    """A `proposed` term is often searched for, and takes effect when an editor adds it."""

    term: str
    source: TermSource
    banned: bool = False
    proposed: bool = False
    queries: int = 0


def list_tags(catalog: Catalog) -> list[TagWeight]:
    with catalog.read() as db:
        table = read_state(db).tags
    tags = [TagWeight(tag=tag, kind=rule.kind, weight=rule.weight) for tag, rule in table.items()]
    return sorted(tags, key=lambda each: (list(TagKind).index(each.kind), -each.weight, each.tag))


def get_tag(catalog: Catalog, tag: str) -> TagWeight:
    tag = _tag_name(tag)
    with catalog.read() as db:
        rule = read_state(db).tags.get(tag, SKIPPABLE)
    return TagWeight(tag=tag, kind=rule.kind, weight=rule.weight)


def set_tag(catalog: Catalog, tag: str, kind: TagKind | None, weight: float | None = None) -> None:
    """With neither kind nor weight, the tag goes back to its default. Pages are analysed again."""
    tag = _tag_name(tag)
    rule = DEFAULT_TAGS.get(tag, SKIPPABLE)
    if kind or weight is not None:
        kind = kind or TagKind.INFORMATIVE
        if weight is None or kind is not TagKind.INFORMATIVE:
            weight = PLAIN_WEIGHT
        rule = TagRule(kind, weight)
    with catalog.write() as db:
        changes = read_state(db).tag_changes | {tag: (rule.kind, rule.weight)}
        if rule == DEFAULT_TAGS.get(tag, SKIPPABLE):
            del changes[tag]
        set_state(db, tag_changes=changes, analyser_stamp=new_stamp())
        set_state(db, analysed_with=catalog.current(db).analyser.version)
        request_rescan(db)


def _tag_name(typed: str) -> str:
    tag = typed.strip("<> ").lower()
    if not _TAG_NAME.fullmatch(tag):
        raise InputError("{0} is not a tag name; try h1, alt or meta:description", tag[:80])
    return tag


def list_terms(catalog: Catalog) -> list[TermEntry]:
    with catalog.read() as db:
        analyser, known = catalog.current(db).analyser, get_terms(db)
        frequent = frequent_queries(db, _LEAST_QUERIES)
    proposed = [
        TermEntry(term=term, source=TermSource.QUERIES, proposed=True, queries=count)
        for term, count in frequent.items()
        if simplify(term) not in known and len(analyser.words(term)) > 1
    ]
    return proposed + [TermEntry(**vars(each)) for each in known.values()]


def change_terms(catalog: Catalog, add: Sequence[str] = (), ban: Sequence[str] = ()) -> None:
    """Add terms, or ban them from being used or discovered. Their pages are analysed again."""
    terms = {term.strip(): False for term in add} | {term.strip(): True for term in ban}
    if wrong := [term for term in terms if not _CHINESE_TERM.fullmatch(term)]:
        raise InputError(
            "a term is 2 to 16 Chinese characters, which {0} is not", repr(wrong[0][:80])
        )
    if terms:
        with catalog.write() as db:
            store_terms(
                db, (Term(term, TermSource.EDITOR, banned) for term, banned in terms.items())
            )
            request_rescan(db, map(simplify, terms))


def find_terms(catalog: Catalog, terms: Iterable[str]) -> dict[str, Term | None]:
    with catalog.read() as db:
        known = get_terms(db)
    return {term: known.get(simplify(term)) for term in terms}


def restore_terms(catalog: Catalog, earlier: Mapping[str, Term | None]) -> None:
    """Make terms as `find_terms` found them."""
    with catalog.write() as db:
        delete_terms(db, earlier)
        store_terms(db, filter(None, earlier.values()))
        request_rescan(db, map(simplify, earlier))


def target_precision(catalog: Catalog) -> float:
    with catalog.read() as db:
        return read_state(db).target_precision


def set_target_precision(catalog: Catalog, settings: Settings, target: float) -> None:
    if not LOWEST_TARGET <= target <= HIGHEST_TARGET:
        raise InputError("the target precision is from {0} to {1}", LOWEST_TARGET, HIGHEST_TARGET)

    def store(db: Connection) -> None:
        set_state(db, target_precision=target)
        request_learning(db, settings.learn_delay)

    catalog.write_shared(store)
