"""Whatever people and sites do, in any order, nothing that a person entered is lost.

`SEQUENCES=2000` runs it at length.
"""

import json
import os
from itertools import count

from hypothesis import assume, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from acird.runtime.worker import work_here
from acird.stages.curate import advice, class_edits, deletion
from acird.stages.curate.page_edits import PageEdit, edit_page
from acird.stages.curate.pages import page_id_of
from acird.stages.ingest.intake import submit_urls
from acird.stages.operate.backup import back_up, restore
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.stages.retrieve.lattice import list_classes
from acird.stages.retrieve.search import search_pages
from acird.storage.catalog.job_kinds import QueueName
from acird.storage.catalog.page_values import LinkState
from acird_services.crawler.failures import FetchError
from tests.support.contents import records
from tests.support.fetches import Served, serve

SITE = "http://site.test"
URLS = [SITE + path for path in ("/a", "/a/", "/a?ref=1", "/b", "/docs/c", "/#/app", "/")]
CLASSES = ["Food", "Food/Tea", "Food/Bread", "Drinks", "Drinks/Tea", "Money"]
WALLS = [
    "<title>Maintenance</title><p>We are down for maintenance.",
    "<title>Just a moment</title><p>Verify you are human.",
    "<title>Sign in</title><meta name=robots content=noindex><form><input type=password></form>",
    "<title>App</title><div id=root></div><script src=app.js></script>",
    "<html><body></body></html>",
]
ENTERED = ("title", "description", "tags", "saved", "classes", "rejected")

urls = st.sampled_from(URLS)
choices = st.integers(0, 20)


def article(name, canonical=None):
    link = f'<link rel="canonical" href="{canonical}">' if canonical else ""
    return f"<title>Article</title>{link}<p>" + " ".join(f"{name}x{n}" for n in range(60))


def entered_part(record):
    part = {key: record.get(key) for key in ENTERED}
    if "page_title" in record:
        part["title"] = ""
    return part


class Entries(RuleBasedStateMachine):
    """`entered` is what people have said of each page. Only their own actions update it."""

    def __init__(self, directory, empty_backup):
        super().__init__()
        self.directory, self.system, self.empty_backup = directory, directory.system, empty_backup
        restore(self.system, empty_backup, replace=True)
        self.numbers = count()
        self.entered, self.texts, self.good_texts = {}, {}, set()
        self.edited, self.supplied, self.deleted, self.advice = set(), set(), {}, []

    def word(self):
        return f"word{next(self.numbers)}q"

    def pick(self, options, choice):
        assume(options)
        return sorted(options)[choice % len(options)]

    def export(self):
        work_here(self.system, QueueName.PARSE, PARSE_HANDLERS)
        return {record["url"]: record for record in records(self.directory)}

    def adopt(self, url):
        """Take a page as a person's action left it, and return what it was before."""
        before, self.entered[url] = self.entered.get(url), entered_part(self.export()[url])
        return before

    def id_of(self, url):
        return page_id_of(self.system.catalog, url)

    def classes(self):
        return {each.path: each.id for each in list_classes(self.system.catalog)}

    def record(self, url, path):
        record = {"url": url, "title": self.word(), "description": self.word(), "classes": [path]}
        return record | {"tags": [self.word()], "saved": "2020-02-03T04:05:06+00:00"}

    def good(self, html):
        self.good_texts.add(html)
        return html

    # What people do.

    @initialize(some=st.lists(urls, min_size=3, unique=True), are_fetched=st.booleans())
    def start(self, some, are_fetched):
        given = [self.record(url, CLASSES[n % len(CLASSES)]) for n, url in enumerate(some)]
        self.directory.add(given)
        self.entered = {record["url"]: entered_part(record) for record in given}
        if are_fetched:
            serve(self.system, {url: self.good(article(self.word())) for url in some})

    @rule(url=urls, path=st.sampled_from(CLASSES), has_text=st.sampled_from([False] * 4 + [True]))
    def import_record(self, url, path, has_text):
        record = self.record(url, path)
        if has_text:
            record["html"] = self.good(article(self.word()))
            self.supplied.add(url)
        self.directory.add([record])
        before, now = self.adopt(url), self.entered[url]
        if before is None:
            assert now == entered_part(record)
            return
        for key in ("title", "description"):
            assert now[key] == (before if (url, key) in self.edited else record)[key]
        assert set(before["tags"] or ()) <= set(now["tags"] or ())
        # The path may be one that an edit has since turned into another.
        assert set(before["classes"]) <= set(now["classes"])
        assert len(now["classes"]) <= len(before["classes"]) + 1
        assert now["rejected"] == before["rejected"]

    @rule(url=urls)
    def add_address(self, url):
        submit_urls(self.system, [url])
        if url not in self.entered:
            self.adopt(url)

    @rule(choice=choices, key=st.sampled_from(["title", "description", "tags"]), keep=st.booleans())
    def edit(self, choice, key, keep):
        url, value = self.pick(self.entered, choice), self.word() if keep else ""
        edit_page(self.system, self.id_of(url), PageEdit(**{key: value}))
        if value or self.entered[url][key]:
            self.edited.add((url, key))
        exported = {"title": value, "description": value or None, "tags": [value] if keep else None}
        self.entered[url][key] = exported[key]

    @rule(choice=choices, action=st.sampled_from(list(advice.Action)), class_choice=choices)
    def advise(self, choice, action, class_choice):
        url, path = self.pick(self.entered, choice), self.pick(self.classes(), class_choice)
        [given] = advice.advise(self.system, [self.id_of(url)], action, [path])
        before, now = self.adopt(url), self.entered[url]
        self.advice.append((given.id, url, set(before["classes"])))
        assert {**now, "classes": 0, "rejected": 0} == {**before, "classes": 0, "rejected": 0}
        if action is advice.Action.MOVE:
            assert now["classes"] == [path]
        elif action is advice.Action.REJECT:
            outside = {each for each in before["classes"] if not f"{each}/".startswith(f"{path}/")}
            assert set(now["classes"]) == outside
        else:
            assert set(now["classes"]) == {path, *before["classes"]}
        if action is not advice.Action.REJECT:
            assert not any(f"{path}/".startswith(f"{no}/") for no in now["rejected"] or ())

    @precondition(lambda self: self.advice and self.advice[-1][1] in self.entered)
    @rule()
    def undo(self):
        advice_id, url, classes_before = self.advice.pop()
        advice.undo(self.system, advice_id)
        self.adopt(url)
        assert classes_before <= set(self.entered[url]["classes"])

    @rule(choice=choices, other=choices, kind=st.sampled_from(["merge", "delete", "rename"]))
    def edit_class(self, choice, other, kind):
        classes = self.classes()
        path, target = self.pick(classes, choice), self.pick(classes, other)
        assume(path != target and not target.startswith(f"{path}/"))

        def apply(dry_run):
            if kind == "merge":
                return class_edits.merge_class(self.system, classes[path], target, dry_run=dry_run)
            if kind == "delete":
                return class_edits.delete_class(self.system, classes[path], dry_run=dry_run)
            changes = class_edits.ClassChanges(name=name)
            return class_edits.change_class(self.system, classes[path], changes, dry_run=dry_run)

        name = self.word()
        preview, edit = apply(dry_run=True), apply(dry_run=False)
        assert preview.changes == edit.changes
        moves = {each.before: each.after or each.merged_into for each in edit.changes}

        def moved(paths):
            return sorted({moves.get(each, each) for each in paths} - {None})

        for entry in (*self.entered.values(), *(entry for _, entry, *_ in self.deleted.values())):
            entry["classes"] = moved(entry["classes"])
            entry["rejected"] = None
        self.advice = [(number, url, set(moved(own))) for number, url, own in self.advice]
        # A rejection of a class that is gone says nothing about its successor.
        for url, record in self.export().items():
            self.entered[url]["rejected"] = record.get("rejected")

    @rule(choice=choices, purge=st.booleans())
    def delete(self, choice, purge):
        url = self.pick(self.entered, choice)
        page_id = self.id_of(url)
        (deletion.purge_pages if purge else deletion.delete_pages)(self.system, [page_id])
        edited = {each for each in self.edited if each[0] == url}
        kept = (page_id, self.entered.pop(url), self.texts.pop(url), edited, url in self.supplied)
        self.edited -= edited
        self.supplied.discard(url)
        self.advice = [each for each in self.advice if each[1] != url]
        if not purge:
            self.deleted[url] = kept

    @precondition(lambda self: self.deleted.keys() - self.entered.keys())
    @rule(choice=choices)
    def undelete(self, choice):
        url = self.pick(self.deleted.keys() - self.entered.keys(), choice)
        page_id, entry, self.texts[url], edited, is_supplied = self.deleted.pop(url)
        deletion.undelete_pages(self.system, [page_id])
        self.entered[url] = entry | {"rejected": self.export()[url].get("rejected")}
        self.edited |= edited
        self.supplied |= {url} if is_supplied else set()

    @rule(afresh=st.booleans())
    def export_and_import(self, afresh):
        exported = json.loads(json.dumps(list(self.export().values())))
        if afresh:
            restore(self.system, self.empty_backup, replace=True)
            self.edited, self.deleted, self.advice = set(), {}, []
        assert self.directory.add(exported).skipped == 0

    # What sites do.

    @rule(choice=choices, canonical=st.none() | urls)
    def fetch_new_text(self, choice, canonical):
        url = self.pick(self.entered.keys() - self.supplied, choice)
        html = self.good(article(self.word(), canonical))
        serve(self.system, {url: html})
        assert self.export()[url]["html"] == html

    @rule(choice=choices, other=choices)
    def fetch_twin(self, choice, other):
        url = self.pick(self.entered.keys() - self.supplied, choice)
        serve(self.system, {url: self.pick(set(self.texts.values()) - {None}, other)})

    @rule(some=st.sets(urls, min_size=1), wall=st.sampled_from(WALLS))
    def fetch_wall(self, some, wall):
        had_text = {url for url, text in self.texts.items() if text}
        is_blank = wall == WALLS[-1]
        self.fetch_nothing_good(dict.fromkeys(some & had_text if is_blank else some, wall))

    @rule(some=st.sets(urls, min_size=1))
    def fetch_error(self, some):
        self.fetch_nothing_good(dict.fromkeys(some, FetchError("http-404", "", LinkState.DEAD)))

    @rule(some=st.sets(st.sampled_from(URLS[:5]), min_size=1))
    def fetch_redirect_to_the_front_page(self, some):
        self.fetch_nothing_good(dict.fromkeys(some, Served(article("front"), f"{SITE}/")))

    @rule(one_by_one=st.booleans())
    def whole_site_turns_to_an_unknown_wall(self, one_by_one):
        crawled = {url for url, text in self.texts.items() if text} - self.supplied
        assume(len({self.texts[url] for url in crawled}) >= 3)
        wall = f"<title>Hello</title><p>Nothing to see today, {self.word()}."
        for batch in [[url] for url in sorted(crawled)] if one_by_one else [sorted(crawled)]:
            serve(self.system, dict.fromkeys(batch, wall))
        assert {url: record.get("html") for url, record in self.export().items()} == self.texts

    def fetch_nothing_good(self, answers):
        crawled = self.entered.keys() - self.supplied
        serve(self.system, {url: answers[url] for url in sorted(crawled & answers.keys())})
        assert {url: record.get("html") for url, record in self.export().items()} == self.texts

    @invariant()
    def all_that_was_entered_is_exported_and_found(self):
        exported = self.export()
        assert {url: entered_part(record) for url, record in exported.items()} == self.entered
        for url, record in exported.items():
            text = record.get("html")
            assert text in self.good_texts or (text is None and not self.texts.get(url))
            self.texts[url] = text
        for url, entry in self.entered.items():
            self.check_found(url, entry["title"])

    def teardown(self):
        for url, entry in self.entered.items():
            for word in [entry["description"], *(entry["tags"] or ())]:
                self.check_found(url, word)

    def check_found(self, url, word):
        if word:
            assert [hit.url for hit in search_pages(self.system, word).pages] == [url]


def test_nothing_that_a_person_entered_is_lost(request, directory, tmp_path):
    back_up(directory.system.catalog, empty := tmp_path / "empty")
    sequences = int(os.environ.get("SEQUENCES", 5 if request.config.getoption("cluster") else 15))
    run_state_machine_as_test(
        lambda: Entries(directory, empty),
        settings=settings(max_examples=sequences, stateful_step_count=20),
    )
