"""Use a directory from Python, with no service running."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

from acird.directory import files
from acird.directory.arguments import (
    Fields,
    FilePath,
    PageName,
    Strings,
    chosen,
    crawl_scope,
    listed,
    local_path,
)
from acird.directory.classes import Classes
from acird.directory.records import each_validated, items_of
from acird.directory.sources import Sources
from acird.directory.work import finish_jobs, finish_submission, refuse_if_paused
from acird.errors import InputError, NotFoundError
from acird.formats.items import Item
from acird.formats.readers import read_items
from acird.formats.records import Page, Record, validated
from acird.method.evaluation.report import Report
from acird.method.filing.suggestions import SUGGESTIONS
from acird.method.knowledge.keywords import Method
from acird.method.search.results import Mode, SearchResult, Sort
from acird.results import check_window
from acird.runtime.index_sync import INDEX_HANDLERS, ensure_index
from acird.runtime.upkeep import catch_up
from acird.runtime.wiring import open_system
from acird.settings import load_settings, login_name
from acird.stages.curate import advice, deletion, keywords, pages
from acird.stages.curate.advice import Action, Advice
from acird.stages.curate.page_edits import PageEdit, edit_page
from acird.stages.curate.pages import PageDetail
from acird.stages.curate.review import ReviewQueue, review_queue
from acird.stages.ingest.imports import Importer, ImportOptions, ImportReport
from acird.stages.ingest.intake import submit_urls
from acird.stages.ingest.submissions import Submission, follow_submission
from acird.stages.learn import versions
from acird.stages.operate import monitor
from acird.stages.operate.exports import export
from acird.stages.parse.handlers import PARSE_HANDLERS
from acird.stages.parse.search_upkeep import is_search_behind, prepare_search
from acird.stages.retrieve import classification, lattice
from acird.stages.retrieve.classification import Classification
from acird.stages.retrieve.given_pages import OnRefusal, raise_refusal
from acird.stages.retrieve.search import search_pages
from acird.storage.catalog.job_kinds import Kind, QueueName
from acird.storage.catalog.reviews import Reason


class Directory:
    """The directory in a data folder; by default, the one that the `acird` command uses.

    It needs no service, and fetches only what it is asked to. Pages and files are read in a child
    process. Filings and advice are recorded under `who`, by default the user's login name.
    """

    def __init__(self, data: FilePath | None = None, *, who: str = "") -> None:
        # A notebook may change its working folder while the directory is open.
        folder = None if data is None else local_path(data).absolute()
        self.system = open_system(load_settings(folder))
        self.who = who or login_name()
        self.classes = Classes(self.system)
        self.sources = Sources(self.system, self.who)
        ensure_index(self.system.catalog, self.system.index)
        catch_up(self.system)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Directory({str(self.system.settings.data)!r})"

    def close(self) -> None:
        self.system.close()

    def status(self) -> monitor.Status:
        """Count the pages, the classes and the jobs."""
        return monitor.status(self.system.catalog)

    def add(self, records: Iterable[Fields], *, fetch: bool = False) -> ImportReport:
        """Store pages, given as `url`, `title`, `text` or `html`, and `classes`.

        With `fetch`, those that come without content are crawled.
        """
        if isinstance(records, Mapping | str):
            raise InputError("give a list of records")
        return self._import("records", items_of(records), fetch=fetch, dry_run=False)

    def import_file(
        self, path: FilePath, *, fetch: bool = False, dry_run: bool = False
    ) -> ImportReport:
        """Import a file or folder in any known format. The report accounts for every row."""
        file = files.input_file(path)
        return self._import(file.name, read_items(file), fetch=fetch, dry_run=dry_run)

    def export_file(self, path: FilePath, format: str | None = None) -> Path:  # noqa: A002
        """Write the directory to a file, in the format that is named or that its suffix means."""
        file = local_path(path)
        files.write_whole(file, export(self.system.catalog, files.export_format(file, format)))
        return file

    def crawl(self, urls: Strings, classes: Strings = (), **scope: object) -> Submission:
        """Crawl, file and index addresses, as far as `depth`, `max_pages`, `include` and `exclude`."""
        submission_id = submit_urls(
            self.system, listed(urls), listed(classes), crawl_scope(scope), self.who
        )
        return finish_submission(self.system, submission_id)

    def learn(self) -> versions.ModelVersion | None:
        """Learn from people's filings, and file the other pages. Returns the serving model."""
        # Loaded late, since the learning libraries take a second to import.
        from acird.stages.learn.handlers import LEARN_HANDLERS

        before = versions.ask_to_learn(self.system.catalog, self.system.broker)
        refuse_if_paused(self.system.catalog, QueueName.LEARN)
        finish_jobs(self.system, {**PARSE_HANDLERS, **LEARN_HANDLERS})
        return versions.learning_outcome(self.system.catalog, before).model

    def classify(
        self, method: str = "default", limit: int = SUGGESTIONS, **page: str
    ) -> Classification:
        """Suggest classes for a page, given as any of `url`, `title`, `text` and `html`."""
        if method not in list(Method) and not page:
            raise InputError("give the page by name, as in classify(text=…)")
        if page and page.keys().isdisjoint(Page.model_fields):
            raise InputError(f"{min(page)} is not one of {', '.join(Page.model_fields)}")
        [found] = self._classify([Page.read(page)], method, limit)
        return found

    def classify_many(
        self, records: Iterable[Fields | str], method: str = "default", limit: int = SUGGESTIONS
    ) -> list[Classification]:
        """Suggest classes for each record or text, in order. This is much faster than one by one."""
        if isinstance(records, Mapping | str):
            raise InputError("give a list of records or of texts")
        fields = ({"text": each} if isinstance(each, str) else each for each in records)
        return self._classify(each_validated(Page, fields), method, limit)

    def classify_file(
        self, path: FilePath, method: str = "default", limit: int = SUGGESTIONS
    ) -> list[Classification]:
        """Suggest classes for each page of a file. A row that cannot be read gives a warning."""
        given = files.pages_in(files.input_file(path))
        return self._classify(given, method, limit, files.warn)

    def evaluate(
        self,
        tests: FilePath | Iterable[Fields] | None = None,
        *,
        folds: int = 5,
        by_site: bool = False,
    ) -> Report:
        """Measure the model on a file or list of filed pages, or else by cross-validation."""
        # Loaded late, as in `learn`.
        from acird.stages.learn import quality

        catalog, embedder = self.system.catalog, self.system.embedder
        if tests is None:
            return quality.cross_validate(catalog, embedder, folds, by_site=by_site)
        if isinstance(tests, str | os.PathLike):
            file = files.input_file(tests)
            records = quality.records_in(catalog, file, files.warn)
            return quality.evaluate_on(catalog, embedder, records, file.path.name, files.warn)
        return quality.evaluate_on(catalog, embedder, each_validated(Record, tests), "records")

    def search(
        self,
        query: str = "",
        limit: int = 10,
        offset: int = 0,
        mode: str = "blended",
        *,
        sort: str = "relevance",
        within: str | None = None,
    ) -> SearchResult:
        """Search, first for classes and then for pages. `within` narrows it to a class."""
        if is_search_behind(self.system):
            prepare_search(self.system)
            finish_jobs(self.system, INDEX_HANDLERS)
        return search_pages(
            self.system,
            query,
            limit=limit,
            offset=offset,
            mode=chosen(Mode, mode),
            sort=chosen(Sort, sort),
            within=lattice.resolve_class(self.system.catalog, within) if within else None,
        )

    def keywords(self, path: str, method: str = "default") -> list[keywords.ClassKeyword]:
        """List a class's keywords, the best first."""
        class_id = lattice.resolve_class(self.system.catalog, path)
        return keywords.class_keywords(self.system.catalog, class_id, chosen(Method, method))

    def page(self, page: PageName) -> PageDetail:
        """Say where a page is and why. A page is named by its address or its id."""
        return pages.page_detail(self.system.catalog, self._id(page))

    def edit(self, page: PageName, **fields: object) -> PageDetail:
        """Change a page's `title`, `description`, `tags` or `saved`. An empty value clears one."""
        page_id = self._id(page)
        edit_page(self.system, page_id, validated(PageEdit, fields))
        return pages.page_detail(self.system.catalog, page_id)

    def delete(self, page: PageName) -> None:
        """Delete a page. `undelete` brings it back for 30 days."""
        deletion.delete_pages(self.system, [self._id(page)])

    def undelete(self, page: PageName) -> PageDetail:
        """Bring a deleted page back, with its filings, history and sources."""
        if not (found := deletion.deleted_ids_of(self.system.catalog, str(page))):
            raise NotFoundError(f"{page} is not among the deleted pages")
        deletion.undelete_pages(self.system, found[:1])
        return pages.page_detail(self.system.catalog, found[0])

    def review(self, limit: int = 20, offset: int = 0, reason: str = "unfiled") -> ReviewQueue:
        """List the pages that wait for a person, the most useful first."""
        check_window(limit, offset)
        system = self.system
        return review_queue(system.catalog, system.embedder, chosen(Reason, reason), limit, offset)

    def advise(self, page: PageName, action: str, classes: Strings = ()) -> Advice:
        """Correct or confirm a page's classes: `accept`, `move`, `add` or `reject`."""
        [given] = advice.advise(
            self.system, [self._id(page)], chosen(Action, action), listed(classes), self.who
        )
        return given

    def undo(self, advice_id: int | None = None) -> Advice:
        """Take back a piece of advice; by default, the latest that `who` gave."""
        return advice.undo(self.system, advice_id, self.who)

    def _id(self, page: PageName) -> int:
        return pages.page_id_of(self.system.catalog, str(page))

    def _classify(
        self, given: Iterable[Page], method: str, limit: int, on_refusal: OnRefusal = raise_refusal
    ) -> list[Classification]:
        catalog, embedder = self.system.catalog, self.system.embedder
        return list(
            classification.classify(
                catalog, embedder, given, chosen(Method, method), limit, on_refusal
            )
        )

    def _import(
        self, name: str, items: Iterable[Item], *, fetch: bool, dry_run: bool
    ) -> ImportReport:
        options = ImportOptions(self.who, fetch=fetch, learn=False, dry_run=dry_run)
        importer = Importer(self.system, options)
        importer.read(name, items)
        report = importer.report
        if dry_run:
            return report
        finish_jobs(self.system, PARSE_HANDLERS)
        if report.submission:
            done = follow_submission(self.system.catalog, report.submission, [Kind.PARSE])
            # Dead links are to be expected among bookmarks, so they are noted but are no errors.
            report.errors += done.failed
            if fetch:
                done = finish_submission(self.system, report.submission)
            report.notes += [f"{each.url}: {each.cause}" for each in done.failures]
        return report
