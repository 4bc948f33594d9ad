"""What the server's indexes hold, and how they are spread over its nodes."""

from typing import Any, NamedTuple, Self

from acird.method.search.engine import IndexedPage, encode_placement

Json = dict[str, Any]
# Lucene refuses a value past 32 kB, so the tree counts a page in no more classes than this.
_MOST_COUNTED_CLASSES = 3_000
_TOKENS = {"type": "text", "analyzer": "whitespace"}

KEYWORD_MAPPINGS: Json = {
    "dynamic": "strict",
    "properties": {
        "model": {"type": "long"},
        "kind": {"type": "keyword"},
        "term": {"type": "keyword"},
        "grades": {"type": "text", "index": False},
    },
}


class Layout(NamedTuple):
    """None leaves a number open: one shard, and one replica if there is a second node for it."""

    shards: int | None = None
    replicas: int | None = None

    @classmethod
    def from_settings(cls, settings: Json) -> Self:
        """Read an index's own settings. Serverless shows neither number."""
        shards, replicas = settings.get("number_of_shards"), settings.get("number_of_replicas")
        is_fixed = settings.get("auto_expand_replicas", "false") == "false"
        return cls(
            int(shards) if shards else None, int(replicas) if replicas and is_fixed else None
        )

    def completed_by(self, other: "Layout") -> "Layout":
        replicas = other.replicas if self.replicas is None else self.replicas
        return Layout(self.shards or other.shards, replicas)

    def settings(self) -> Json:
        return {"number_of_shards": self.shards or 1, **self.replica_settings()}

    def replica_settings(self) -> Json:
        if self.replicas is None:
            return {"auto_expand_replicas": "0-1"}
        return {"auto_expand_replicas": "false", "number_of_replicas": self.replicas}


def page_mappings(owner: str) -> Json:
    return {
        "dynamic": "strict",
        # The catalog holds the text, so the index need not keep a copy.
        "_source": {"enabled": False},
        "_meta": {"owner": owner},
        "properties": {
            "id": {"type": "long"},
            "text": _TOKENS,
            "title": _TOKENS,
            "marks": {"type": "keyword", "doc_values": False},
            "saved": {"type": "long"},
            "classes": {"type": "keyword"},
            "placement": {"type": "keyword"},
        },
    }


def page_source(page: IndexedPage) -> Json:
    """A removed page stays as an empty document, which keeps its revision and matches nothing.

    The server would forget a deleted one's revision after a minute, and let a stalled write in.
    """
    if page.text is None:
        return {}
    return {
        "id": page.id,
        "text": page.text,
        "title": page.title,
        "marks": page.marks,
        "saved": page.saved,
        "classes": [str(each) for each in page.classes],
        "placement": encode_placement(page.classes[:_MOST_COUNTED_CLASSES]),
    }
