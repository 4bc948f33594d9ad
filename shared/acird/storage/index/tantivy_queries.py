"""The embedded index's schema, and searches in tantivy's terms."""

from functools import cache
from typing import Any

from tantivy import FieldType, Occur, Query, SchemaBuilder, Searcher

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
    Placements,
    Prefix,
    SavedSince,
    Search,
    decode_placement,
    field_of,
)

SCHEMA = (
    SchemaBuilder()
    .add_text_field("text", tokenizer_name="whitespace")
    .add_text_field("title", tokenizer_name="whitespace")
    .add_text_field("marks", tokenizer_name="raw", index_option="basic")
    .add_integer_field("classes", indexed=True)
    .add_integer_field("id", indexed=True, fast=True)
    .add_integer_field("checksum", fast=True)
    .add_integer_field("newness", fast=True)
    # Counting by a number is twice as quick, so only pages with several classes are counted by text.
    .add_unsigned_field("sole_class", fast=True)
    .add_text_field("several_classes", tokenizer_name="raw", index_option="basic", fast=True)
    .build()
)
_SEVERAL = 0
# tantivy sorts by one field, so a page's id breaks ties in the low bits of its date.
_ID_RANGE, _MOST_SECONDS = 2**28, 2**35 - 1


def newness(saved: int, page_id: int = 0) -> int:
    return max(-_MOST_SECONDS, min(saved, _MOST_SECONDS)) * _ID_RANGE + page_id % _ID_RANGE


def sole_class(classes: tuple[int, ...]) -> int:
    """One more than the id of a page's only class, and 1 for none."""
    return _SEVERAL if len(classes) > 1 else sum(classes) + 1


@cache
def _placement_of(sole: int) -> tuple[int, ...]:
    return (sole - 1,) if sole > 1 else ()


def answer(searcher: Searcher, search: Search) -> Matches:
    hits = _best(searcher, search) if search.depth else []
    placements = _count(searcher, search.condition) if search.is_counted else {}
    instead = answer(searcher, search.instead) if search.instead and not hits else None
    return Matches(hits, placements, instead)


def _best(searcher: Searcher, search: Search) -> list[tuple[int, float]]:
    if search.weights:
        found = searcher.search(_scored(search), search.depth, False).hits
        scores = [score for score, _ in found]
    else:
        found = searcher.search(matching(search.condition), search.depth, False, "newness").hits
        scores = [0.0] * len(found)
    ids = searcher.fast_field_values("id", [address for _, address in found])
    return list(zip(ids, scores, strict=True))  # type: ignore[arg-type]


def _count(searcher: Searcher, condition: Condition) -> Placements:
    query = matching(condition)

    def buckets(field: str) -> Any:
        terms = {"field": field, "size": MOST_PLACEMENTS, "order": {"_key": "asc"}}
        return searcher.aggregate(query, {"counts": {"terms": terms}})["counts"]["buckets"]

    by_sole = buckets("sole_class")
    has_several = bool(by_sole) and by_sole[0]["key"] == _SEVERAL
    counts = {_placement_of(each["key"]): each["doc_count"] for each in by_sole[has_several:]}
    if has_several:
        several = {decode_placement(b["key"]): b["doc_count"] for b in buckets("several_classes")}
        if uncounted := by_sole[0]["doc_count"] - sum(several.values()):
            counts[()] = counts.get((), 0) + uncounted
        counts |= several
    return counts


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
