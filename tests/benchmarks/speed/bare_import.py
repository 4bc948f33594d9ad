"""The baseline of importing: `bare_import FILE FOLDER|OPENSEARCH_URL` prints the page count."""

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


def into_tantivy(pages, path):
    import tantivy

    fields = tantivy.SchemaBuilder().add_text_field("url", stored=True, tokenizer_name="raw")
    Path(path).mkdir()
    index = tantivy.Index(fields.add_text_field("text", tokenizer_name="en_stem").build(), path)
    with index.writer() as writer:
        for url, text in pages:
            writer.add_document(tantivy.Document(url=url, text=text))
    index.reload()
    return index.searcher().num_docs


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
    print((into_opensearch if target.startswith("http") else into_tantivy)(texts(source), target))
