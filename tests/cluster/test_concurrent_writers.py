"""Writers of every kind at once, on a few pages. `ROUNDS=300` runs it at length."""

import os
import random
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from sqlalchemy import Connection

from acird.errors import NotFoundError
from acird.formats.records import Record
from acird.runtime.schedule import learn_now
from acird.runtime.upkeep import sweep
from acird.runtime.worker import Worker, work_here
from acird.stages.curate import advice, class_edits, deletion, proposals
from acird.stages.curate.keywords import KeywordAction, advise_keyword
from acird.stages.curate.page_edits import tag_pages
from acird.stages.curate.pages import page_id_of
from acird.stages.ingest.intake import submit_records, submit_urls
from acird.stages.ingest.link_rot import check_links
from acird.stages.ingest.submissions import cancel_submission
from acird.stages.learn.handlers import LEARN_HANDLERS
from acird.stages.operate import job_control, preferences
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.stages.sources.edits import add_source, edit_source, remove_source
from acird.stages.sources.runs import start_due_runs, start_runs, stop_run
from acird.stages.sources.settings import SourceSettings
from acird.storage.catalog import tokens
from acird.storage.catalog.job_kinds import QueueName
from acird.storage.catalog.jobs import due_jobs
from acird.storage.catalog.pages import find_page, get_pages
from acird.storage.catalog.proposals import store_proposal
from acird.storage.catalog.sources import get_source
from acird_services.crawler.failures import FetchError
from acird_services.crawler.outcomes import FetchOutcome, record_outcomes
from tests.support.contents import records
from tests.support.fetches import result_of
from tests.support.invariants import breaches
from tests.support.pages import filed_pages

ROUNDS = int(os.environ.get("ROUNDS", 8))
# So few that twins keep forming and parting.
TEXTS = [" ".join(f"text{number}x{n}" for n in range(60)) for number in range(5)]
SUPPLIED = [f"urn:supplied:{number}" for number in range(6)]
CRAWLED = [f"http://site.test/{number}" for number in range(6)]
DELETED = [f"urn:deleted:{number}" for number in range(3)]
# Only links lead to these.
LINKED = [f"http://site.test/linked/{number}" for number in range(4)]
PAIRS = 6


class Writers:
    """Each method is one step of one writer. `tags` and `classes` are what people were told is stored."""

    def __init__(self, directory):
        self.directory, self.system = directory, directory.system
        self.catalog, self.chance = self.system.catalog, random.Random(0)
        self.tags, self.classes = defaultdict(set), defaultdict(set)
        paths = [f"{age}{number}" for age in ("Old", "New") for number in range(PAIRS)]
        directory.add([*filed_pages(3), {"url": "urn:all", "classes": paths}])
        directory.add([{"url": url, "text": TEXTS[0]} for url in SUPPLIED + DELETED])
        directory.add([{"url": url} for url in CRAWLED])
        self.broker, self.settings = self.system.broker, self.system.settings
        self.source_id = add_source(self.system, CRAWLED[0], SourceSettings()).id
        self.ids = {url: page_id_of(self.catalog, url) for url in SUPPLIED + CRAWLED + DELETED}

    def word(self):
        return f"w{self.chance.getrandbits(40):x}q"

    def import_pages(self, step):
        urls = [*self.chance.sample(SUPPLIED, 2), f"urn:new:{step}", f"urn:new:{step + 1}"]
        self.chance.shuffle(urls)
        tag, path = self.word(), f"New{self.chance.randrange(2 * PAIRS)}"
        fields = {"tags": [tag], "classes": [path]}
        given = [{"url": url, "text": self.chance.choice(TEXTS), **fields} for url in urls]
        submit_records(self.system, list(map(Record.read, given)))
        for url in urls:
            self.classes[url].add(path)
            # Imports leave alone the tags of a page that has been edited.
            if url not in SUPPLIED:
                self.tags[url].add(tag)

    def edit(self, _):
        urls, tag = self.chance.sample(SUPPLIED + CRAWLED, 3), self.word()
        tag_pages(self.system, [self.ids[url] for url in urls], [tag])
        for url in urls:
            self.tags[url].add(tag)

    def advise(self, _):
        urls, path = self.chance.sample(SUPPLIED + CRAWLED, 2), f"Old{self.chance.randrange(PAIRS)}"
        # The class may have been merged away.
        with suppress(NotFoundError):
            advice.advise(self.system, [self.ids[url] for url in urls], advice.Action.ADD, [path])
            for url in urls:
                self.classes[url].add(path.replace("Old", "New"))

    def delete(self, _):
        page_ids = [self.ids[url] for url in self.chance.sample(DELETED, 2)]
        deletion.delete_pages(self.system, page_ids)
        deletion.undelete_pages(self.system, page_ids)

    def merge(self, step):
        number, rest = divmod(step * PAIRS, ROUNDS)
        time.sleep(0.1)
        if rest < PAIRS:
            with self.catalog.read() as db:
                class_id = self.catalog.current(db).taxonomy.resolve(f"Old{number}")
            class_edits.merge_class(self.system, class_id, f"New{number}")

    def crawl(self, _):
        submit_urls(self.system, self.chance.sample(CRAWLED, 3))
        with self.catalog.read() as db:
            due = due_jobs(db, QueueName.FETCH, 100)
        batch = Worker(self.system, QueueName.FETCH, {}).claim(due)
        with self.catalog.read() as db:
            pages = get_pages(db, [job.subject for job in batch])
        outcomes = [self.fetched(job, pages.get(job.subject)) for job in batch]
        self.catalog.write_shared(record_outcomes, outcomes)

    def fetched(self, job, page):
        if self.chance.random() < 0.2:
            return FetchOutcome(job, page, FetchError("broken", "it broke"))
        html = f'<p>{self.chance.choice(TEXTS)} <a href="{self.chance.choice(LINKED)}"></a>'
        return FetchOutcome(job, page, page and result_of(page.url, html))

    def purge(self, step):
        submit_records(self.system, [Record.read({"url": f"urn:purged:{step}", "text": TEXTS[0]})])
        page_id = page_id_of(self.catalog, f"urn:purged:{step}")
        self.catalog.write_shared(store_proposal, None, "New0", [], [page_id])
        for each in proposals.list_proposals(self.catalog):
            proposals.accept_proposal(self.system, each.id)
        deletion.purge_pages(self.system, [page_id])

    def operate(self, step):
        cancel_submission(self.catalog, check_links(self.catalog, self.broker))
        if step % 2:
            job_control.retry_jobs(self.catalog, self.broker)
        else:
            job_control.discard_jobs(self.catalog)

    def keep_sources(self, _):
        start_runs(self.catalog, self.broker, self.source_id)
        start_due_runs(self.catalog, self.broker)
        stop_run(self.catalog, self.broker, self.source_id)

    def replace_source(self, _):
        source_id = add_source(self.system, CRAWLED[1], SourceSettings()).id
        edit_source(self.system, source_id, SourceSettings(rules=["*=New1"]))
        remove_source(self.system, source_id, with_pages=True)

    def set_up(self, queue, field, step):
        """Two of these run at once. Each has a queue and a field of its own, which must stay as set."""
        is_paused = step < ROUNDS - 1 and not step % 2
        job_control.set_paused(self.catalog, self.broker, queue, paused=is_paused)
        edit_source(self.system, self.source_id, SourceSettings(**{field: 100 + step}))
        with self.catalog.read() as db:
            class_id = self.catalog.current(db).taxonomy.resolve("New0")
        advise_keyword(self.catalog, self.settings, class_id, self.word(), KeywordAction.PIN)
        preferences.set_target_precision(self.catalog, self.settings, 0.9)
        self.catalog.write_shared(tokens.create_token, self.word(), tokens.Role.READER)
        with self.catalog.read() as db:
            assert getattr(get_source(db, self.source_id).settings, field) == 100 + step
        assert job_control.is_paused(self.catalog, queue) == is_paused

    def parse(self):
        work_here(self.system, QueueName.PARSE, PARSE_HANDLERS, seconds=0, at_once=3)

    def learn(self):
        self.catalog.write_shared(learn_now)
        work_here(self.system, QueueName.LEARN, LEARN_HANDLERS)
        sweep(self.system)


def test_no_writer_loses_what_another_has_written(directory, monkeypatch):
    # Filed pages are always on their way in here, and a run would wait for them.
    monkeypatch.setattr("acird.stages.learn.run._PATIENCE_SECONDS", 0)
    writers, ended = Writers(directory), threading.Event()

    def commit_late(db, commit=Connection.commit):
        time.sleep(writers.chance.random() * 0.02)
        commit(db)

    def repeat(step):
        for number in range(ROUNDS):
            step(number)

    def keep_at(work, pause):
        while not ended.wait(pause):
            work()

    twice = [
        writers.import_pages,
        writers.edit,
        writers.advise,
        writers.crawl,
        writers.keep_sources,
    ] * 2
    once = [writers.delete, writers.merge, writers.purge, writers.operate, writers.replace_source]
    once.append(partial(writers.set_up, QueueName.FETCH, "max_pages"))
    once.append(partial(writers.set_up, QueueName.LEARN, "every"))
    monkeypatch.setattr(Connection, "commit", commit_late)
    with ThreadPoolExecutor(25) as pool:
        workers = [pool.submit(keep_at, writers.parse, 0.02) for _ in range(3)]
        workers.append(pool.submit(keep_at, writers.learn, 1))
        try:
            list(pool.map(repeat, [*twice, *once]))
        finally:
            ended.set()
    for each in workers:
        each.result()
    work_here(directory.system, QueueName.PARSE, PARSE_HANDLERS)

    assert breaches(writers.catalog) == {}
    exported = {each["url"]: each for each in records(directory)}
    assert len(exported) == len(records(directory))
    assert all(own <= set(exported[url]["tags"]) for url, own in writers.tags.items())
    # Advice that adds a class also confirms the model's.
    assert all(own <= set(exported[url]["classes"]) for url, own in writers.classes.items())
    assert set(DELETED) <= exported.keys()
    assert not any("purged" in url for url in exported)
    with writers.catalog.read() as db:

        def shown_for(url):
            page = find_page(db, url)
            return page.duplicate_of or page.id

        for url, tags in writers.tags.items():
            hits = directory.search(f"tag:{max(tags)}").pages
            assert shown_for(url) in {shown_for(hit.url) for hit in hits}
        assert writers.catalog.current(db).state.model
