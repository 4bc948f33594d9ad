"""Learn, classify and search from Python, with no service running."""

import time
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Self

from acird.actions import browsing, classifying, keywords, searching, versions
from acird.actions.importing import Importer, ImportOptions, ImportReport
from acird.catalog import jobs
from acird.catalog.job_kinds import LEARNING_KINDS, Kind, QueueName
from acird.formats.entries import Entry, page_entry
from acird.formats.recognition import read_entries
from acird.formats.source import Source
from acird.knowledge.keywords import Method
from acird.pipeline.indexing import ensure_index
from acird.pipeline.upkeep import catch_up, sweep
from acird.pipeline.worker import work_here
from acird.records import Page
from acird.search.results import Mode, SearchResult
from acird.settings import load_settings
from acird.wiring import open_system

_PARSE_KINDS = [kind for kind in Kind if kind.queue is QueueName.PARSE]


class Directory:
    """The directory in a data folder; by default, the one that the `acird` command uses.

    All work is done in the calling process, and nothing is fetched.
    """

    def __init__(self, data: str | PathLike[str] | None = None) -> None:

        self.system = open_system(load_settings(None if data is None else Path(data)))
        ensure_index(self.system)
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
            "records", (page_entry(n, dict(each)) for n, each in enumerate(records, 1))
        )

    def import_file(self, path: str | PathLike[str]) -> ImportReport:
        return self._import(str(path), read_entries(Source(Path(path))))

    def learn(self) -> versions.ModelVersion | None:
        """Learn from people's filings, and file the other pages. Returns the serving model."""
        before = versions.ask_to_learn(self.system)
        self._work([*_PARSE_KINDS, *LEARNING_KINDS])
        return versions.learning_outcome(self.system, before).model

    def classify(self, method: str = "default", **page: str) -> classifying.Classification:
        """Suggest classes for a page, given as any of `url`, `title`, `text` and `html`."""
        return next(classifying.classify(self.system, [Page.read(page)], Method(method)))

    def search(
        self, query: str, limit: int = 10, offset: int = 0, mode: str = "blended"
    ) -> SearchResult:
        self._work([Kind.INDEX, Kind.KEYWORDS])
        return searching.search(self.system, query, limit=limit, offset=offset, mode=Mode(mode))

    def keywords(self, path: str, method: str = "default") -> list[keywords.ClassKeyword]:
        return keywords.class_keywords(
            self.system, browsing.resolve_class(self.system, path), Method(method)
        )

    def _import(self, name: str, entries: Iterable[Entry]) -> ImportReport:
        importer = Importer(self.system, ImportOptions(learn=False))
        importer.read(name, entries)
        self._work(_PARSE_KINDS)
        return importer.report

    def _work(self, kinds: list[Kind]) -> None:
        while True:
            with self.system.catalog.read() as db:
                paused = self.system.current(db).state.paused
                if not jobs.has_open_jobs(db, [kind for kind in kinds if kind.queue not in paused]):
                    return
            if not sum(
                work_here(self.system, queue, kinds) for queue in (QueueName.PARSE, QueueName.LEARN)
            ):
                # Another process holds what is left, or held it when it died.
                sweep(self.system)
                time.sleep(0.1)
