"""Import files. Every row is accounted for: rows in = imported + merged + skipped."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

from acird.errors import InputError, UnknownUriError
from acird.formats.items import (
    ClassItem,
    Item,
    Member,
    PageItem,
    Remark,
    Skip,
    StatementsItem,
    UnreadFields,
)
from acird.formats.records import Record
from acird.formats.statements import Statements
from acird.messages import Message, first_few
from acird.method.knowledge.references import ClassFinder
from acird.method.knowledge.taxonomy import Taxonomy
from acird.results import Result, Sentence
from acird.runtime.schedule import request_learning
from acird.runtime.system import System
from acird.stages.ingest.entries import Intake, store_records
from acird.stages.ingest.scheme_changes import ClassChange
from acird.stages.ingest.schemes import apply_scheme
from acird.storage.catalog.database import Connection
from acird.storage.catalog.former_paths import classes_formerly_at
from acird.storage.catalog.job_kinds import BATCH_BYTES, QueueName
from acird.storage.catalog.pages import find_pages
from acird.storage.catalog.submissions import Scope, create_submission
from acird.storage.catalog.trash import find_deleted, list_deleted
from acird.storage.catalog.unread import Unread, record_unread
from acird.storage.queues.port import announce
from acird.urls import page_key, shown

# Every process loads the classes again after a batch that adds one.
_PAGES_AT_ONCE = 2_500
_LISTED_SKIPS = 1_000
_LISTED_FIELDS = 200
_LISTED_URIS = 10
_PREVIEWED = 10


class SkippedRow(Result):
    file: str
    line: int | None
    reason: Sentence
    is_error: bool

    def __str__(self) -> str:
        return Skip(self.line, self.reason).at(self.file)


class PreviewedPage(Result):
    url: str
    title: str
    classes: list[str]


class ImportReport(Result):
    """What became of the rows. `merged` ones named a page or class that was already there.

    `skips` lists the first 1,000. `changes` are what schemes did to the classes.
    `unread_fields` names the columns, keys and attributes whose values were not imported.
    Only a dry run fills `preview` and `rows_by_class`.
    """

    submission: str | None = None
    rows: int = 0
    imported: int = 0
    merged: int = 0
    skipped: int = 0
    errors: int = 0
    skips: list[SkippedRow] = []
    notes: list[Sentence] = []
    unread_fields: list[str] = []
    preview: list[PreviewedPage] = []
    changes: list[ClassChange] = []
    rows_by_class: dict[str, int] = {}


@dataclass(frozen=True)
class ImportOptions:
    who: str = ""
    fetch: bool = False
    learn: bool = True
    dry_run: bool = False


class Importer:
    def __init__(
        self,
        system: System,
        options: ImportOptions,
        on_skip: Callable[[SkippedRow], object] | None = None,
    ) -> None:
        self._system, self._options, self._on_skip = system, options, on_skip
        self.report = ImportReport()
        self._pages: list[tuple[str, PageItem]] = []
        self._classes: list[ClassItem] = []
        self._statements: Statements | None = None
        self._previewed_schemes: list[tuple[list[ClassItem], Statements | None]] = []
        self._unread: list[Unread] = []
        self._unknown_uris: dict[str, None] = {}
        self._size = 0
        self._previewed_keys: set[str] = set()
        self._previewed_taxonomy: Taxonomy | None = None
        self._previewed_finder: ClassFinder | None = None

    def read(self, name: str, items: Iterable[Item]) -> None:
        """Take in one file. If it breaks off, the rows before the break are kept."""
        inner_name = name
        try:
            for item in items:
                if isinstance(item, Member):
                    self._finish(inner_name)
                    inner_name = f"{name}/{item.name}" if item.name else name
                else:
                    self._take(inner_name, item)
        except InputError as error:
            self._take(inner_name, Skip(None, str(error), ends_file=True))
        self._finish(inner_name)

    def _finish(self, name: str) -> None:
        self._store_classes(name)
        self._store_pages()
        self._store_unread()
        if uris := list(self._unknown_uris):
            self._unknown_uris = {}
            listed = first_few(uris, _LISTED_URIS)
            remark = Message(
                "no class has the URI {0}; their pages were filed in their other classes", listed
            )
            self._take(name, Remark(remark))

    def _take(self, name: str, item: Item) -> None:
        match item:
            case Skip():
                if item.ends_file:
                    # Half a scheme could put classes in the wrong place.
                    self._classes, self._statements = [], None
                self._skip(name, item)
            case UnreadFields(names):
                shown_names = ("".join(filter(str.isprintable, each[:80])) for each in names)
                fields = dict.fromkeys([*self.report.unread_fields, *filter(None, shown_names)])
                self.report.unread_fields = list(fields)[:_LISTED_FIELDS]
            case Remark(message):
                self.report.notes.append(Message("{0}: {1}", name, message))
            case ClassItem():
                self._classes.append(item)
            case StatementsItem(statements):
                self._statements = statements
            case PageItem(_, record):
                self._pages.append((name, item))
                self._size += record.size
                if len(self._pages) >= _PAGES_AT_ONCE or self._size >= 2 * BATCH_BYTES:
                    self._store_classes(name)
                    self._store_pages()

    def _skip(self, name: str, skip: Skip) -> None:
        row = SkippedRow(file=name, line=skip.line, reason=skip.reason, is_error=skip.is_error)
        self.report.rows += 1
        self.report.skipped += 1
        self.report.errors += skip.is_error
        if len(self.report.skips) < _LISTED_SKIPS:
            self.report.skips.append(row)
        if self._on_skip:
            self._on_skip(row)
        if skip.unread and not self._options.dry_run:
            self._unread.append(Unread(*skip.unread))
            if len(self._unread) >= _PAGES_AT_ONCE:
                self._store_unread()

    def _store_unread(self) -> None:
        unread, self._unread = self._unread, []
        if unread:
            self._system.catalog.write_shared(record_unread, self._submission(), unread)

    def _submission(self) -> str:
        """Return the import's submission, which is made when it is first needed."""
        if self.report.submission is None:
            catalog, who = self._system.catalog, self._options.who
            self.report.submission = catalog.write_shared(create_submission, who, Scope())
        return self.report.submission

    def _count(self, rows: int, new: int) -> None:
        self.report.rows += rows
        self.report.imported += new
        self.report.merged += rows - new

    def _store_classes(self, name: str) -> None:
        items, self._classes = self._classes, []
        statements, self._statements = self._statements, None
        if not items:
            return
        with self._system.catalog.write() as db:
            # A dry run has rolled these back, but the real import would build on them.
            for earlier in self._previewed_schemes:
                apply_scheme(db, *earlier)
            items = _without_former_folders(db, items)
            applied = apply_scheme(db, items, statements)
            if self._options.dry_run:
                self._previewed_schemes.append((items, statements))
                self._previewed_taxonomy = applied.taxonomy
                self._previewed_finder = ClassFinder(applied.taxonomy)
                db.rollback()
            elif self._options.learn:
                request_learning(db, self._system.settings.learn_delay)
        self._count(applied.created + applied.merged, applied.created)
        self.report.changes += applied.changes
        for remark in applied.remarks:
            self._take(name, remark)

    def _store_pages(self) -> None:
        items, self._pages, self._size = self._pages, [], 0
        if not (records := self._resolved(items)):
            return
        self.report.preview += [
            PreviewedPage(url=each.url, title=each.title, classes=each.classes)
            for each in records[: _PREVIEWED - len(self.report.preview)]
            if self._options.dry_run
        ]
        self._count(
            len(records), self._preview(records) if self._options.dry_run else self._store(records)
        )

    def _resolved(self, items: list[tuple[str, PageItem]]) -> list[Record]:
        """Records whose classes, however the file names them, are now paths."""
        if not items:
            return []
        with self._system.catalog.read() as db:
            current = self._system.catalog.current(db)
        taxonomy = self._previewed_taxonomy or current.taxonomy
        stamp, records = current.state.classes_stamp, []
        spell_out = cache(taxonomy.spell_out)

        @cache
        def path_of(reference: str) -> str:
            finder = self._previewed_finder or self._system.catalog.cache.get(
                "class finder", stamp, lambda: ClassFinder(taxonomy)
            )
            return spell_out(finder.path_of(reference))

        for name, item in items:
            record = item.record
            try:
                given = [(spell_out, each) for each in record.classes]
                record.classes = self._known(given + [(path_of, each) for each in item.references])
                record.rejected = list(dict.fromkeys(map(spell_out, record.rejected)))
            except InputError as error:
                self._skip(name, Skip(item.line, str(error)))
            else:
                records.append(record)
        return records

    def _known(self, given: Iterable[tuple[Callable[[str], str], str]]) -> list[str]:
        """Find each class's path. Old corpora name withdrawn subjects, which cost no page its others."""
        paths, unknown = [], []
        for find_path, written in given:
            try:
                paths.append(find_path(written))
            except UnknownUriError as error:
                unknown.append(error)
        if unknown and not paths:
            raise unknown[0]
        self._unknown_uris.update(dict.fromkeys(error.uri for error in unknown))
        return list(dict.fromkeys(paths))

    def _preview(self, records: list[Record]) -> int:
        counts = self.report.rows_by_class
        for path in (path for record in records for path in record.classes):
            counts[path] = counts.get(path, 0) + 1
        keys = {page_key(record.url) for record in records} - self._previewed_keys
        self._previewed_keys |= keys
        with self._system.catalog.read() as db:
            return len(keys - find_pages(db, keys).keys())

    def _note_deleted(self, records: list[Record]) -> None:
        with self._system.catalog.read() as db:
            if not list_deleted(db, 1, 0):
                return
            keys = {page_key(record.url) for record in records}
            deleted = find_deleted(db, keys - find_pages(db, keys).keys())
        self.report.notes += [
            Message("{0} had been deleted, and is now a new page", shown(page.url))
            for page in deleted
        ]

    def _store(self, records: list[Record]) -> int:
        options = self._options
        learn_delay = self._system.settings.learn_delay if options.learn else None
        intake = Intake(self._submission(), options.who, learn_delay, options.fetch)
        self._note_deleted(records)
        new = store_records(self._system.catalog, records, intake)
        announce(self._system.broker, QueueName.PARSE, QueueName.FETCH)
        return new


def _without_former_folders(db: Connection, items: list[ClassItem]) -> list[ClassItem]:
    """Leave out the folders whose classes have been edited away. A new page in one brings it back."""
    if any(item.is_row for item in items):
        return items
    gone = set(classes_formerly_at(db, (item.record.key for item in items)))
    kept = []
    for item in items:
        if item.record.key in gone or gone.intersection(item.record.parents):
            gone.add(item.record.key)
        else:
            kept.append(item)
    return kept
