"""Writers of every kind at once, on a few pages. `ROUNDS=300` runs it at length."""

import os
import random
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from sqlalchemy import Connection

from acird.errors import NotFoundError
from acird.formats.records import Record
from acird.runtime.schedule import learn_now
from acird.runtime.upkeep import sweep
from acird.runtime.worker import Worker, work_here
from acird.stages.curate import advice, class_edits, deletion
from acird.stages.curate.page_edits import tag_pages
from acird.stages.curate.pages import page_id_of
from acird.stages.ingest.intake import submit_records, submit_urls
from acird.stages.learn.handlers import LEARN_HANDLERS
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.storage.catalog.job_kinds import QueueName
from acird.storage.catalog.jobs import due_jobs
from acird.storage.catalog.pages import find_page, get_pages
from acird_services.crawler.outcomes import FetchOutcome, record_outcomes
from tests.support.contents import records
from tests.support.fetches import result_of
from tests.support.invariants import breaches
from tests.support.pages import filed_pages

ROUNDS = int(os.environ.get("ROUNDS", 12))
# So few that twins keep forming and parting.
TEXTS = [" ".join(f"text{number}x{n}" for n in range(60)) for number in range(5)]
SUPPLIED = [f"urn:supplied:{number}" for number in range(6)]
CRAWLED = [f"http://site.test/{number}" for number in range(6)]
DELETED = [f"urn:deleted:{number}" for number in range(3)]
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
        outcomes = [
            FetchOutcome(job, page, result_of(page.url, f"<p>{self.chance.choice(TEXTS)}"))
            for job in batch
            for page in [pages[job.subject]]
        ]
        self.catalog.write_shared(record_outcomes, outcomes)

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

    twice = [writers.import_pages, writers.edit, writers.advise, writers.crawl] * 2
    monkeypatch.setattr(Connection, "commit", commit_late)
    with ThreadPoolExecutor(20) as pool:
        workers = [pool.submit(keep_at, writers.parse, 0.02) for _ in range(3)]
        workers.append(pool.submit(keep_at, writers.learn, 1))
        try:
            list(pool.map(repeat, [*twice, writers.delete, writers.merge]))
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
    with writers.catalog.read() as db:

        def shown_for(url):
            page = find_page(db, url)
            return page.duplicate_of or page.id

        for url, tags in writers.tags.items():
            hits = directory.search(f"tag:{max(tags)}").pages
            assert shown_for(url) in {shown_for(hit.url) for hit in hits}
        assert writers.catalog.current(db).state.model
