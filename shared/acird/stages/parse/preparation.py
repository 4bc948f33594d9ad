"""Read pages under the cap on memory and time, and make each reading ready to store."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from acird.errors import InputError
from acird.formats import cap
from acird.method.text.analyser import Analyser, Run
from acird.method.text.signature import encode_signature
from acird.runtime.page_tokens import Tokens, tokens_of
from acird.stages.parse.page_reader import PageReader, Reading
from acird.storage.catalog.compression import compress, decompress
from acird.storage.catalog.job_kinds import Cause
from acird.storage.catalog.page_parts import (
    Content,
    Download,
    PackedAnalysis,
    PackedContent,
    decode_runs,
    digest,
    encode_runs,
)
from acird.storage.catalog.page_values import PageChanges, StoredPage

if TYPE_CHECKING:
    from acird.method.arrays import Array

# Small pages are read in groups, since passing one to the child and back costs a fifth of reading
# it. A group has this share of one page's time, and if it is refused, each page has its own turn.
_SMALL_BYTES, _GROUP_PAGES, _GROUP_TIME_SHARE = 10_000, 30, 0.05


class ToRead(NamedTuple):
    """A page with all that reading it needs."""

    page: StoredPage
    stored: PackedContent | None
    download: Download | None
    wants_links: bool
    leads_to_deleted: bool

    @property
    def is_small(self) -> bool:
        parts = (self.stored.text, self.stored.html) if self.stored else ()
        size = sum([len(part) for part in parts if part]) + len(self.page.description)
        return size + (len(self.download.content) if self.download else 0) <= _SMALL_BYTES


@dataclass
class Ready:
    """A reading, ready to store. Its words and content are held only packed, at a tenth of the size."""

    page: StoredPage
    reading: Reading
    content: PackedContent | None = None
    analysis: PackedAnalysis | None = None
    tokens: Tokens | None = None
    embedding: "Array | None" = None
    # The languages whose own stems are among the tokens.
    languages: frozenset[str] = frozenset()

    @property
    def reads_otherwise(self) -> bool:
        return self.reading.changes["words_digest"] != self.page.words_digest

    @property
    def size(self) -> int:
        return sum(map(len, [*(self.tokens or ()), *self.reading.links]))

    @property
    def entry_count(self) -> int:
        return len((self.reading.listing and self.reading.listing.entries) or [])

    def runs(self) -> list[Run]:
        return decode_runs(decompress(self.analysis.runs)) if self.analysis else []


def prepare_pages(analyser: Analyser, pages: Iterable[ToRead]) -> Iterator[Ready]:
    """Read each page. One that cannot be read has a `failure`, and keeps whatever was good about it."""
    small: list[ToRead] = []
    large: list[ToRead] = []
    for each in pages:
        (small if each.is_small else large).append(each)
    groups = (small[start : start + _GROUP_PAGES] for start in range(0, len(small), _GROUP_PAGES))
    for group, ready in cap.each(partial(_prepare_group, analyser), groups, _GROUP_TIME_SHARE):
        yield from _one_by_one(analyser, group) if isinstance(ready, InputError) else ready
    yield from _one_by_one(analyser, large)


def _one_by_one(analyser: Analyser, pages: Iterable[ToRead]) -> Iterator[Ready]:
    for to_read, ready in cap.each(partial(_prepare, analyser), pages):
        if isinstance(ready, InputError):
            failure = Cause("unreadable", str(ready))
            ready = _prepare_what_is_left(analyser, to_read)
            ready.reading.failure, ready.reading.changes["cause"] = failure, failure.message
        yield ready


def _prepare_what_is_left(analyser: Analyser, refused: ToRead) -> Ready:
    """Do without the download; failing that, without the stored content too."""
    if refused.download and not refused.page.supplied:
        less = refused._replace(download=None)
    elif refused.stored:
        less = refused._replace(download=None, stored=None)
    else:
        return _packed(analyser, refused.page, Reading())
    try:
        return cap.call(partial(_prepare, analyser), less)
    except InputError:
        return _prepare_what_is_left(analyser, less)


def _prepare(analyser: Analyser, to_read: ToRead) -> Ready:
    return _packed(analyser, to_read.page, _read(analyser, to_read))


def _prepare_group(analyser: Analyser, group: list[ToRead]) -> list[Ready]:
    # One step for all, and then the next, keeps each step's tables in the processor's cache.
    readings = [(each.page, _read(analyser, each)) for each in group]
    return [_packed(analyser, page, reading) for page, reading in readings]


def _read(analyser: Analyser, to_read: ToRead) -> Reading:
    page, stored, download, wants_links, leads_to_deleted = to_read
    content = stored.unpacked() if stored else Content()
    reader = PageReader(analyser, page, content, wants_links=wants_links)
    return reader.read(download, is_deleted=leads_to_deleted)


def _packed(analyser: Analyser, page: StoredPage, reading: Reading) -> Ready:
    ready = Ready(page, replace(reading, analysis=None, doubted_runs=[], new_content=None))
    if page.lists_pages and not (reading.keeps_download or reading.new_content):
        ready.reading.changes |= PageChanges(etag=None, last_modified=None)
    if reading.new_content:
        ready.content = PackedContent.of(*reading.new_content)
    if (analysis := reading.analysis) is None:
        ready.reading.changes |= PageChanges(
            visible=False, title=page.given_title, words_digest="", twin_key="", signature=""
        )
        return ready
    encoded = encode_runs(analysis.runs)
    doubted = compress(encode_runs(reading.doubted_runs)) if reading.doubted_runs else None
    ready.analysis = PackedAnalysis(
        page.id, analysis.tag_counts, compress(analysis.text), compress(encoded), doubted
    )
    indexed_runs = analysis.runs + reading.doubted_runs
    ready.tokens = tokens_of(analyser, page, indexed_runs, f"{analysis.title}\n{analysis.text}")
    ready.languages = frozenset(run.language for run in indexed_runs if run.language)
    ready.reading.changes |= PageChanges(
        # If it is a duplicate, regrouping hides it again.
        visible=True,
        title=analysis.title,
        language=analysis.language,
        words_digest=digest(encoded),
        analyser=analyser.version,
        signature=encode_signature(analysis.runs),
    )
    return ready
