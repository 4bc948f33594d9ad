"""Complete a query from keywords, class names, the pages' words and filters' values."""

import json
from functools import partial

from acird import limits
from acird.method.knowledge.taxonomy import Taxonomy
from acird.method.search.completion import Completer
from acird.method.search.filters import DEAD_MARK, FILE_TYPES, UNFILED_MARK
from acird.method.search.vocabulary import Vocabulary
from acird.runtime.lexicon import load_lexicon
from acird.stages.retrieve.page_tags import tag_counts
from acird.storage.catalog.database import Catalog, Connection, Current
from acird.storage.catalog.keyword_advice import get_keyword_advice
from acird.storage.catalog.models import Part, get_part
from acird.storage.catalog.page_marks import count_sites

# A name or a pin counts for as much as a keyword of full grade in two classes.
_NAME_WEIGHT = 2.0
_FIXED_VALUES = {
    "is": Vocabulary({mark.removeprefix("is:"): 1 for mark in (DEAD_MARK, UNFILED_MARK)}),
    "type": Vocabulary({name: -place for place, name in enumerate(FILE_TYPES)}),
}


def complete(catalog: Catalog, typed: str, limit: int = 8) -> list[str]:
    with catalog.read() as db:
        current = catalog.current(db)
        state = current.state
        stamps = (state.model, state.classes_stamp, state.advice_stamp)
        keywords = catalog.cache.get("completions", stamps, lambda: _keywords(db, current))
        words = load_lexicon(catalog, db, state).vocabulary

    def values_of(name: str) -> Vocabulary:
        match name:
            case "class":
                load = partial(_classes, current.taxonomy)
                return catalog.cache.get("class completions", state.classes_stamp, load)
            case "tag":
                return _tags(catalog)
            case "site":
                return catalog.cache.get("sites", state.lexicon_stamp, lambda: _sites(catalog))
        return _FIXED_VALUES[name]

    return Completer(keywords, values_of, words).complete(typed[-limits.QUERY_CHARACTERS :], limit)


def _tags(catalog: Catalog) -> Vocabulary:
    tags = tag_counts(catalog)
    return catalog.cache.get("tag completions", tuple(tags), lambda: Vocabulary(dict(tags)))


def _sites(catalog: Catalog) -> Vocabulary:
    with catalog.read() as db:
        return Vocabulary(count_sites(db))


def _keywords(db: Connection, current: Current) -> Vocabulary:
    keywords = json.loads(get_part(db, current.state.model or 0, Part.COMPLETIONS) or "{}")
    names = [name for each in current.taxonomy for name in each.shown_names]
    pins = [each.term for given in get_keyword_advice(db).values() for each in given if each.pinned]
    keywords |= {text: _NAME_WEIGHT + keywords.get(text, 0) for text in names + pins}
    return Vocabulary(keywords)


def _classes(taxonomy: Taxonomy) -> Vocabulary:
    names = [name for each in taxonomy for name in each.shown_names]
    # The top classes come first, then other names, then longer paths.
    classes = {taxonomy.path(each.id): 1 / taxonomy.depth(each.id) for each in taxonomy}
    return Vocabulary(dict.fromkeys(names, 0.9) | classes)
