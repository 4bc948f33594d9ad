"""The embedded index's schema, and searches in tantivy's terms."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from tantivy import DocAddress, FieldType, Occur, Query, SchemaBuilder, Searcher

from acird.method.search.engine import (
    MOST_PLACEMENTS,
    AllOf,
    Among,
    AnyOf,
    Condition,
    InClasses,
    Marked,
    Matches,
    Near,
    Not,
    Phrase,
    Prefix,
    SavedSince,
    Search,
    decode_placement,
    field_of,
)
from acird.method.search.placements import NO_PAGES, UNFILED, Placements

SCHEMA = (
    SchemaBuilder()
    .add_text_field("text", tokenizer_name="whitespace")
    .add_text_field("title", tokenizer_name="whitespace")
    .add_text_field("marks", tokenizer_name="raw", index_option="basic")
    .add_integer_field("classes", indexed=True)
    .add_integer_field("id", indexed=True, fast=True)
    .add_integer_field("checksum", fast=True)
    .add_integer_field("newness", fast=True)
    # Counting by a number is twice as quick. Pages with several classes have the number of the
    # unfiled, and are counted again by text.
    .add_unsigned_field("sole_class", fast=True)
    .add_text_field("several_classes", tokenizer_name="raw", index_option="basic", fast=True)
    .build()
)
SEVERAL_CLASSES = Marked("several classes")
_KEY_AND_COUNT = itemgetter("key", "doc_count")
# A set of terms is first compiled, which takes as long as looking up this many.
_FEW_CLASSES = 30
_USUAL_TIES, _MOST_TIES = 30, 10_100
# tantivy sorts by one field, so a page's id breaks ties in the low bits of its date.
_ID_RANGE, _MOST_SECONDS = 2**28, 2**35 - 1


def newness(saved: int, page_id: int = 0) -> int:
    return max(-_MOST_SECONDS, min(saved, _MOST_SECONDS)) * _ID_RANGE + page_id % _ID_RANGE


def answer_all(searcher: Searcher, searches: Sequence[Search]) -> list[Matches]:
    answers: list[Matches] = []
    for search in searches:
        depth = search.depth - (len(answers[0].hits) if search.fills_up else 0)
        hits = _best(searcher, search, depth) if depth > 0 else []
        placements = _count(searcher, search.condition) if search.is_counted else NO_PAGES
        instead = answer_all(searcher, [search.instead]) if search.instead and not hits else []
        answers.append(Matches(hits, placements, *instead))
    return answers


def _best(searcher: Searcher, search: Search, depth: int) -> list[tuple[int, float]]:
    if search.weights:
        found = _with_last_ties(searcher, _scored(search), depth)
    else:
        found = searcher.search(matching(search.condition), depth, False, "newness").hits
    ids: list[Any] = searcher.fast_field_values("id", [address for _, address in found])
    if not search.weights:
        return [(page_id, 0.0) for page_id in ids]
    by_id = sorted(zip(ids, [score for score, _ in found], strict=True))
    return sorted(by_id, key=itemgetter(1), reverse=True)[:depth]


def _with_last_ties(searcher: Searcher, query: Query, depth: int) -> list[tuple[Any, DocAddress]]:
    """tantivy orders equal scores by where the pages lie, which changes as segments merge."""
    limit = depth + _USUAL_TIES
    while True:
        found = searcher.search(query, limit, False).hits
        if len(found) < limit or found[-1][0] < found[depth - 1][0] or limit >= _MOST_TIES:
            return found
        limit = min(8 * limit, _MOST_TIES)


def _count(searcher: Searcher, condition: Condition) -> Placements:
    alone = _count_by(searcher, condition, "sole_class")
    several = {}
    if UNFILED in alone and searcher.doc_freq("marks", SEVERAL_CLASSES.mark):
        by_text = _count_by(searcher, AllOf((SEVERAL_CLASSES, condition)), "several_classes")
        several = dict(zip(map(decode_placement, by_text), by_text.values(), strict=True))
        alone[UNFILED] -= sum(several.values())
    return Placements(alone, several)


def _count_by(searcher: Searcher, condition: Condition, field: str) -> dict[Any, int]:
    terms = {"field": field, "size": MOST_PLACEMENTS, "order": {"_key": "asc"}}
    counted = searcher.aggregate(matching(condition), {"counts": {"terms": terms}})
    return dict(map(_KEY_AND_COUNT, counted["counts"]["buckets"]))


def _scored(search: Search) -> Query:
    scoring = {part: _weighted(part, weight) for part, weight in search.weights.items()}
    if finders := search.finders():
        found = Query.boolean_query([(Occur.Should, scoring[part]) for part in finders])
        for part in finders:
            scoring.pop(part, None)
    else:
        found = Query.const_score_query(matching(search.condition), 0)
    if not scoring:
        return found
    return Query.boolean_query(
        [(Occur.Must, found), *((Occur.Should, q) for q in scoring.values())]
    )


def _weighted(part: Condition, weight: float) -> Query:
    if not isinstance(part, Phrase):
        return Query.const_score_query(matching(part), weight)
    query = _phrase(part, "freq")
    return query if weight == 1 else Query.boost_query(query, weight)


def matching(condition: Condition) -> Query:
    match condition:
        case Phrase():
            return _phrase(condition, "basic")
        case AnyOf(parts):
            return Query.boolean_query([(Occur.Should, matching(part)) for part in parts])
        case AllOf(parts):
            wanted = [matching(part) for part in parts if not isinstance(part, Not)]
            clauses = [(Occur.Must, query) for query in wanted or [Query.all_query()]]
            clauses += [(Occur.MustNot, matching(p.part)) for p in parts if isinstance(p, Not)]
            return Query.boolean_query(clauses)
        case Not():
            return matching(AllOf((condition,)))
        case InClasses(class_ids) if len(class_ids) <= _FEW_CLASSES:
            terms = [Query.term_query(SCHEMA, "classes", each, "basic") for each in class_ids]
            return Query.boolean_query([(Occur.Should, term) for term in terms])
        case InClasses(class_ids):
            return Query.term_set_query(SCHEMA, "classes", list(class_ids))
        case Among(page_ids):
            return Query.term_set_query(SCHEMA, "id", list(page_ids))
        case Marked(mark):
            return Query.term_query(SCHEMA, "marks", mark, "basic")
        case SavedSince(seconds):
            return Query.range_query(SCHEMA, "newness", FieldType.Integer, newness(seconds))
        case Prefix():
            return Query.regex_query(SCHEMA, field_of(condition), condition.pattern)
        case Near(token):
            return Query.fuzzy_term_query(SCHEMA, "text", token)


def _phrase(phrase: Phrase, detail: str) -> Query:
    if len(phrase.tokens) == 1:
        return Query.term_query(SCHEMA, field_of(phrase), phrase.tokens[0], detail)
    if not phrase.tokens:
        return Query.empty_query()
    return Query.phrase_query(SCHEMA, field_of(phrase), list(phrase.tokens), phrase.gaps)
