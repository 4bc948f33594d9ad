"""Mappings and queries, in the part of the language that Elasticsearch and OpenSearch share."""

from collections.abc import Sequence
from heapq import nlargest
from typing import Any

from acird.method.search.engine import (
    MOST_PLACEMENTS,
    AllOf,
    Among,
    AnyOf,
    Condition,
    InClasses,
    IndexedPage,
    Marked,
    Near,
    Not,
    Phrase,
    Prefix,
    SavedSince,
    Search,
    encode_placement,
    field_of,
)

Json = dict[str, Any]
# OpenSearch refuses `bool` queries nested deeper than 20.
_MOST_LEVELS = 16
# Either server may allow as few as 1,024, and a weighted part may be a few.
_MOST_CLAUSES = 950
_SETTINGS = {"number_of_shards": 1, "auto_expand_replicas": "0-1"}
_TOKENS = {"type": "text", "analyzer": "whitespace"}

KEYWORD_INDEX: Json = {
    "settings": _SETTINGS,
    "mappings": {
        "dynamic": "strict",
        "properties": {
            "model": {"type": "long"},
            "kind": {"type": "keyword"},
            "term": {"type": "keyword"},
            "grades": {"type": "text", "index": False},
        },
    },
}


def page_index(owner: str) -> Json:
    properties = {
        "id": {"type": "long"},
        "text": _TOKENS,
        "title": _TOKENS,
        "marks": {"type": "keyword", "doc_values": False},
        "saved": {"type": "long"},
        "classes": {"type": "keyword"},
        "placement": {"type": "keyword"},
    }
    # The catalog holds the text, so the index need not keep a copy.
    mappings = {"dynamic": "strict", "_source": {"enabled": False}, "_meta": {"owner": owner}}
    return {"settings": _SETTINGS, "mappings": {**mappings, "properties": properties}}


def page_source(document: IndexedPage) -> Json:
    return {
        "id": document.id,
        "text": document.text,
        "title": document.title,
        "marks": document.marks,
        "saved": document.saved,
        "classes": [str(each) for each in document.classes],
        "placement": encode_placement(document.classes),
    }


def search_body(search: Search) -> Json:
    finders = search.finders()
    room = _MOST_CLAUSES - (0 if finders else _clauses(search.condition))
    others = [part for part in search.weights if part not in finders]
    # Past the server's limit, the parts that weigh least do not rank.
    kept = {
        *finders,
        *nlargest(max(1, room - len(finders)), others, key=search.weights.__getitem__),
    }
    scoring = {
        part: _weighted(part, weight) for part, weight in search.weights.items() if part in kept
    }
    if finders:
        hints = [scoring[part] for part in others if part in kept]
        query = {"must": {"bool": {"should": [scoring[p] for p in finders]}}, "should": hints}
    else:
        query = {"filter": _query(search.condition, _MOST_LEVELS), "should": [*scoring.values()]}
    newest_first = [{"saved": "desc"}, {"id": "desc"}]
    body = {
        "query": {"bool": query},
        "size": search.depth,
        "sort": [{"_score": "desc"}, {"id": "asc"}] if scoring else newest_first,
        "stored_fields": "_none_",
        "track_total_hits": False,
    }
    if search.is_counted:
        placements = {"field": "placement", "size": MOST_PLACEMENTS, "shard_size": MOST_PLACEMENTS}
        body["aggs"] = {"placements": {"terms": placements}}
    return body


def _clauses(condition: Condition) -> int:
    match condition:
        case AllOf(parts) | AnyOf(parts):
            return sum(map(_clauses, parts))
        case Not(part):
            return 1 + _clauses(part)
    return 1


def _weighted(part: Condition, weight: float) -> Json:
    if isinstance(part, Phrase):
        return {"bool": {"must": _query(part, 0), "boost": weight}}
    return {"constant_score": {"filter": _query(part, _MOST_LEVELS), "boost": weight}}


def _query(condition: Condition, levels_left: int) -> Json:
    match condition:
        case Phrase((token,)):
            return {"term": {field_of(condition): token}}
        case Phrase(tokens, _, gaps):
            return {
                "match_phrase": {field_of(condition): {"query": " ".join(tokens), "slop": gaps}}
            }
        case Prefix():
            return {"regexp": {field_of(condition): {"value": condition.pattern, "flags": "NONE"}}}
        case Near(token):
            near = {"value": token, "fuzziness": 1, "rewrite": "constant_score"}
            return {"fuzzy": {"text": near}}
        case Marked(mark):
            return {"term": {"marks": mark}}
        case SavedSince(seconds):
            return {"range": {"saved": {"gte": seconds}}}
        case InClasses(class_ids):
            return {"terms": {"classes": [str(each) for each in sorted(class_ids)]}}
        case Among(page_ids):
            return {"terms": {"id": sorted(page_ids)}}
        case AnyOf(()):
            return {"match_none": {}}
        case _ if not levels_left:
            return {"query_string": {"query": _lucene(condition)}}
        case Not(part):
            return {"bool": {"must_not": [_query(part, levels_left - 1)]}}
        case AllOf(parts):
            wanted = [_query(part, levels_left - 1) for part in parts if not isinstance(part, Not)]
            unwanted = [part.part for part in parts if isinstance(part, Not)]
            return {
                "bool": {"filter": wanted, "must_not": _alternatives(unwanted, levels_left - 1)}
            }
        case AnyOf(parts):
            return {"bool": {"should": _alternatives(parts, levels_left - 1)}}


def _alternatives(parts: Sequence[Condition], levels_left: int) -> list[Json]:
    """Single words go in one `terms` query, which counts as one clause however long it is."""
    words = {p: p.tokens[0] for p in parts if isinstance(p, Phrase) and p == Phrase(p.tokens[:1])}
    others = [_query(part, levels_left) for part in parts if part not in words]
    return [{"terms": {"text": list(words.values())}}, *others] if words else others


def _lucene(condition: Condition) -> str:
    """Lucene's own syntax has no limit on nesting."""
    match condition:
        case Phrase(tokens, _, gaps):
            return f"{field_of(condition)}:{_quoted(' '.join(tokens))}~{gaps}"
        case Prefix():
            return f"{field_of(condition)}:/{condition.pattern}/"
        case Near(token):
            return f"text:{token}~1"
        case Marked(mark):
            return f"marks:{_quoted(mark)}"
        case SavedSince(seconds):
            return f"saved:[{seconds} TO *]"
        case InClasses(class_ids):
            return f"classes:({' OR '.join(map(str, sorted(class_ids))) or 0})"
        case Among(page_ids):
            return f"id:({' OR '.join(map(str, sorted(page_ids))) or 0})"
        case Not(part):
            return f"(+*:* -{_lucene(part)})"
        case AllOf(parts):
            return f"({' '.join('+' + _lucene(part) for part in parts) or '*:*'})"
        case AnyOf(parts):
            return f"({' '.join(map(_lucene, parts)) or '+*:* -*:*'})"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
