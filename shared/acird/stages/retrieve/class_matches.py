"""Match a query to classes, by their mined keywords, their names, and editors' pins and bans."""

from collections.abc import Collection
from functools import partial

from acird.method.knowledge.keywords import Method
from acird.method.search.class_phase import (
    AdvisedKeyword,
    ClassMatches,
    NameKeywords,
    keyword_postings,
    match_classes,
    telling_terms,
)
from acird.method.search.engine import Index, Postings, decode_grades
from acird.method.search.query import Query
from acird.method.search.results import Mode
from acird.method.text.languages import Language
from acird.storage.catalog.database import Catalog, Connection, Current
from acird.storage.catalog.keyword_advice import get_keyword_advice


class _HeldKeywords:
    """A model's keywords. A process that searches more than once keeps them all, and asks no more."""

    def __init__(self, index: Index, model: int, method: Method) -> None:
        self._get = partial(index.get_keywords, model, method)
        self._is_first_use = index.is_shared
        self._all: dict[str, str] | None = None

    def look_up(self, terms: Collection[str]) -> Postings:
        if self._all is None and not self._is_first_use:
            self._all = self._get()
        self._is_first_use = False
        found = self._get(terms) if self._all is None else self._all
        return {term: decode_grades(found[term]) for term in terms if term in found}


def classes_for(
    catalog: Catalog, index: Index, db: Connection, current: Current, query: Query, mode: Mode
) -> ClassMatches:
    if mode is Mode.FLAT or not query.terms:
        return ClassMatches()
    state, sources = current.state, []
    if state.model:
        method = Method.PAPER if mode is Mode.PAPER else Method.DEFAULT
        hold = partial(_HeldKeywords, index, state.model, method)
        held = catalog.cache.get(f"keywords {method}", (state.model, state.keywords_stamp), hold)
        sources += keyword_postings(query.word_of_term, held.look_up)
    if mode is Mode.PAPER:
        return match_classes(query.terms, sources, current.taxonomy)
    language, stamps = query.languages.likeliest, (state.classes_stamp, state.analyser_stamp)
    renew_names = partial(NameKeywords, current.taxonomy, current.analyser, language)
    sources.append(catalog.cache.renew(f"names {language.code}", renew_names).postings)
    load_advice = partial(_load_advice, db, current, language)
    advice = catalog.cache.get(f"advice {language.code}", (stamps, state.advice_stamp), load_advice)
    return match_classes(query.terms, sources, current.taxonomy, advice)


def _load_advice(db: Connection, current: Current, language: Language) -> list[AdvisedKeyword]:
    return [
        AdvisedKeyword(class_id, terms, each.pinned)
        for class_id, given in get_keyword_advice(db).items()
        for each in given
        if class_id in current.taxonomy
        and (terms := telling_terms(each.term, current.analyser, language))
    ]
