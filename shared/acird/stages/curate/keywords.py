"""A class's keywords and its term semantic network; pins and bans."""

from enum import StrEnum

from acird.errors import InputError, NotFoundError
from acird.formats.graphs import write_dot, write_graphml
from acird.method.knowledge.keywords import ChainStep, Keyword, Method, keyword_key, read_keyword
from acird.results import ClassPath, Result
from acird.runtime.index_sync import THESAURUS
from acird.runtime.keyword_advice import with_advice
from acird.runtime.schedule import request_learning
from acird.runtime.system import System
from acird.storage.catalog.keyword_advice import (
    KeywordAdvice,
    delete_keyword_advice,
    get_keyword_advice,
    store_keyword_advice,
)
from acird.storage.catalog.models import get_keywords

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


class Rule(Result):
    source: str
    target: str
    confidence: float


class TermNetwork(Result):
    path: ClassPath
    terms: list[ClassKeyword]
    rules: list[Rule]

    def written_as(self, form: GraphFormat) -> str:
        write = write_dot if form is GraphFormat.DOT else write_graphml
        terms = [(each.term, each.support, each.grade) for each in self.terms]
        return write(
            self.path, terms, [(each.source, each.target, each.confidence) for each in self.rules]
        )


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
    system: System, class_id: int, method: Method = Method.DEFAULT
) -> list[ClassKeyword]:
    with system.catalog.read() as db:
        current = system.current(db)
        found = dict(
            get_keywords(db, current.state.model or 0, method, [current.taxonomy[class_id].id])
        )
        given = get_keyword_advice(db)[class_id] if method is Method.DEFAULT else []
    listed = with_advice(list(map(read_keyword, found.get(class_id, []))), given)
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


def banned_keywords(system: System, class_id: int) -> list[str]:
    with system.catalog.read() as db:
        return [each.term for each in get_keyword_advice(db)[class_id] if not each.pinned]


def advise_keyword(
    system: System, class_id: int, term: str, action: KeywordAction, who: str = ""
) -> None:
    term = " ".join(term.replace("\x00", " ").split())
    with system.catalog.write() as db:
        current = system.current(db)
        path = current.taxonomy.path(current.taxonomy[class_id].id)
        if len(term) > _LONGEST_KEYWORD or not (key := keyword_key(current.analyser.words(term))):
            raise InputError(
                f"a keyword is a word or a phrase of up to {_LONGEST_KEYWORD} characters"
            )
        if action is not KeywordAction.RESET:
            store_keyword_advice(
                db, class_id, KeywordAdvice(key, term, action is KeywordAction.PIN), who
            )
        elif not delete_keyword_advice(db, class_id, key):
            raise NotFoundError(f"{term} is neither pinned nor banned in {path}")
        request_learning(db, system.settings.learn_delay)


def term_network(system: System, class_id: int) -> TermNetwork:
    with system.catalog.read() as db:
        current = system.current(db)
        found = dict(
            get_keywords(db, current.state.model or 0, THESAURUS, [current.taxonomy[class_id].id])
        )
    stored = found.get(class_id, {"terms": [], "rules": []})
    terms = [_shown(read_keyword(each)) for each in stored["terms"]]
    rules = [
        Rule(source=terms[a].term, target=terms[b].term, confidence=c)
        for a, b, c in stored["rules"]
    ]
    return TermNetwork(path=current.taxonomy.path(class_id), terms=terms, rules=rules)


def related_terms(system: System, word: str) -> list[Sense]:
    """The classes in which the word matters most, each with its own associations of it."""
    with system.catalog.read() as db:
        current = system.current(db)
        key, model = (
            keyword_key(current.analyser.words(word[:_LONGEST_KEYWORD])),
            current.state.model or 0,
        )
        grades = system.index.match_keywords(model, THESAURUS, [key]).get(key, {}) if model else {}
        best = sorted(filter(current.taxonomy.is_learned, grades), key=lambda c: -grades[c])[
            :_RELATED_CLASSES
        ]
        networks = dict(get_keywords(db, model, THESAURUS, best))
    senses = []
    for class_id in best:
        terms, rules = networks[class_id]["terms"], networks[class_id]["rules"]
        own = next(number for number, term in enumerate(terms) if term["key"] == key)
        strongest_last = sorted((c, b if a == own else a) for a, b, c in rules if own in (a, b))
        confidences = {terms[other]["term"]: confidence for confidence, other in strongest_last}
        related = [RelatedTerm(term=term, confidence=c) for term, c in confidences.items()]
        related.sort(key=lambda each: -each.confidence)
        path = current.taxonomy.path(class_id)
        senses.append(
            Sense(path=path, term=terms[own]["term"], grade=grades[class_id], related=related)
        )
    return senses


def _shown(keyword: Keyword) -> ClassKeyword:
    return ClassKeyword.model_validate(keyword, from_attributes=True)
