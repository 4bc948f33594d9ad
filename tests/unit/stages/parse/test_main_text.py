"""What each later step makes of side text."""

import numpy as np
import pytest

from acird.formats.records import Record
from acird.method.filing.features import count_features
from acird.method.knowledge.corpus import Corpus, PageWords
from acird.method.knowledge.term_table import TermTable
from acird.method.text.analyser import Analyser, Run
from acird.method.text.signature import term_weights
from acird.stages.ingest.intake import submit_seen_page
from acird.storage.catalog.page_parts import decode_runs, encode_runs
from tests.support.crawling import crawl, crawlers, wait_for, where
from tests.support.sites import Answer

PLOVERS = "Plovers run along the tide line and pick worms from the sand."
TROUT = "Trout rise to mayflies in the chalk streams on warm evenings."


def page(number, text, menu, classes=()):
    html = f'<title>Notes {number}</title><nav><a href="/"><b>{menu}</b></a></nav><p>{text}</p>'
    return {"url": f"https://site{number}.example/", "html": html, "classes": list(classes)}


def corpus_of(html):
    return Corpus.of([PageWords(Analyser().analyse(html=html).runs)])


def test_a_menu_is_found_after_main_text_and_is_in_no_snippet(directory):
    directory.add([page(1, TROUT, "Plovers " * 3), page(2, PLOVERS, "Trout " * 3)])
    found = directory.search("plovers").pages
    assert [(hit.title, hit.snippet) for hit in found] == [("Notes 2", PLOVERS), ("Notes 1", TROUT)]
    assert found[0].why.text == 1


@pytest.mark.parametrize(("method", "has_menu"), [("default", False), ("paper", True)])
def test_only_the_papers_method_takes_keywords_from_menus(directory, method, has_menu):
    birds = [page(n, PLOVERS, "Binoculars", ["Birds"]) for n in range(4)]
    directory.add([*birds, *(page(n, TROUT, "Rods", ["Fish"]) for n in range(4, 8))])
    directory.learn()
    terms = " ".join(keyword.term for keyword in directory.keywords("Birds", method))
    assert "Plovers" in terms
    assert ("Binoculars" in terms) == has_menu


def test_the_papers_method_gives_side_text_its_tag_weight():
    table = TermTable.of_words(corpus_of(page(1, TROUT, "Rods")["html"]))
    assert table.term_weights()[0, table.keys.index("rod")] == 1.5


def test_the_classifier_gives_side_text_half_its_tag_weight():
    side, main = (
        count_features(corpus_of(f"<p>{TROUT}</p><{tag}><b>Rods</b></{tag}>"))
        for tag in ("footer", "div")
    )
    assert np.array_equal(side.indices, main.indices)
    assert set((main - side).data) == {0.75}


def test_signatures_leave_side_text_out():
    terms = term_weights(Analyser().analyse(html=page(1, TROUT, "Rods")["html"]).runs)
    assert ("trout" in terms, "rod" in terms) == (True, False)


def test_stored_runs_keep_the_mark_and_those_without_one_are_main_text():
    runs = [Run(3, ["Notes"]), Run(1.5, ["Rods", "reels"], is_side=True)]
    assert decode_runs(encode_runs(runs)) == runs
    assert decode_runs("3 Notes\n1.5 Rods reels") == [runs[0], Run(1.5, ["Rods", "reels"])]


def test_pages_that_differ_only_in_side_text_are_duplicates(directory, site):
    site["/a"], site["/b"] = (page(1, PLOVERS * 3, menu)["html"] for menu in ("Rods", "Reels"))
    crawl(directory.system, site / "a", site / "b")
    assert directory.search("plovers").total == 1


def test_a_parked_domain_is_known_by_its_banner(system, site):
    site["/"] = f'<header><a href="/buy">Buy this domain</a></header><p>{TROUT}</p>'
    crawl(system, site / "")
    assert where(system, site / "").cause.startswith("the address shows a parked domain")


def save_as_seen(system, url, excerpt):
    with crawlers(system):
        wait_for(system, submit_seen_page(system, Record(url=url, title="Notes"), excerpt))
    return where(system, url)


@pytest.mark.parametrize(
    ("answer", "kept"),
    [(f"<p>{PLOVERS} {TROUT}</p>", f"{PLOVERS} {TROUT}"), (Answer(status=403), PLOVERS)],
    ids=["open", "behind a sign-in"],
)
def test_a_browsers_excerpt_stands_in_until_a_crawl_brings_the_page(system, site, answer, kept):
    site["/a"] = answer
    stored = save_as_seen(system, site / "a", PLOVERS)
    assert (stored.excerpt, stored.description) == (kept, "")


def test_a_browsers_excerpt_does_not_replace_a_crawled_page(system, site):
    site["/a"] = f"<p>{TROUT}</p>"
    crawl(system, site / "a")
    site["/a"] = Answer(status=403)
    assert save_as_seen(system, site / "a", PLOVERS).excerpt == TROUT
