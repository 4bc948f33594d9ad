"""A class's keywords and its term semantic network; pins and bans."""

from enum import StrEnum

from acird.errors import InputError, NotFoundError
from acird.formats.graphs import write_dot, write_graphml
from acird.method.knowledge.keywords import (
    ChainStep,
    Keyword,
    Method,
    keys_in_any_language,
    keyword_key,
)
from acird.method.search.engine import Index, decode_grades
from acird.results import ClassPath, Result
from acird.runtime.keyword_advice import with_advice
from acird.runtime.schedule import request_learning
from acird.settings import Settings
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.keyword_advice import (
    KeywordAdvice,
    delete_keyword_advice,
    get_keyword_advice,
    lock_keyword_advice,
    store_keyword_advice,
)
from acird.storage.catalog.model_keywords import (
    THESAURUS,
    StoredNetwork,
    get_keywords,
    get_networks,
)

_LONGEST_KEYWORD = 100
_RELATED_CLASSES = 20
_FRAGMENT_SHARE = 0.7


class KeywordAction(StrEnum):
    PIN = "pin"
    BAN = "ban"
    RESET = "reset"


class GraphFormat(StrEnum):
    GRAPHML = "graphml"
    DOT = "dot"


class ClassKeyword(Result):
    """The grade is the product of the chain's confidences and its last term's support."""

    term: str
    support: float
    grade: float
    chain: list[ChainStep]
    pinned: bool


class Association(Result):
    source: str
    target: str
    confidence: float


class TermNetwork(Result):
    path: ClassPath
    terms: list[ClassKeyword]
    rules: list[Association]

    def written_as(self, form: GraphFormat) -> str:
        write = write_dot if form is GraphFormat.DOT else write_graphml
        terms = [(each.term, each.support, each.grade) for each in self.terms]
        rules = [(each.source, each.target, each.confidence) for each in self.rules]
        return write(self.path, terms, rules)


class RelatedTerm(Result):
    term: str
    confidence: float


class Sense(Result):
    """A word in one class, with the terms that go with it there."""

    path: ClassPath
    term: str
    grade: float
    related: list[RelatedTerm]


def class_keywords(
    catalog: Catalog, class_id: int, method: Method = Method.DEFAULT
) -> list[ClassKeyword]:
    with catalog.read() as db:
        current = catalog.current(db)
        this = current.taxonomy[class_id]
        found = dict(get_keywords(db, current.state.model or 0, method, [this.id]))
        given = get_keyword_advice(db)[class_id] if method is Method.DEFAULT else []
    listed = with_advice(found.get(class_id, []), given, current.state.languages)
    return list(map(_shown, _without_fragments(listed)))


def _without_fragments(keywords: list[Keyword]) -> list[Keyword]:
    """A word that is seldom used outside a listed phrase adds nothing to it."""
    in_phrases: dict[str, float] = {}
    for phrase in (each for each in keywords if " " in each.key):
        for part in phrase.key.split():
            in_phrases[part] = max(in_phrases.get(part, 0), phrase.support)
    return [
        each
        for each in keywords
        if each.pinned or in_phrases.get(each.key, 0) <= _FRAGMENT_SHARE * each.support
    ]


def banned_keywords(catalog: Catalog, class_id: int) -> list[str]:
    with catalog.read() as db:
        return [each.term for each in get_keyword_advice(db)[class_id] if not each.pinned]


def advise_keyword(
    catalog: Catalog,
    settings: Settings,
    class_id: int,
    term: str,
    action: KeywordAction,
    who: str = "",
) -> KeywordAction:
    """Pin or ban a keyword, or leave it to the model again. Returns what held before."""
    term = " ".join(term.replace("\x00", " ").split())

    def store(db: Connection) -> KeywordAction:
        lock_keyword_advice(db)
        current = catalog.current(db)
        path = current.taxonomy.path(current.taxonomy[class_id].id)
        if len(term) > _LONGEST_KEYWORD or not (key := keyword_key(current.analyser.words(term))):
            raise InputError(
                "a keyword is a word or a phrase of up to {0} characters", _LONGEST_KEYWORD
            )
        before = _advice_on(db, class_id, key)
        if action is not KeywordAction.RESET:
            store_keyword_advice(
                db, class_id, KeywordAdvice(key, term, action is KeywordAction.PIN), who
            )
        elif not delete_keyword_advice(db, class_id, key):
            raise NotFoundError("{0} is neither pinned nor banned in {1}", term, path)
        request_learning(db, settings.learn_delay)
        return before

    return catalog.write_shared(store)


def advice_on(catalog: Catalog, class_id: int, term: str) -> KeywordAction:
    """Whether a keyword is pinned, banned or, as after a reset, neither."""
    with catalog.read() as db:
        return _advice_on(db, class_id, keyword_key(catalog.current(db).analyser.words(term)))


def _advice_on(db: Connection, class_id: int, key: str) -> KeywordAction:
    for each in get_keyword_advice(db)[class_id]:
        if each.key == key:
            return KeywordAction.PIN if each.pinned else KeywordAction.BAN
    return KeywordAction.RESET


def term_network(catalog: Catalog, class_id: int) -> TermNetwork:
    with catalog.read() as db:
        current = catalog.current(db)
        found = get_networks(db, current.state.model or 0, [current.taxonomy[class_id].id])
    stored = found.get(class_id, StoredNetwork([], []))
    terms = list(map(_shown, stored.terms))
    rules = [
        Association(source=terms[source].term, target=terms[target].term, confidence=confidence)
        for source, target, confidence in stored.rules
    ]
    return TermNetwork(path=current.taxonomy.path(class_id), terms=terms, rules=rules)


def related_terms(catalog: Catalog, index: Index, word: str) -> list[Sense]:
    """The classes in which the word matters most, each with its own associations of it."""
    with catalog.read() as db:
        current = catalog.current(db)
        if not (model := current.state.model):
            return []
        keys = keys_in_any_language(word[:_LONGEST_KEYWORD], current.state.languages)
        found = index.get_keywords(model, THESAURUS, keys)
        postings = {key: decode_grades(encoded) for key, encoded in found.items()}
        key_in_class = {class_id: key for key in sorted(postings) for class_id in postings[key]}
        grades = {class_id: postings[key][class_id] for class_id, key in key_in_class.items()}
        best = sorted(filter(current.taxonomy.is_learned, grades), key=lambda each: -grades[each])
        networks = get_networks(db, model, best[:_RELATED_CLASSES])
    return [
        _sense(current.taxonomy.path(each), networks[each], key_in_class[each], grades[each])
        for each in best[:_RELATED_CLASSES]
    ]


def _sense(path: str, network: StoredNetwork, key: str, grade: float) -> Sense:
    own = [term.key for term in network.terms].index(key)
    strongest_last = sorted(
        (confidence, after if before == own else before)
        for before, after, confidence in network.rules
        if own in (before, after)
    )
    confidences = {network.terms[other].term: confidence for confidence, other in strongest_last}
    related = [RelatedTerm(term=term, confidence=each) for term, each in confidences.items()]
    related.sort(key=lambda each: -each.confidence)
    return Sense(path=path, term=network.terms[own].term, grade=grade, related=related)


def _shown(keyword: Keyword) -> ClassKeyword:
    return ClassKeyword.model_validate(keyword, from_attributes=True)
