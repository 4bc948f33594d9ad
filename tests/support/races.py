"""Bring two writers together at the worst moment: the second runs as the first is about to commit."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from sqlalchemy import Engine, event, text

from acird.formats.records import Record
from acird.runtime.worker import Worker, work_here
from acird.stages.curate.pages import page_id_of
from acird.stages.ingest.intake import submit_records
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.storage.catalog import jobs
from acird.storage.catalog.job_kinds import QueueName
from tests.support.commands import eventually
from tests.support.invariants import breaches

TEXT, OTHER_TEXT = (" ".join(f"{word}{n}" for n in range(60)) for word in ("tea", "loaf"))
WAITING = """
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event_type = 'Lock'"""


class Rig:
    def __init__(self, directory):
        self.directory, self.system = directory, directory.system
        self.catalog = self.system.catalog

    def race(self, first, second, after):
        """Hold `first` at the commit that follows a statement with `after` in it, and run `second`.

        Returns whether `second` had to wait.
        """
        held, may_go, own = threading.Event(), threading.Event(), threading.local()

        def note(_, __, statement, *___):
            own.has_written = getattr(own, "has_written", False) or after in statement

        def hold(_):
            if getattr(own, "has_written", False) and not held.is_set():
                held.set()
                may_go.wait()

        event.listen(Engine, "before_cursor_execute", note)
        event.listen(Engine, "commit", hold)
        with ThreadPoolExecutor() as pool:
            try:
                one = pool.submit(first)
                eventually(lambda: held.is_set() or one.done())
                assert held.is_set(), one.result()
                two = pool.submit(second)
                eventually(lambda: two.done() or self.read(lambda db: db.scalar(text(WAITING))))
                has_waited = not two.done()
            finally:
                may_go.set()
        event.remove(Engine, "before_cursor_execute", note)
        event.remove(Engine, "commit", hold)
        one.result(), two.result()
        work_here(self.system, QueueName.PARSE, PARSE_HANDLERS)
        assert breaches(self.catalog) == {}
        return has_waited

    def read(self, question, *arguments):
        with self.catalog.read() as db:
            return question(db, *arguments)

    def writing(self, work, *arguments):
        return partial(self.catalog.write_shared, work, *arguments)

    def storing(self, url, **fields):
        return partial(submit_records, self.system, [Record.read({"url": url, **fields})])

    def add(self, *texts, **fields):
        """Store and parse pages named urn:0 and so on. Returns their ids."""
        given = [{"url": f"urn:{n}", "text": each, **fields} for n, each in enumerate(texts)]
        self.directory.add(given)
        return [page_id_of(self.catalog, each["url"]) for each in given]

    def parsing(self, url, body):
        """Store a page, and return what parses it and nothing else."""
        before = self.due()
        self.storing(url, text=body)()
        worker = Worker(self.system, QueueName.PARSE, PARSE_HANDLERS)
        return partial(worker.work_on, self.due() - before)

    def due(self, queue=QueueName.PARSE):
        return set(self.read(jobs.due_jobs, queue, 100))
