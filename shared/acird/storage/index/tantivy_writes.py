"""Write pages to the embedded index, touching only those that have changed."""

import hashlib
from collections.abc import Collection, Sequence

from tantivy import Document, IndexWriter, Searcher

from acird.method.search.engine import Among, IndexedPage, encode_placement
from acird.method.search.placements import UNFILED
from acird.storage.index.tantivy_queries import SEVERAL_CLASSES, matching, newness


def changed_pages(
    searcher: Searcher, pages: Sequence[IndexedPage], forced: Collection[int]
) -> list[IndexedPage]:
    """Those that the index holds otherwise, and those that are `forced`."""
    if not pages:
        return []
    held = searcher.search(matching(Among(frozenset(p.id for p in pages))), len(pages), False).hits
    addresses = [address for _, address in held]
    ids, checksums = (searcher.fast_field_values(name, addresses) for name in ("id", "checksum"))
    stored = dict(zip(ids, checksums, strict=True))

    def has_changed(page: IndexedPage) -> bool:
        return stored[page.id] != _checksum(page) if page.id in stored else page.text is not None

    return [page for page in pages if page.id in forced or has_changed(page)]


def write_pages(writer: IndexWriter, pages: Sequence[IndexedPage]) -> None:
    writer.delete_documents_by_query(matching(Among(frozenset(page.id for page in pages))))
    for page in pages:
        if page.text is not None:
            writer.add_document(_document(page))
    writer.commit()


def _document(page: IndexedPage) -> Document:
    document = Document()
    document.add_text("text", page.text or "")
    document.add_text("title", page.title)
    for mark in page.marks:
        document.add_text("marks", mark)
    for class_id in page.classes:
        document.add_integer("classes", class_id)
    document.add_integer("id", page.id)
    document.add_integer("checksum", _checksum(page) or 0)
    document.add_integer("newness", newness(page.saved, page.id))
    document.add_unsigned("sole_class", page.classes[0] if len(page.classes) == 1 else UNFILED)
    if len(page.classes) > 1:
        document.add_text("marks", SEVERAL_CLASSES.mark)
        document.add_text("several_classes", encode_placement(page.classes))
    return document


def _checksum(page: IndexedPage) -> int | None:
    if page.text is None:
        return None
    content = f"{page.text}\n{page.title}\n{page.marks}{page.saved}{page.classes}"
    return int.from_bytes(hashlib.sha256(content.encode()).digest()[:7])
