"""A folder source's run: read the files that are new, or whose time or size has changed."""

import os
import stat
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

from acird.errors import InputError
from acird.formats import cap, file_types
from acird.formats.folders import files_in, read_item
from acird.formats.items import PageItem, Skip
from acird.formats.records import Record
from acird.messages import Foreign, Message, printable
from acird.runtime.placement import reindex_later
from acird.stages.ingest.entries import Intake, store_records
from acird.stages.sources.findings import RunContext
from acird.stages.sources.patterns import is_in_scope, matched_part
from acird.storage.catalog import runs
from acird.storage.catalog.bulk import batches
from acird.storage.catalog.database import Catalog, Connection
from acird.storage.catalog.job_kinds import BATCH_BYTES, Priority, QueueName
from acird.storage.catalog.page_values import LinkState, Origin, PageChanges, StoredPage
from acird.storage.catalog.pages import find_pages, get_pages, update_pages
from acird.storage.catalog.runs import Outcome, ReportRow, Trouble
from acird.storage.catalog.source_pages import (
    SourcePageChanges,
    get_source_pages,
    store_source_pages,
    unreached_ids,
)
from acird.storage.catalog.submissions import NO_LINKS, add_members, get_submission, mark_cut_short
from acird.storage.catalog.trash import barred_keys, find_deleted
from acird.storage.queues.port import Broker, announce
from acird.urls import page_key

_FILES_AT_ONCE = 500


class _File(NamedTuple):
    path: Path
    key: str
    size: int
    stamp: str
    is_on_mount: bool


def path_of(url: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(urlsplit(url).path)))


class FolderScan:
    def __init__(
        self, catalog: Catalog, broker: Broker, context: RunContext, learn_delay: float
    ) -> None:
        self._catalog, self._broker, self._context = catalog, broker, context
        self._root = path_of(context.source.url)
        self._intake = Intake(context.submission.id, context.source.who, learn_delay)
        self._errors: list[OSError] = []
        self._left_out: list[ReportRow] = []

    def run(self) -> None:
        try:
            os.scandir(self._root).close()
            device = _device_of(self._root)
        except OSError as error:
            cause = Message("the folder cannot be opened: {0}", Foreign(error.strerror))
            self._catalog.write_shared(runs.set_trouble, self._context.run.id, Trouble.DOWN, cause)
            return
        for files in batches(self._files(device), _FILES_AT_ONCE):
            with self._catalog.read() as db:
                if get_submission(db, self._context.submission.id).cancelled:
                    return
            self._read(self._catalog.write_shared(self._changed, files))
        with self._catalog.read(snapshot=True) as db:
            self._excuse_unseen(db, device)
        self._report_left_out()

    def _files(self, device: int) -> Iterator[_File]:
        """The documents within the scope, up to its limit of pages."""
        scope, count = self._context.submission.scope, 0
        for path in files_in(self._root, self._errors):
            url = path.as_uri()
            if not is_in_scope(matched_part(self._context.source, url), scope):
                continue
            try:
                facts = path.lstat()
            except OSError as error:
                self._errors.append(error)
                continue
            if not stat.S_ISREG(facts.st_mode):
                self._leave_out(
                    path, Outcome.REFUSED, Message("links and special files are not followed")
                )
            elif (suffix := file_types.suffix_of(path.name)) not in file_types.DOCUMENTS:
                self._leave_out(path, Outcome.REFUSED, file_types.unknown_type(suffix))
            elif (count := count + 1) > scope.max_pages:
                self._catalog.write_shared(mark_cut_short, self._context.submission.id)
                return
            else:
                stamp = f"{facts.st_mtime_ns} {facts.st_size}"
                yield _File(path, page_key(url), facts.st_size, stamp, _device_of(path) != device)

    def _changed(self, db: Connection, files: list[_File]) -> list[_File]:
        """Note the files that are as they were, and return the others, but no deleted ones."""
        known = find_pages(db, (file.key for file in files))
        barred = barred_keys(db, (file.key for file in files if file.key not in known))
        own = get_source_pages(db, self._context.source.id, (page.id for page in known.values()))
        stamps = {page.key: own[page.id].stamp for page in known.values() if page.id in own}
        self._note_read(db, [file for file in files if stamps.get(file.key) == file.stamp])
        self._note_deleted(db, barred)
        return [f for f in files if stamps.get(f.key) != f.stamp and f.key not in barred]

    def _read(self, files: list[_File]) -> None:
        by_path, read, size = {file.path: file for file in files}, {}, 0
        for path, item in cap.each(partial(read_item, self._root), by_path):
            if isinstance(item, PageItem):
                read[by_path[path]] = item.record
                size += item.record.size
            elif isinstance(item, Skip):
                self._leave_out(
                    path, Outcome.FAILED, item.unread[1] if item.unread else item.reason
                )
            elif isinstance(item, InputError):
                self._leave_out(path, Outcome.FAILED, str(item))
            if size > BATCH_BYTES:
                self._store(read)
                read, size = {}, 0
        self._store(read)

    def _store(self, read: dict[_File, Record]) -> None:
        with self._catalog.read() as db:
            known = find_pages(db, (file.key for file in read))
        records = [_as_found(record, known.get(file.key)) for file, record in read.items()]
        store_records(self._catalog, records, self._intake)
        self._catalog.write_shared(self._note_read, list(read))
        self._report_left_out()
        announce(self._broker, QueueName.PARSE)

    def _note_read(self, db: Connection, files: list[_File]) -> None:
        pages, run = find_pages(db, (file.key for file in files)), self._context.run
        changes = {
            pages[file.key].id: SourcePageChanges(
                reached_in=run.id, stamp=file.stamp, is_on_mount=file.is_on_mount
            )
            for file in files
            if file.key in pages
        }
        store_source_pages(db, run.source_id, changes)
        add_members(db, run.submission_id, changes, NO_LINKS)
        self._note_deleted(db, [file.key for file in files if file.key not in pages])
        back = [page.id for page in pages.values() if page.link == LinkState.DEAD]
        update_pages(db, dict.fromkeys(back, PageChanges(link=LinkState.UNCHECKED, cause="")))
        reindex_later(db, back, Priority.BULK)

    def _note_deleted(self, db: Connection, keys: Collection[str]) -> None:
        """Note that deleted pages' files are there, in case they come back before the report."""
        run = self._context.run
        own = get_source_pages(db, run.source_id, (page.id for page in find_deleted(db, keys)))
        reached = SourcePageChanges(reached_in=run.id)
        store_source_pages(db, run.source_id, dict.fromkeys(own, reached))

    def _excuse_unseen(self, db: Connection, device: int) -> None:
        """Report as failed, and so not as gone, the files that could not be looked for."""
        run = self._context.run
        unreadable = {Path(error.filename): Foreign(error.strerror) for error in self._errors}
        for path, cause in unreadable.items():
            self._leave_out(path, Outcome.FAILED, cause)
        for ids in batches(unreached_ids(db, run.source_id, run.id)):
            own = get_source_pages(db, run.source_id, ids)
            for page in get_pages(db, ids).values():
                path = path_of(page.url)
                if closed := next((each for each in path.parents if each in unreadable), None):
                    self._leave_out(path, Outcome.FAILED, unreadable[closed])
                elif own[page.id].is_on_mount and not run.prunes and _device_of(path) == device:
                    self._leave_out(
                        path, Outcome.FAILED, Message("its disk or share is not mounted")
                    )

    def _leave_out(self, path: Path, outcome: Outcome, cause: str) -> None:
        url = path.as_uri()
        self._left_out.append(ReportRow(page_key(url), url, outcome, printable(cause)))

    def _report_left_out(self) -> None:
        if self._left_out:
            self._catalog.write_shared(runs.add_to_report, self._context.run.id, self._left_out)
            self._left_out.clear()


def _as_found(record: Record, page: StoredPage | None) -> Record:
    """Only rules file a source's pages, and a title that a person gave stays."""
    is_entered = page is not None and page.origin == Origin.LISTED and page.given_title
    title = "" if is_entered else record.title
    return record.model_copy(update={"found": True, "classes": [], "title": title})


def _device_of(path: Path) -> int:
    """The device that holds a file, or else the nearest folder above it that exists."""
    try:
        return path.stat().st_dev
    except OSError:
        return _device_of(path.parent)
