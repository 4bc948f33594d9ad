"""Mappings and queries, in the part of the language that Elasticsearch and OpenSearch share."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from acird.method.search.engine import (
    BM25_K1,
    FAINT_WEIGHT,
    HINT_WEIGHT,
    AllOf,
    AnyOf,
    Condition,
    InClasses,
    IndexedPage,
    InLanguage,
    Not,
    OnSite,
    Phrase,
    Ranking,
    encode_placement,
)

Json = dict[str, Any]
# The most buckets that both servers allow by default.
_MOST_PLACEMENTS = 65_000
# OpenSearch refuses `bool` queries nested deeper than 20.
_MOST_LEVELS = 16
_SETTINGS = {"number_of_shards": 1, "auto_expand_replicas": "0-1"}
_TOKENS = {"type": "text", "analyzer": "whitespace"}
_STORED_ONLY = {"index": False, "doc_values": False}

KEYWORD_INDEX: Json = {
    "settings": _SETTINGS,
    "mappings": {
        "dynamic": "strict",
        "properties": {
            "model": {"type": "long"},
            "kind": {"type": "keyword"},
            "term": {"type": "keyword"},
            "classes": {"type": "long", **_STORED_ONLY},
            "grades": {"type": "float", **_STORED_ONLY},
        },
    },
}


def page_index(owner: str) -> Json:
    properties = {
        "id": {"type": "long"},
        "text": _TOKENS,
        "title": _TOKENS,
        "sites": {"type": "keyword", "ignore_above": 256},
        "languages": {"type": "keyword"},
        "classes": {"type": "keyword"},
        "placement": {"type": "keyword"},
    }
    # The catalog holds the text, so the index need not keep a copy.
    mappings = {"dynamic": "strict", "_source": {"enabled": False}, "_meta": {"owner": owner}}
    settings = {**_SETTINGS, "similarity": {"default": {"type": "BM25", "k1": BM25_K1}}}
    return {"settings": settings, "mappings": {**mappings, "properties": properties}}


def page_source(document: IndexedPage) -> Json:
    hosts = [site.split(".") for site in document.sites.split()]
    return {
        "id": document.id,
        "text": document.text,
        "title": document.title,
        "sites": [".".join(labels[start:]) for labels in hosts for start in range(len(labels))],
        "languages": [document.language, document.language.partition("-")[0]],
        "classes": [str(each) for each in document.classes],
        "placement": encode_placement(document.classes),
    }


def search_body(
    condition: Condition, ranked_by: Ranking, depth: int, beyond: Condition | None
) -> Json:
    weights = {
        **dict.fromkeys(ranked_by.faint, FAINT_WEIGHT),
        **dict.fromkeys(ranked_by.hints, HINT_WEIGHT),
        **Counter(ranked_by.words),
    }
    scoring = [
        {"bool": {"must": _query(phrase, 0), "boost": weight}} for phrase, weight in weights.items()
    ]
    # Without the filter, a hint alone would find a page.
    if scoring and not ranked_by.hints and ranked_by.finds_exactly(condition):
        query: Json = {"should": scoring}
    else:
        query = {"filter": [_query(condition, _MOST_LEVELS)], "should": scoring}
    if beyond:
        unscored = {"constant_score": {"filter": _query(beyond, _MOST_LEVELS), "boost": 0}}
        query = {"should": [{"bool": query}, unscored]}
    placements = {"field": "placement", "size": _MOST_PLACEMENTS, "shard_size": _MOST_PLACEMENTS}
    return {
        "query": {"bool": query},
        "size": depth,
        "sort": [{"_score": "desc"}, {"id": "asc"}],
        "stored_fields": "_none_",
        "track_total_hits": False,
        "aggs": {"placements": {"terms": placements}},
    }


def _query(condition: Condition, levels_left: int) -> Json:
    match condition:
        case Phrase((token,)):
            return {"term": {_field(condition): token}}
        case Phrase(tokens):
            return {"match_phrase": {_field(condition): " ".join(tokens)}}
        case OnSite(site):
            return {"term": {"sites": site}}
        case InLanguage(language):
            return {"term": {"languages": language}}
        case InClasses(class_ids):
            return {"terms": {"classes": [str(each) for each in sorted(class_ids)]}}
        case AnyOf(()):
            return {"match_none": {}}
        case _ if not levels_left:
            return {"query_string": {"query": _lucene(condition)}}
        case Not(part):
            return {"bool": {"must_not": [_query(part, levels_left - 1)]}}
        case AllOf(parts):
            return {"bool": {"filter": [_query(part, levels_left - 1) for part in parts]}}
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
        case Phrase(tokens):
            return f"{_field(condition)}:{_quoted(' '.join(tokens))}"
        case OnSite(site):
            return f"sites:{_quoted(site)}"
        case InLanguage(language):
            return f"languages:{_quoted(language)}"
        case InClasses(class_ids):
            return f"classes:({' '.join(map(str, sorted(class_ids))) or 0})"
        case Not(part):
            return f"(+*:* -{_lucene(part)})"
        case AllOf(parts):
            return f"({' '.join('+' + _lucene(part) for part in parts) or '*:*'})"
        case AnyOf(parts):
            return f"({' '.join(map(_lucene, parts)) or '+*:* -*:*'})"


def _field(phrase: Phrase) -> str:
    return "title" if phrase.in_title else "text"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
