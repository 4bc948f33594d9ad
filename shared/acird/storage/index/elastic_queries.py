"""Queries, in the part of the language that Elasticsearch and OpenSearch share."""

from collections.abc import Sequence
from heapq import nlargest
from zlib import crc32

from acird.method.search.engine import (
    MOST_PLACEMENTS,
    AllOf,
    Among,
    AnyOf,
    Condition,
    InClasses,
    Marked,
    Near,
    Not,
    Phrase,
    Prefix,
    SavedSince,
    Search,
    field_of,
)
from acird.storage.index.elastic_mappings import Json

# OpenSearch refuses `bool` queries nested deeper than 20.
_MOST_LEVELS = 16
# Either server may allow as few as 1,024, and a weighted part may be a few.
_MOST_CLAUSES = 950
# The values that one `terms` query may list.
_MOST_VALUES = 65_536
# Every page, but not the empty documents that stand for removed ones.
_ANY_PAGE = {"exists": {"field": "id"}}


def search_header(search: Search) -> Json:
    """Have scores come out as on one shard, and the same for each page of results."""
    if not search.weights:
        return {}
    # Replicas differ a little in their statistics, so a query keeps to the same ones.
    words = repr([part.tokens for part in search.weights if isinstance(part, Phrase)])
    return {"search_type": "dfs_query_then_fetch", "preference": str(crc32(words.encode()))}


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
        # Each shard gives all its counts, and not only its largest, so their sums are exact.
        placements = {"field": "placement", "size": MOST_PLACEMENTS, "shard_size": MOST_PLACEMENTS}
        body["aggs"] = {"placements": {"terms": placements}}
    return body


def _clauses(condition: Condition) -> int:
    match condition:
        case AllOf(parts) | AnyOf(parts):
            return sum(map(_clauses, parts))
        case Not(part):
            return 1 + _clauses(part)
        case InClasses(values) | Among(values):
            return 1 + len(values) // _MOST_VALUES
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
            return _one_of("classes", [str(each) for each in sorted(class_ids)])
        case Among(page_ids):
            return _one_of("id", sorted(page_ids))
        case AnyOf(()):
            return {"match_none": {}}
        case _ if not levels_left:
            return {"query_string": {"query": _lucene(condition)}}
        case Not(part):
            return {"bool": {"filter": _ANY_PAGE, "must_not": [_query(part, levels_left - 1)]}}
        case AllOf(parts):
            wanted = [_query(part, levels_left - 1) for part in parts if not isinstance(part, Not)]
            negated = [part.part for part in parts if isinstance(part, Not)]
            unwanted = _alternatives(negated, levels_left - 1)
            return {"bool": {"filter": wanted or _ANY_PAGE, "must_not": unwanted}}
        case AnyOf(parts):
            return {"bool": {"should": _alternatives(parts, levels_left - 1)}}


def _one_of(field: str, values: Sequence[object]) -> Json:
    starts = range(0, len(values), _MOST_VALUES)
    lists = [{"terms": {field: values[start : start + _MOST_VALUES]}} for start in starts]
    return {"bool": {"should": lists}} if len(lists) > 1 else {"terms": {field: values}}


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
            return f"(+id:* -{_lucene(part)})"
        case AllOf(parts):
            return f"({' '.join('+' + _lucene(part) for part in parts) or 'id:*'})"
        case AnyOf(parts):
            return f"({' '.join(map(_lucene, parts)) or '+*:* -*:*'})"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
