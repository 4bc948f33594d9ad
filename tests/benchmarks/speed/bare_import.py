"""The baseline of importing: `bare_import FILE SQLITE_FILE|OPENSEARCH_URL` prints the page count."""

import json
import sys
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser


def texts(path):
    with Path(path).open() as lines:
        for record in map(json.loads, lines):
            tree = LexborHTMLParser(record["html"])
            tree.strip_tags(["script", "style"])
            yield record["url"], tree.root.text(separator=" ")


def into_fts5(pages, path):
    import sqlite3

    with sqlite3.connect(path) as db:
        db.execute("CREATE VIRTUAL TABLE pages USING fts5(url UNINDEXED, text, tokenize = porter)")
        return db.executemany("INSERT INTO pages VALUES (?, ?)", pages).rowcount


def into_opensearch(pages, url):
    from opensearchpy import OpenSearch, helpers

    client, index = OpenSearch(url, timeout=120), "bare-import"
    client.indices.delete(index=index, ignore_unavailable=True)
    fields = {"url": {"type": "keyword"}, "text": {"type": "text", "analyzer": "english"}}
    client.indices.create(index=index, body={"mappings": {"properties": fields}})
    documents = ({"_index": index, "url": address, "text": text} for address, text in pages)
    count, _ = helpers.bulk(client, documents, max_chunk_bytes=5_000_000)
    client.indices.refresh(index=index)
    return count


if __name__ == "__main__":
    source, target = sys.argv[1:]
    print((into_opensearch if target.startswith("http") else into_fts5)(texts(source), target))
