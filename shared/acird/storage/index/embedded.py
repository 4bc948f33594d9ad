"""The embedded index: tantivy, in a folder of its own that can be deleted and rebuilt.

tantivy allows one writer, so processes take turns under a file lock. Readers take no turn.
"""

import json
import os
import re
import shutil
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import tantivy
from filelock import FileLock, Timeout

from acird.errors import BackendDownError
from acird.logs import log
from acird.messages import Message, words_of
from acird.method.search.engine import IndexedPage, Matches, Postings, Search, encode_grades
from acird.storage.index.patience import turn_seconds
from acird.storage.index.revisions import Revisions
from acird.storage.index.tantivy_queries import SCHEMA, answer_all
from acird.storage.index.tantivy_writes import changed_pages, write_pages
from acird.storage.sqlite import PRIVATE

_PRIVATE_FOLDER = 0o700
_WRITER_BYTES = 64_000_000
_POLL_SECONDS = 0.005
# tantivy raises ValueError for everything, so only its words tell damage from a full disk.
_DAMAGE = re.compile(
    "corrupt|footer|incompatible|does ?not ?exist|invalid ?data|io ?error(?!.*os (error|{))",
    re.IGNORECASE,
)


class _MissingError(BackendDownError):
    """There is no whole index in the folder."""


class EmbeddedIndex:
    name: str = Message("Search index")
    is_shared = False

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._pages, self._keywords = folder / "pages", folder / "keywords"
        self._meta, self._owner = self._pages / "meta.json", folder / "owner"
        self._revisions = Revisions(folder / "revisions.sqlite")
        # A searcher, with the list of segments that it reads.
        self._opened: tuple[bytes, tantivy.Searcher] | None = None
        self._merging: threading.Thread | None = None

    def owner(self) -> str | None:
        with suppress(_MissingError), self._failures():
            self._searcher()
            if self._keywords.is_dir() and self._revisions.path.exists():
                return self._owner.read_text()
        return None

    def create(self, owner: str) -> None:
        self._folder.parent.mkdir(parents=True, exist_ok=True, mode=_PRIVATE_FOLDER)
        with self._failures(), self._turn():
            if self.owner() is not None:
                return
            self._delete_files()
            for folder in (self._folder, self._pages, self._keywords):
                folder.mkdir(_PRIVATE_FOLDER)
            self._revisions.create()
            tantivy.Index(SCHEMA, str(self._pages))
            self._make_private()
            # Last, so that an index that was cut off half made is nobody's.
            _replace(self._owner, owner)

    def apply_settings(self) -> None:
        """It has neither shards nor replicas."""

    def unmet_setting(self) -> None:
        """It has neither shards nor replicas."""

    def drop(self) -> None:
        with self._failures(), self._turn():
            self._delete_files()

    def put(self, documents: Sequence[IndexedPage]) -> None:
        with self._failures(), ExitStack() as turn:
            turn.enter_context(self._turn())
            self._check_whole()
            admitted, stale = self._revisions.admit(documents)
            if changed := changed_pages(self._searcher(), admitted, stale):
                writer = self._write(changed)
                # The pages are searchable, so only the next writer need wait for segments to merge.
                self._merging = threading.Thread(target=self._merge, args=(writer, turn.pop_all()))
                self._merging.start()

    def search(self, *searches: Search) -> list[Matches]:
        with self._failures():
            return answer_all(self._searcher(), searches)

    @contextmanager
    def rebuild(self, owner: str) -> Iterator[Callable[[Sequence[IndexedPage]], None]]:
        self.create(owner)
        with self._failures(), self._turn():
            self._revisions.mark_all_stale()
        yield self.put
        with self._failures(), self._turn():
            self._check_whole()
            # An old segment goes with the last of its pages.
            removals = [IndexedPage(each, 0, None) for each in self._revisions.stale_ids()]
            self._write(removals).wait_merging_threads()
            self._make_private()
            self._revisions.forget_stale()
            _replace(self._owner, owner)

    def put_keywords(self, model: int, kind: str, postings: Postings) -> None:
        encoded = json.dumps({term: encode_grades(grades) for term, grades in postings.items()})
        with self._failures(), self._turn():
            _replace(self._keywords / f"{model}-{kind}.json", encoded)

    def get_keywords(
        self, model: int, kind: str, terms: Collection[str] | None = None
    ) -> dict[str, str]:
        path = self._keywords / f"{model}-{kind}.json"
        with self._failures():
            stored: dict[str, str] = json.loads(path.read_bytes()) if path.exists() else {}
        return stored if terms is None else {term: stored[term] for term in terms if term in stored}

    def keep_keywords(self, models: Collection[int]) -> None:
        kept = tuple(f"{model}-" for model in models)
        with self._failures(), self._turn():
            for path in self._keywords.iterdir():
                if not path.name.startswith(kept):
                    path.unlink()

    def close(self) -> None:
        if self._merging:
            self._merging.join()
        self._opened = None

    def _searcher(self) -> tantivy.Searcher:
        """A searcher that sees the last commit, whichever process made it."""
        segments, opened = self._meta.read_bytes(), self._opened
        if opened is None or opened[0] != segments:
            opened = self._opened = (segments, self._open().searcher())
        return opened[1]

    def _open(self) -> tantivy.Index:
        index = tantivy.Index.open(str(self._pages))
        index.config_reader("manual")
        return index

    def _write(self, pages: Sequence[IndexedPage]) -> tantivy.IndexWriter:
        # Opened anew, since an open index does not see the files that other processes have added.
        writer = self._open().writer(_WRITER_BYTES, 1)
        write_pages(writer, pages)
        self._make_private()
        return writer

    def _merge(self, writer: tantivy.IndexWriter, turn: ExitStack) -> None:
        try:
            with turn, self._failures():
                writer.wait_merging_threads()
                self._make_private()
        except BackendDownError as error:
            log.warning("merging failed", extra={"cause": str(error)})

    def _check_whole(self) -> None:
        if self.owner() is None:
            raise _MissingError(self.name, Message("it is missing, and will be rebuilt"))

    def _make_private(self) -> None:
        for entry in os.scandir(self._pages):
            # A merge may delete a file meanwhile.
            with suppress(FileNotFoundError):
                if entry.stat().st_mode & 0o077:
                    Path(entry).chmod(PRIVATE)

    def _delete_files(self) -> None:
        self._opened = None
        self._owner.unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.rmtree(self._folder)
        # Format 0001's index, which holds the words of pages that may since have been purged.
        for path in self._folder.parent.glob("index.sqlite*"):
            path.unlink(missing_ok=True)

    def _turn(self) -> FileLock:
        return FileLock(
            f"{self._folder}.lock",
            timeout=turn_seconds.get(),
            poll_interval=_POLL_SECONDS,
            mode=PRIVATE,
            thread_local=False,
        )

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise _MissingError(self.name, Message("it is missing, and will be rebuilt")) from None
        except Timeout:
            raise BackendDownError(self.name, Message("another process keeps it locked")) from None
        except (OSError, sqlite3.OperationalError) as error:
            raise BackendDownError(self.name, words_of(error)) from error
        except (ValueError, sqlite3.DatabaseError) as error:
            if type(error) is ValueError and not _DAMAGE.search(str(error)):
                raise BackendDownError(self.name, words_of(error)) from error
            self._owner.unlink(missing_ok=True)
            raise _MissingError(self.name, Message("it is damaged, and will be rebuilt")) from error
        except BaseException as error:
            # A Rust panic has no class to import. A query may have caused it, so the index stays.
            if type(error).__name__ != "PanicException":
                raise
            advice = Message(
                "it failed; if that lasts, delete the `index` folder to have it rebuilt"
            )
            raise BackendDownError(self.name, advice) from error


def _replace(path: Path, content: str) -> None:
    """Write a file all at once, so that neither a reader nor a crash sees a part of it."""
    draft = path.with_suffix(".draft")
    draft.touch(PRIVATE)
    with draft.open("w") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
