import asyncio
import inspect
import json
import re
from datetime import UTC, datetime

import pytest

from acird import Directory
from acird.errors import ConflictError, InputError, NotFoundError
from acird.stages.operate.job_control import set_paused
from acird.stages.sources.edits import add_source
from acird.stages.sources.settings import SourceSettings
from acird.storage.catalog.job_kinds import QueueName
from tests.support.manual import ROOT
from tests.support.pages import SUBJECTS, filed_pages, html_of, new_page, texts
from tests.support.sources import LivingSite


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A learned directory that no test changes."""
    with Directory(tmp_path_factory.mktemp("model")) as directory:
        directory.add(filed_pages())
        directory.learn()
        yield directory


def write_lines(path, *rows):
    path.write_text("".join(f"{r if isinstance(r, str) else json.dumps(r)}\n" for r in rows))
    return path


def test_many_records_and_texts_are_classified_in_order(model):
    paths = list(SUBJECTS) * 6
    given = [new_page(path, number) for number, path in enumerate(paths)]
    found = model.classify_many([given[0]["text"], *given[1:]], limit=2)
    assert [each.suggestions[0].path for each in found] == paths
    assert [each.url for each in found] == ["", *(page["url"] for page in given[1:])]
    assert {len(each.suggestions) for each in found} == {2}
    assert model.classify_many([]) == []


def test_records_are_read_as_a_files_are(model, directory):
    gap, saved = float("nan"), datetime(2020, 1, 2, tzinfo=UTC)
    rows = [
        {"link": "urn:1", "content": "Green tea", "category": "Tea", "stars": 5, "saved": saved},
        {"url": "urn:2", "text": "Rye", "title": gap, "tags": gap, "classes": gap, 7: "x"},
        "urn:3",
    ]
    report = directory.add(iter(rows))
    assert (report.imported, report.errors, report.unread_fields) == (2, 1, ["stars", "7"])
    assert (directory.page("urn:1").classes, directory.page("urn:1").saved) == (["Tea"], saved)
    [found] = model.classify_many([{"body": new_page("Sport/Sailing")["text"], "title": gap}])
    assert found.suggestions[0].path == "Sport/Sailing"
    assert found.suggestions[0].terms


def test_a_files_bad_row_is_a_warning_and_the_others_count(model, tmp_path):
    rows = [new_page(path) | {"classes": [path]} for path in SUBJECTS]
    file = write_lines(tmp_path / "tests.jsonl", rows[0], "{broken", *rows[1:])
    with pytest.warns(UserWarning, match="tests.jsonl:2"):
        assert [each.suggestions[0].path for each in model.classify_file(file)] == list(SUBJECTS)
    with pytest.warns(UserWarning, match="tests.jsonl:2"):
        report = model.evaluate(file)
    assert (report.pages, report.top1) == (4, 1)


def test_evaluation_takes_records_or_cross_validates(model):
    wrong = new_page("Money/Banks") | {"classes": ["Sport/Sailing"]}
    right = new_page("Money/Shops") | {"classes": ["Money/Shops"]}
    assert model.evaluate([wrong, right]).top1 == 0.5
    assert model.evaluate(folds=2).pages == 60


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: d.classify_many(["fine", {"text": ["no"]}]), 'record 2: "text"'),
        (lambda d: d.classify_many("one text"), "a list"),
        (lambda d: d.classify("bank"), "text="),
        (lambda d: d.classify(txet="bank"), "txet"),
        (lambda d: d.classify(text="bank", method="best"), "default, paper"),
        (lambda d: d.classify_file("missing.jsonl"), "No such file"),
        (lambda d: d.add({"url": "urn:1"}), "a list"),
        (lambda d: d.advise(1, "approve"), "accept, move"),
        (lambda d: d.edit(1, name="x"), "name"),
        (lambda d: d.review(limit=-1), "negative"),
        (lambda d: d.evaluate(folds=1), "2 folds"),
        (lambda d: d.crawl([], dept=1), "dept is not one of"),
        (lambda d: d.export_file("out.xyz"), "name a format"),
        (lambda d: d.export_file("no/such/folder.csv"), "No such file"),
        (lambda d: d.sources.edit(1, evry=2), "evry"),
        (lambda d: d.classes.edit("Money", colour="red"), "colour"),
    ],
)
def test_bad_input_is_named(model, call, message):
    with pytest.raises(InputError, match=message):
        call(model)


@pytest.mark.parametrize("name", ["all.jsonl", "all.CSV", "all.html", "all.ttl"])
def test_an_export_comes_back_in(model, directory, tmp_path, name):
    file = model.export_file(tmp_path / name)
    assert directory.import_file(file, dry_run=True).rows
    assert directory.classes.list() == []
    assert not directory.import_file(file).errors
    assert {each.path for each in directory.classes.list()} >= set(SUBJECTS)
    assert directory.status().pages == (0 if name == "all.ttl" else 60)


def test_a_failed_export_leaves_the_earlier_file(model, tmp_path, monkeypatch):
    def breaking_off(*_):
        yield "half"
        raise KeyboardInterrupt

    file = write_lines(tmp_path / "all.jsonl", "earlier")
    monkeypatch.setattr("acird.directory.directory.export", breaking_off)
    with pytest.raises(KeyboardInterrupt):
        model.export_file(file)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier\n"]


def test_pages_are_advised_edited_and_deleted(tmp_path):
    with Directory(tmp_path, who="ann") as directory:
        directory.add(texts("green tea", "rye bread"))
        directory.classes.create("Food/Tea")
        given = directory.advise("urn:test:0", "move", "Food/Tea")
        assert (given.who, directory.page(given.page_id).classes) == ("ann", ["Food/Tea"])
        assert [each.url for each in directory.review().pages] == ["urn:test:1"]
        directory.undo()
        assert directory.page("urn:test:0").classes == []

        assert directory.edit("urn:test:1", title="Pumpernickel", tags="a,b").tags == ["a", "b"]
        assert directory.search("pumpernickel").total == 1
        directory.delete("urn:test:1")
        assert directory.search("pumpernickel").total == 0
        assert directory.undelete("urn:test:1").title == "Pumpernickel"
        with pytest.raises(NotFoundError):
            directory.undelete("urn:test:1")


def test_filings_follow_class_edits(directory):
    directory.add(texts("green tea", classes=["Food/Tea"]))
    directory.classes.create("Drinks", description="Hot and cold")
    directory.classes.edit("Food/Tea", parents=["Drinks"])
    assert not directory.classes.merge("Drinks/Tea", "Food", dry_run=True).applied
    assert directory.classes.show("Drinks").count == 1
    directory.classes.delete("Drinks/Tea")
    assert directory.page("urn:test:0").classes == ["Drinks"]


def test_it_crawls_inside_a_running_event_loop(directory, site):
    site["/"] = '<title>Harbour</title><p>Yachts moor here. <a href="/next">Next</a>'
    site["/next"] = html_of(new_page("Money/Banks"))

    async def cell():
        return directory.crawl(site.url, "Sport", depth=1)

    assert asyncio.run(cell()).done == 2
    assert directory.page(site.url).classes == ["Sport"]
    assert directory.search("bank").total == 1


def test_links_are_fetched_only_when_asked(directory, site):
    site["/a"] = html_of(new_page("Money/Banks"))
    links = [{"url": site / "a"}, {"url": site / "gone"}]
    directory.add(links)
    assert not site.visits
    report = directory.add(links, fetch=True)
    assert directory.search("bank").total == 1
    assert not report.errors
    assert "404" in report.notes[0]


def test_a_source_is_added_run_edited_and_removed(directory, site):
    living = LivingSite(site)
    living.publish("hr/leave")
    source = directory.sources.add(site.url, rules={"/hr/*": "HR"})
    assert (source.pages, directory.page(site / "hr/leave").classes) == (2, ["HR"])

    living.publish("hr/leave", "canteen")
    [run] = directory.sources.run()
    assert (run.new, directory.search("wordcanteen").pages[0].url) == (1, site / "canteen")

    directory.sources.edit(source.id, rules=["/canteen=Food"])
    assert [hit.url for hit in directory.search("class:Food").pages] == [site / "canteen"]
    assert directory.sources.remove(source.id, with_pages=True).removed >= 2
    assert (directory.sources.list(), directory.search("wordcanteen").total) == ([], 0)


def test_a_folder_is_a_source_when_it_is_a_path(directory, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (folder / "tea.txt").write_text("Steep the oolong briefly")
    for text in (str(folder), folder.as_uri(), "./notes", "~/notes"):
        with pytest.raises(InputError, match="pass a `pathlib"):
            directory.sources.add(text)
    assert directory.sources.add(folder).pages == directory.search("oolong").total == 1


def test_other_work_does_not_wait_for_a_run_that_nobody_crawls(directory, site):
    add_source(directory.system, site.url, SourceSettings())
    directory.add(texts("green tea", classes=["Tea"]))
    assert directory.learn().pages == 1
    assert not site.visits


def test_learning_on_a_paused_queue_does_not_pass_for_done(directory):
    set_paused(directory.system.catalog, directory.system.broker, QueueName.LEARN, paused=True)
    with pytest.raises(ConflictError, match="learn is paused"):
        directory.learn()


def test_a_crawl_does_not_wait_on_a_paused_queue(directory, site):
    set_paused(directory.system.catalog, directory.system.broker, QueueName.FETCH, paused=True)
    with pytest.raises(ConflictError, match="paused"):
        directory.crawl(site.url)


def test_the_manual_names_every_method(directory):
    manual = (ROOT / "docs/python.md").read_text("utf-8").partition("## Methods")[2]
    parts = {"": directory, "classes.": directory.classes, "sources.": directory.sources}
    real = {
        prefix + name
        for prefix, part in parts.items()
        for name, _ in inspect.getmembers(part, inspect.ismethod)
        if not name.startswith("_")
    }
    assert set(re.findall(r"`([a-z_.]+)\(", manual)) - {"model_dump"} == real - {"close"}
