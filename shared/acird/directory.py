"""Learn, classify and search from Python, with no service running."""

import time
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Self

from acird.formats.input_file import InputFile
from acird.formats.items import Item, page_item
from acird.formats.readers import read_items
from acird.formats.records import Page
from acird.method.filing.suggestions import SUGGESTIONS
from acird.method.knowledge.keywords import Method
from acird.method.search.results import Mode, SearchResult
from acird.runtime.index_sync import INDEX_HANDLERS, ensure_index
from acird.runtime.upkeep import catch_up, sweep
from acird.runtime.wiring import open_system
from acird.runtime.worker import Handlers, work_here
from acird.settings import load_settings
from acird.stages.curate import keywords
from acird.stages.ingest.imports import Importer, ImportOptions, ImportReport
from acird.stages.ingest.submissions import follow_submission
from acird.stages.learn import versions
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.stages.parse.search_upkeep import prepare_search
from acird.stages.retrieve import classification, lattice
from acird.stages.retrieve.search import search_pages
from acird.storage.catalog import jobs
from acird.storage.catalog.job_kinds import Kind, QueueName
from acird.storage.catalog.state import read_state


class Directory:
    """The directory in a data folder; by default, the one that the `acird` command uses.

    It needs no service, and fetches nothing. Pages and files are read in a child process.
    """

    def __init__(self, data: str | PathLike[str] | None = None) -> None:

        self.system = open_system(load_settings(None if data is None else Path(data)))
        ensure_index(self.system.catalog, self.system.index)
        catch_up(self.system)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.system.close()

    def add(self, records: Iterable[Mapping[str, object]]) -> ImportReport:
        """Store pages, given as `url`, `title`, `text` or `html`, and `classes`."""
        return self._import(
            "records", (page_item(n, dict(each)) for n, each in enumerate(records, 1))
        )

    def import_file(self, path: str | PathLike[str]) -> ImportReport:
        return self._import(str(path), read_items(InputFile(Path(path))))

    def learn(self) -> versions.ModelVersion | None:
        """Learn from people's filings, and file the other pages. Returns the serving model."""
        # Loaded late, since the learning libraries take a second to import.
        from acird.stages.learn.handlers import LEARN_HANDLERS

        before = versions.ask_to_learn(self.system.catalog, self.system.broker)
        self._work({**PARSE_HANDLERS, **LEARN_HANDLERS})
        return versions.learning_outcome(self.system.catalog, before).model

    def classify(
        self, method: str = "default", limit: int = SUGGESTIONS, **page: str
    ) -> classification.Classification:
        """Suggest classes for a page, given as any of `url`, `title`, `text` and `html`."""
        return next(
            classification.classify(
                self.system.catalog, self.system.embedder, [Page.read(page)], Method(method), limit
            )
        )

    def search(
        self, query: str, limit: int = 10, offset: int = 0, mode: str = "blended"
    ) -> SearchResult:
        prepare_search(self.system)
        self._work(INDEX_HANDLERS)
        return search_pages(self.system, query, limit=limit, offset=offset, mode=Mode(mode))

    def keywords(self, path: str, method: str = "default") -> list[keywords.ClassKeyword]:
        return keywords.class_keywords(
            self.system.catalog, lattice.resolve_class(self.system.catalog, path), Method(method)
        )

    def _import(self, name: str, items: Iterable[Item]) -> ImportReport:
        importer = Importer(self.system, ImportOptions(learn=False))
        importer.read(name, items)
        self._work(PARSE_HANDLERS)
        report = importer.report
        if report.submission:
            parsed = follow_submission(self.system.catalog, report.submission, [Kind.PARSE])
            report.errors += parsed.failed
            report.notes += [f"{each.url}: {each.cause}" for each in parsed.failures]
        return report

    def _work(self, handlers: Handlers) -> None:
        """Do these kinds of job until none is left, except in paused queues."""
        while True:
            with self.system.catalog.read() as db:
                paused = read_state(db).paused
                kinds = [kind for kind in handlers if kind.queue not in paused]
                if not jobs.has_open_jobs(db, kinds):
                    return
            parsed = work_here(self.system, QueueName.PARSE, handlers)
            learned = work_here(self.system, QueueName.LEARN, handlers)
            if not (parsed or learned):
                # Another process holds what is left, or held it when it died.
                sweep(self.system)
                time.sleep(0.1)
