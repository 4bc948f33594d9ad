"""The two phases: pages found by their class, the tree's counts, and pins and bans."""

import pytest

from acird.method.search.class_phase import ClassMatches
from acird.method.search.finder import Counting
from acird.stages.curate.keywords import KeywordAction, advise_keyword
from acird.stages.retrieve.lattice import resolve_class
from acird.stages.retrieve.search import search_pages
from tests.contract.test_search import branches
from tests.support.pages import filed_pages, page_on


def advise(system, path, term, action):
    class_id = resolve_class(system.catalog, path)
    advise_keyword(system.catalog, system.settings, class_id, term, KeywordAction(action))


def by_class(directory, query):
    pages = directory.search(query, limit=200).pages
    return {path for hit in pages if hit.found_by_class for path in hit.classes}


def test_pages_found_only_by_class_are_counted_apart(learned):
    result = learned.search("regatta", limit=100)
    assert result.by_words == learned.search('"regatta"').total
    assert result.by_class == sum(hit.found_by_class for hit in result.pages) > 0
    assert result.total == result.by_words + result.by_class


def test_every_count_in_the_tree_is_the_total_that_its_class_gives(learned):
    learned.add(
        [page_on("regatta harbour keel mast anchor rudder", 900, ["Sport/Sailing", "Money/Banks"])]
    )
    for within in (None, "Sport", "Money/Banks"):
        tree = branches(learned.search("regatta", within=within).classes)
        assert {"Sport", "Money", within or "Sport"} <= tree.keys()
        for path, branch in tree.items():
            narrowed = learned.search("regatta", limit=100, within=path)
            assert branch.count == narrowed.total == len(narrowed.pages)


def test_every_class_with_a_match_can_be_reached(directory, system):
    paths = [f"Top {n}/Sub" for n in range(110)] + [f"Top 0/Sub/Leaf {n}" for n in range(110)]
    directory.add(
        {"url": f"urn:test:{n}", "text": f"common {n}", "classes": [p]} for n, p in enumerate(paths)
    )
    first = directory.search("common")
    assert len(first.classes) + first.more_classes == 110

    reached, waiting = {}, [None]
    while waiting:
        result = search_pages(system, "common", limit=0, within=waiting.pop(), siblings=110)
        assert not result.more_classes
        new = {path: b.id for path, b in branches(result.classes).items() if path not in reached}
        reached |= new
        waiting += [each for path, each in new.items() if "/" not in path or path == "Top 0/Sub"]
    assert reached.keys() >= set(paths)


@pytest.mark.parametrize("term", ["cost of living index", "regatta", "房屋貸款利率"])
def test_a_pin_acts_at_once_and_so_does_its_reset(learned, system, term):
    for path in ("Money/Banks", "Money/Shops", "Sport"):
        advise(system, path, term, "pin")
    assert by_class(learned, term) == {path for page in filed_pages() for path in page["classes"]}
    advise(system, "Money/Banks", term, "reset")
    assert "Money/Banks" not in by_class(learned, term)


def test_a_ban_acts_at_once_though_the_parent_has_the_word(learned, system):
    before = learned.search("regatta")
    assert by_class(learned, "regatta") == {"Sport/Sailing"}
    advise(system, "Sport/Sailing", "regattas", "ban")
    assert learned.search("regatta").total == before.by_words
    learned.learn()
    after = learned.search("regatta")
    assert after.total == before.by_words
    assert not any(hit.why.keywords for hit in after.pages)


def test_a_ban_cuts_a_class_out_of_its_parents_pin(learned, system):
    advise(system, "Money", "thrift", "pin")
    advise(system, "Money/Shops", "thrift", "ban")
    assert by_class(learned, "thrift") == {"Money/Banks"}


def test_a_pinned_word_is_not_corrected_into_another(learned, system):
    assert learned.search("regata").did_you_mean == "regatta"
    advise(system, "Money/Banks", "regata", "pin")
    assert (by_class(learned, "regata"), learned.search("regata").respelled) == (
        {"Money/Banks"},
        [],
    )


def test_a_ban_lets_no_other_class_in_once_the_word_is_gone_from_its_keywords(directory, system):
    directory.add({"url": f"urn:test:{n}", "text": "x", "classes": [f"C{n}"]} for n in range(4))
    with system.catalog.read() as db:
        taxonomy = system.catalog.current(db).taxonomy
    banning, *others = [each.id for each in taxonomy]
    grades = {"term": dict(zip(others, (0.9, 0.8, 0.7), strict=True))}
    matches = ClassMatches(grades, {"term": 1}, banned=frozenset({banning}), banning={banning})
    assert matches.widening(taxonomy) == set(others[:2])


@pytest.mark.parametrize("query", ["", "regatta", "sailing"])
def test_counting_less_changes_neither_the_pages_nor_the_totals(learned, query):
    system = learned.system
    for within in (None, resolve_class(system.catalog, "Sport")):
        whole, totals, pages = (
            search_pages(system, query, within=within, counted=each) for each in Counting
        )
        assert whole.pages
        assert totals == whole.model_copy(update={"classes": [], "more_classes": 0})
        assert pages.pages == whole.pages
