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


class ToRead(NamedTuple):
    """A page with all that reading it needs."""

    page: StoredPage
    stored: PackedContent | None
    download: Download | None
    wants_links: bool
    leads_to_deleted: bool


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
    page, stored, download, wants_links, leads_to_deleted = to_read
    content = stored.unpacked() if stored else Content()
    reader = PageReader(analyser, page, content, wants_links=wants_links)
    return _packed(analyser, page, reader.read(download, is_deleted=leads_to_deleted))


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
