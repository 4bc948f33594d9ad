"""Rules file a source's pages by their addresses."""

import pytest

from acird.errors import InputError
from acird.stages.curate.advice import Action, advise
from acird.stages.ingest.intake import submit_urls
from acird.stages.sources.previews import preview_rules
from acird.stages.sources.reports import describe_source
from acird.stages.sources.settings import read_rule
from tests.support.contents import filed
from tests.support.crawling import wait_for, where
from tests.support.pages import filed_pages, html_of, new_page
from tests.support.sources import add, edit, run


def classes(directory, web):
    found = filed(directory).items()
    return {url.removeprefix(web / ""): paths for url, paths in found if paths}


def test_the_longest_pattern_wins_and_an_edit_applies_at_once(directory, system, web):
    web.publish("hr/a", "hr/pay/b", "%E4%BA%BA%E4%BA%8B/c", "hr/broken")
    del web.pages["hr/broken"]
    add(system, web / "", rules=["/hr/pay/*=Pay", "/hr/*=HR", "/人事/*=HR"])
    assert classes(directory, web) == {
        "hr/a": ["HR"],
        "hr/pay/b": ["Pay"],
        "%E4%BA%BA%E4%BA%8B/c": ["HR"],
    }
    edit(system, rules=["/hr/*=Staff"])
    assert classes(directory, web) == {"hr/a": ["Staff"], "hr/pay/b": ["Staff"]}
    assert directory.search("class:Staff common").total == 2


def test_what_people_say_of_a_page_outranks_and_outlasts_a_rule(directory, system, web):
    directory.classes.create("Other")
    add(system, web / "", rules=["*=All"])
    advise(system, [where(system, web / "a").id], Action.MOVE, ["Other"])
    advise(system, [where(system, web / "b").id], Action.REJECT, ["All"])
    wait_for(system, submit_urls(system, [web / "c"], ["All"]))
    web.pages["a"] += "<p>amended"
    run(system)
    assert classes(directory, web) == {"": ["All"], "a": ["Other"], "c": ["All"]}

    preview = preview_rules(system.catalog, 1, list(map(read_rule, ["/a=New", "/b=New"])))
    assert [(rule.pages, rule.overruled) for rule in preview.rules] == [(0, 1), (1, 0)]
    assert (preview.uncovered, preview.rules[1].examples[0].url) == (2, web / "b")
    assert "New" not in [each.path for each in directory.classes.list()]
    edit(system, rules=["/a=New", "/b=New"])
    assert classes(directory, web) == {"a": ["Other"], "b": ["New"], "c": ["All"]}


def test_a_rule_follows_its_class(directory, system, web):
    directory.classes.create("Wider")
    add(system, web / "", rules=["/a=First", "/b=Second", "/c=Third"])
    directory.classes.edit("First", name="Renamed")
    directory.classes.merge("Second", "Wider")
    directory.classes.delete("Third")
    run(system)
    assert list(map(str, describe_source(system.catalog, 1).rules)) == ["/a=Renamed", "/b=Wider"]
    assert classes(directory, web) == {"a": ["Renamed"], "b": ["Wider"]}


def test_rules_teach_the_model_the_pages_that_they_do_not_cover(directory, system, web):
    subjects = ["Money/Banks", "Sport/Sailing"]
    pages = {f"{p['classes'][0]}/{n}": html_of(p) for n, p in enumerate(filed_pages(20, subjects))}
    pages["news/1"] = html_of(new_page("Sport/Sailing"))
    web.pages |= pages
    web.publish(*pages)
    add(system, web / "", rules=[f"/{path}/*={path}" for path in subjects])
    assert directory.learn().pages == 40
    [filing] = where(system, web / "news/1").filings
    assert (filing.path, filing.source) == ("Sport/Sailing", "model")


def test_a_rule_is_parted_at_its_last_equals_sign():
    assert read_rule("?dept=hr=Staff / HR").model_dump() == {
        "pattern": "?dept=hr",
        "class": "Staff/HR",
    }
    for written in ("/hr/*", "=HR", "/hr/*= ", "/hr/*=/"):
        with pytest.raises(InputError):
            read_rule(written)
