"""Search by meaning on every back end, with a toy model that knows a few synonyms."""

import json

import numpy as np
import pytest

from acird.method.search import finder, meaning
from acird.runtime import sketches
from acird.stages.curate.deletion import purge_pages
from acird.stages.retrieve import near_pages
from acird.storage.catalog.embeddings import sketch_blocks_since
from tests.support.toy_model import lookup_graph, word_tokenizer

SYNONYMS = ["boat ship yacht vessel", "bread loaf toast", "star comet planet"]
# It reads these too, but they mean nothing.
OTHERS = ["[UNK]", "wooden", "steel", *map(str, range(200))]
WIDTH = 64


@pytest.fixture(autouse=True)
def _toy_model(tmp_path, monkeypatch):
    chance, folder = np.random.default_rng(0), tmp_path / "model"
    rows = {word: 0.2 * chance.normal(size=WIDTH) for word in OTHERS}
    for words in SYNONYMS:
        shared = chance.normal(size=WIDTH)
        rows |= {word: shared + 0.2 * chance.normal(size=WIDTH) for word in words.split()}
    folder.mkdir()
    (folder / "tokenizer.json").write_text(json.dumps(word_tokenizer(rows)))
    (folder / "model.onnx").write_bytes(lookup_graph("table", len(rows), WIDTH))
    (folder / "table").write_bytes(np.array(list(rows.values()), "<f4").tobytes())
    monkeypatch.setenv("ACIRD_EMBEDDING_MODEL", str(folder))


def page(name, text, *classes, site="example.test", **more):
    return {"url": f"http://{site}/{name}", "text": text, "classes": list(classes), **more}


def names(result):
    return [hit.url.rpartition("/")[2] for hit in result.pages]


def by_meaning(directory, query, **options):
    result = directory.search(query, limit=200, **options)
    found = {n for n, hit in zip(names(result), result.pages, strict=True) if hit.found_by_meaning}
    assert result.by_meaning == len(found)
    assert result.total == len(result.pages) == len(set(names(result)))
    return found


@pytest.fixture
def boats(directory):
    directory.add(
        [
            page("boat", "wooden boat", "Sea/Small"),
            page("ship", "steel ship", "Sea/Large", site="docks.test"),
            page("yacht", "wooden yacht", "Sea/Small", tags=["sale"]),
            page("loaf", "loaf", "Food"),
            page("unread", "words that the model lacks"),
        ]
    )
    return directory


def test_near_pages_join_the_word_matches_and_are_marked(boats):
    result = boats.search("boat")
    assert names(result)[0] == "boat"
    assert (result.by_words, result.by_meaning, result.by_class) == (1, 2, 0)
    assert by_meaning(boats, "boat") == by_meaning(boats, "boat", sort="saved") == {"ship", "yacht"}
    assert by_meaning(boats, "vessel") == {"boat", "ship", "yacht"}
    assert not boats.search("comet").total


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("boat site:docks.test", {"ship"}),
        ("boat -site:docks.test", {"yacht"}),
        ("boat class:Sea/Small", {"yacht"}),
        ("boat class:Food", set()),
        ("boat tag:sale", {"yacht"}),
        ("boat -steel", {"yacht"}),
        ("steel -bread", set()),
        ('"boat"', set()),
        ("boat OR vessel", set()),
        ("boat AND wooden", set()),
        ("title:boat", set()),
        ("boat*", set()),
        ("site:docks.test", set()),
    ],
)
def test_filters_hold_and_a_strict_query_gets_none(boats, query, expected):
    assert by_meaning(boats, query) == expected


@pytest.mark.parametrize("mode", ["flat", "paper"])
def test_the_other_modes_get_none(boats, mode):
    assert not by_meaning(boats, "boat", mode=mode)


def test_each_count_in_the_tree_is_what_its_class_gives(directory):
    sizes = ("Small", "Large", "Large")
    directory.add(page(n, f"ship {n}", f"Boat/{sizes[n % 3]}") for n in range(70))
    directory.add([page("boat", "boat", "Boat/Small"), page("loaf", "loaf", "Boat/Small")])
    result, whole = directory.search("boat"), by_meaning(directory, "boat")
    # The class's name finds the rest, and no page is found twice.
    assert (result.by_words, result.by_meaning, result.by_class) == (1, 49, 22)
    [top] = result.classes
    for branch in (top, *top.children):
        assert directory.search("boat", within=branch.path).total == branch.count
    parts = [by_meaning(directory, "boat", within=branch.path) for branch in top.children]
    assert set.union(*parts) == whole


@pytest.mark.parametrize("sort", ["relevance", "saved"])
def test_paging_is_stable(directory, monkeypatch, sort):
    monkeypatch.setattr(finder, "POOL", 5)
    directory.add(page(n, f"boat {'toast ' * (n % 4)}{n}") for n in range(20))
    directory.add(page(n, f"ship {n}") for n in range(20, 30))
    whole = directory.search("boat", limit=100, sort=sort)
    paged = [directory.search("boat", 4, offset, sort=sort) for offset in range(0, 32, 4)]
    assert [name for result in paged for name in names(result)] == names(whole)
    assert len(set(names(whole))) == whole.total == 30


def test_a_near_page_rises_however_low_its_words_put_it(directory, monkeypatch):
    directory.add(page(n, f"wooden wooden toast {n}") for n in range(20))
    directory.add([page("near", "wooden ship ship ship ship ship ship ship")])
    scored = {hit.url: hit.why.text for hit in directory.search("wooden vessel", 30).pages}
    monkeypatch.setattr(finder, "POOL", 5)
    assert names(directory.search("wooden vessel", 30, mode="flat"))[-1] == "near"
    best = directory.search("wooden vessel").pages[0]
    assert (best.url, best.found_by_meaning) == ("http://example.test/near", False)
    assert best.why.text == pytest.approx(scored[best.url])


@pytest.mark.parametrize("narrow", ["site:small.test", "site:small.test/far", "class:Small"])
def test_a_small_site_or_class_has_its_own_nearest_pages(directory, monkeypatch, narrow):
    monkeypatch.setattr(near_pages, "_FILTERED_SHORTLIST", 5)
    directory.add(page(n, f"ship ship ship {n}") for n in range(20))
    directory.add([page("far", "yacht toast", "Small/Part", site="shop.small.test")])
    assert by_meaning(directory, f"vessel {narrow}") == {"far"}


def test_any_filter_looks_past_the_pages_that_it_leaves_out(directory):
    directory.add(page(n, f"ship ship ship {n}") for n in range(meaning.COMPARED + 10))
    directory.add([page("far", "yacht toast", tags=["sale"])])
    assert by_meaning(directory, "vessel tag:sale") == {"far"}


def test_changes_show_at_once_and_nothing_is_read_twice(boats, monkeypatch):
    assert by_meaning(boats, "vessel") == {"boat", "ship", "yacht"}
    read = []

    def noting(db, serial):
        read.extend(blocks := sketch_blocks_since(db, serial))
        return blocks

    monkeypatch.setattr(sketches, "sketch_blocks_since", noting)
    boats.search("vessel")
    assert not read
    boats.add([page("loaf", "ship yacht"), page("boat", "toast"), page("new", "yacht")])
    assert by_meaning(boats, "vessel") == {"ship", "yacht", "loaf", "new"}
    boats.delete("http://docks.test/ship")
    assert by_meaning(boats, "vessel") == {"yacht", "loaf", "new"}
    boats.undelete("http://docks.test/ship")
    assert by_meaning(boats, "vessel") == {"ship", "yacht", "loaf", "new"}


def test_hidden_pages_take_no_place_and_purged_ones_leave_no_sketch(directory):
    text = "ship yacht " * 100
    directory.add(page(n, text) for n in range(5))
    directory.add([page("gone", "yacht")])
    purge_pages(directory.system, [directory.page("http://example.test/gone").id])
    with directory.system.catalog.read() as db:
        [block] = sketch_blocks_since(db, 0)
    assert len(block.sketches) == WIDTH // 8
    assert len(by_meaning(directory, "vessel")) == 1


def test_the_engine_is_asked_once(boats, monkeypatch):
    asked, search = [], boats.system.index.search
    monkeypatch.setattr(boats.system.index, "search", lambda *s: asked.append(s) or search(*s))
    assert boats.search("boat site:example.test", within="Sea").by_meaning == 1
    assert len(asked) == 1
