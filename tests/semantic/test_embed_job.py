"""Pages are searchable by their words first, and are filed once they are embedded."""

import pytest

from acird.formats.items import page_item
from acird.method.filing.classifier import Classifier
from acird.runtime.worker import work_here
from acird.stages.ingest.imports import Importer, ImportOptions
from acird.stages.parse import embed_job
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.stages.retrieve.search import search_pages
from acird.storage.catalog.embeddings import unembedded_ids
from acird.storage.catalog.job_kinds import Kind, QueueName
from acird.storage.catalog.selections import visible_ids
from tests.semantic.test_embeddings import MODEL
from tests.support.pages import filed_pages, new_page, texts


def store(directory, pages):
    items = [page_item(number, page) for number, page in enumerate(pages, 1)]
    Importer(directory.system, ImportOptions(learn=False)).read("pages", items)


def work(directory, *kinds, **options):
    handlers = {kind: PARSE_HANDLERS[kind] for kind in kinds}
    return work_here(directory.system, QueueName.PARSE, handlers, **options)


def count_unembedded(directory):
    with directory.system.catalog.read() as db:
        return len(unembedded_ids(db, visible_ids(db), directory.system.embedder.identity))


@pytest.fixture
def directory(reopen):
    with reopen(MODEL) as opened:
        yield opened


def test_a_page_is_searchable_before_it_is_embedded_and_filed_after(directory, monkeypatch):
    directory.add(filed_pages())
    directory.learn()
    classified, classify = [], Classifier.classify

    def noting(self, corpus, *more, **options):
        classified.append(corpus.embeddings)
        return classify(self, corpus, *more, **options)

    monkeypatch.setattr(Classifier, "classify", noting)
    page = new_page("Sport/Sailing")
    store(directory, [{**page, "text": f"{page['text']} Catamaran"}])
    work(directory, Kind.PARSE)
    hit = search_pages(directory.system, "catamaran").pages[0]
    assert (hit.url, hit.classes, count_unembedded(directory)) == (page["url"], [], 1)
    assert not classified

    work(directory, Kind.EMBED, Kind.INDEX)
    assert [embeddings.any() for embeddings in classified] == [True]
    found = search_pages(directory.system, "catamaran class:Sport/Sailing")
    assert found.pages[0].url == page["url"]


def test_new_pages_are_parsed_before_older_ones_are_embedded(directory, monkeypatch):
    monkeypatch.setattr(embed_job, "_BATCH_SECONDS", 0)
    store(directory, texts("first page", "second page", "third page"))
    work(directory, Kind.PARSE)
    work(directory, Kind.EMBED, seconds=0)
    assert count_unembedded(directory) == 2
    store(directory, [{"url": "urn:late", "text": "latecomer"}])
    work(directory, Kind.PARSE, Kind.EMBED, seconds=0, at_once=1)
    assert count_unembedded(directory) == 3
    work(directory, Kind.EMBED)
    assert count_unembedded(directory) == 0


def test_a_parser_without_the_model_leaves_the_embedding_to_the_next_that_has_it(reopen):
    with reopen(MODEL) as directory:
        store(directory, texts("a page"))
        work(directory, Kind.PARSE)
    with reopen("") as directory:
        assert work(directory, Kind.EMBED) == 1
    with reopen(MODEL) as directory:
        work(directory, Kind.RESCAN, Kind.EMBED)
        assert count_unembedded(directory) == 0


def test_a_search_with_no_service_running_embeds_what_waits(directory):
    store(directory, texts("Simmer the onions in butter", "The judge dismissed the appeal"))
    work(directory, Kind.PARSE)
    assert [hit.url for hit in directory.search("court ruling").pages] == ["urn:test:1"]
