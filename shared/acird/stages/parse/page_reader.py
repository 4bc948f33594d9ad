"""Read one page: from its stored content, from a new download, or from its entry alone."""

from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from acird.errors import InputError
from acird.formats.documents import Document, read_document
from acird.formats.file_types import file_type_of
from acird.formats.titles import first_line
from acird.messages import Message
from acird.method.text.analyser import Analyser, Analysis, Run
from acird.method.text.links import canonical_address, followed_links, robot_directives
from acird.method.text.placeholders import (
    SHELL,
    has_few_words,
    keeps_text,
    may_be_placeholder,
)
from acird.method.text.spans import Markup
from acird.stages.parse.doubts import doubt_about_change, doubt_about_first
from acird.stages.parse.parsed_content import Parsed
from acird.storage.catalog.job_kinds import Cause
from acird.storage.catalog.page_parts import RENDERED, Content, Download, digest
from acird.storage.catalog.page_values import LinkState, Origin, PageChanges, StoredPage
from acird.urls import loose_form, page_key, site_of

_NOINDEX = Cause("noindex", Message("the page asks robots not to index it"))
_NO_TEXT = Cause("unreadable", Message("the file has no text; if it is a scan, it needs OCR first"))
_CUT_OFF = Cause(
    "cut-off", Message("the sitemap is cut off; the addresses before the break were read")
)
_NO_LISTING = Cause(
    "no-listing", Message("the address shows a web page in place of its sitemap or feed")
)
_DELETED = Message("the address leads to a page that an editor has deleted")
_SHOWS_SHELL = Message("the address shows {0}", SHELL)
# Two records that say only "N/A" or "See the website" are not one page.
_LEAST_SUPPLIED_TWIN_CHARACTERS = 100


@dataclass
class Reading:
    """What a page came to. Without an `analysis` it is not shown."""

    analysis: Analysis | None = None
    # The words of a first fetch in doubt, which are searched but not learned.
    doubted_runs: list[Run] = field(default_factory=list)
    changes: PageChanges = field(default_factory=PageChanges)
    new_content: Content | None = None
    # None when the text that the address last showed was not read.
    served_few_words: bool | None = None
    links: list[str] = field(default_factory=list)
    # A sitemap or a feed.
    listing: Document | None = None
    # A listing has no content. Its download stays, to be read again when it is "not modified".
    keeps_download: bool = False
    failure: Cause | None = None
    # The download is a shell, which the crawler is to fetch again in a browser.
    needs_browser: bool = False


class PageReader:
    """`stored` is the page's good content or, if it never had any, the content in doubt."""

    def __init__(
        self, analyser: Analyser, page: StoredPage, stored: Content, *, wants_links: bool
    ) -> None:
        self._analyser, self._page, self._wants_links = analyser, page, wants_links
        self._stored = Parsed(stored, analyser)
        self._nothing = Parsed(Content(), analyser)

    def read(self, download: Download | None, *, is_deleted: bool) -> Reading:
        """Read the download if there is one, or raise an InputError that says why it cannot be.

        With `is_deleted`, a redirect has led to a page that an editor deleted.
        """
        if download and not self._page.supplied:
            return self._read_download(download, is_deleted=is_deleted)
        return self._read_stored()

    def _read_stored(self) -> Reading:
        page = self._page
        if not page.content:
            if page.doubted_content:
                return self._analyse_doubted(self._stored)
            return self._read_entry()
        if not page.supplied and self._stored.is_shell:
            return self._read_stored_shell()
        if not page.supplied and self._stored.is_empty_file:
            return self._read_stored_empty_file()
        reading = self._analyse(self._stored)
        reading.links = self._links(self._stored, page.final_url or page.url, "")
        if not page.doubted_content:
            reading.served_few_words = has_few_words(self._stored.text)
        return reading

    def _read_entry(self) -> Reading:
        """Without content, a page is shown only if a person gave a record of it."""
        return self._analyse(self._nothing) if self._page.origin == Origin.LISTED else Reading()

    def _read_stored_shell(self) -> Reading:
        """Read a shell that was taken for the page: by an editor, or by an earlier version."""
        page = self._page
        if self._stored.is_empty_shell:
            reading = self._read_entry()
            reading.changes |= PageChanges(
                content="", doubted_content=page.content, link=LinkState.SUSPECT, cause=_SHOWS_SHELL
            )
        else:
            reading = self._analyse(self._stored)
        # It would answer "not modified" for ever, and never be rendered.
        reading.changes |= PageChanges(etag=None, last_modified=None)
        return reading

    def _read_stored_empty_file(self) -> Reading:
        reading = self._read_entry()
        reading.failure = _NO_TEXT
        reading.changes |= PageChanges(
            content="", cause=_NO_TEXT.message, etag=None, last_modified=None
        )
        return reading

    def _read_download(self, download: Download, *, is_deleted: bool) -> Reading:
        page = self._page
        content_type = download.headers.get("content-type", "")
        document = read_document(download.content, content_type, download.url)
        is_filed_page = page.origin == Origin.LISTED and bool(document.html or document.text)
        if document.entries is not None and not is_filed_page:
            return self._read_listing(document, download)
        served = Parsed(Content(document.text, document.html), self._analyser)
        if page.is_stand_in or is_deleted:
            return self._read_links_only(served, download)
        if served.is_empty_file:
            raise InputError("the file is empty")
        if page.lists_pages and page.origin != Origin.LISTED and document.html is not None:
            return Reading(changes=PageChanges(cause=_NO_LISTING.message), failure=_NO_LISTING)
        robots_header = download.headers.get("x-robots-tag", "")
        is_noindex = "noindex" in robot_directives(served.tree, robots_header)

        is_shell = served.is_shell and not is_noindex
        doubt = _SHOWS_SHELL if is_shell else self._doubt(served, download, is_noindex=is_noindex)
        if doubt:
            reading = self._read_doubted(served, download, doubt, is_noindex=is_noindex)
            reading.needs_browser = is_shell and RENDERED not in download.headers
        else:
            reading = self._read_noindex() if is_noindex else self._read_good(served, download)
            reading.changes["final_url"] = download.url
            reading.changes["doubted_content"] = ""
        if not (doubt and page.content):
            reading.links = self._links(served, download.url, robots_header)
        # A text that is already in doubt may be another page's, which it must not bring into doubt.
        reading.changes["served_digest"] = "" if is_noindex or doubt else served.text_digest
        reading.changes["lists_pages"] = False
        reading.served_few_words = has_few_words(served.text)
        if document.entries is not None:
            # A person has filed the feed itself. Its entries are not stored, so it is fetched whole.
            reading.listing = document
            reading.changes |= PageChanges(etag=None, last_modified=None)
        return reading

    def _read_links_only(self, served: Parsed, download: Download) -> Reading:
        links = self._links(served, download.url, download.headers.get("x-robots-tag", ""))
        changes = PageChanges(final_url=download.url, lists_pages=self._page.is_stand_in)
        return Reading(changes=changes | PageChanges(cause=_DELETED), links=links)

    def _doubt(self, served: Parsed, download: Download, *, is_noindex: bool) -> str | None:
        page = self._page
        if page.content and served.text_digest == page.text_digest:
            return None
        now = served.shown_at(download.url)
        placeholder = None if served.is_shell else served.placeholder
        if page.content and self._stored.text:
            # Trusting a page also trusts where it led, which was not kept.
            good_url = page.final_url or (download.url if page.trusted_digest else page.url)
            before = self._stored.shown_at(good_url)
            doubt = doubt_about_change(page.url, before, now, placeholder, is_noindex=is_noindex)
        else:
            doubt = doubt_about_first(page.url, now, placeholder)
        return (
            Message("{0}: “{1}”", doubt, served.start)
            if doubt and served.start and not is_noindex
            else doubt
        )

    def _read_listing(self, document: Document, download: Download) -> Reading:
        page = self._page
        reading = self._read_stored() if page.content else self._read_entry()
        count = len(document.entries or [])
        reading.listing, reading.failure = document, _CUT_OFF if document.is_cut_off else None
        reading.changes["cause"] = (
            Message("a feed of {0:,} addresses, which is not a page itself", count)
            if document.is_feed
            else Message("a sitemap of {0:,} addresses, which is not a page itself", count)
        )
        reading.changes["lists_pages"] = not page.content
        reading.changes["final_url"] = download.url
        if not page.content:
            reading.changes |= PageChanges(doubted_content="", served_digest="")
            reading.keeps_download = not document.is_cut_off
        if reading.keeps_download:
            reading.changes["etag"] = download.headers.get("etag")
            reading.changes["last_modified"] = download.headers.get("last-modified")
        return reading

    def _read_good(self, served: Parsed, download: Download) -> Reading:
        page, reading = self._page, self._analyse(served)
        # Without its links stored, a page must be read whole again, not asked "has it changed?".
        may_ask = "nofollow" not in download.headers.get("x-robots-tag", "").lower()
        reading.new_content = served.content
        reading.changes |= PageChanges(
            content=digest(*served.content),
            file_type=file_type_of(
                download.content, download.headers.get("content-type", ""), download.url
            ),
            canonical_key=self._canonical_key(served, download.url),
            etag=download.headers.get("etag") if may_ask else None,
            last_modified=download.headers.get("last-modified") if may_ask else None,
        )
        if page.content and served.text_digest != page.text_digest:
            if not keeps_text(self._stored.text, served.text):
                # Another text altogether. It may yet turn out to be one that many pages show.
                reading.changes["former_content"] = page.content
                reading.changes["former_text_digest"] = page.text_digest
            elif not may_be_placeholder(served.text):
                reading.changes |= PageChanges(former_content="", former_text_digest="")
        return reading

    def _read_doubted(
        self, served: Parsed, download: Download, doubt: str, *, is_noindex: bool
    ) -> Reading:
        if is_noindex:
            served = self._nothing
        if self._page.content:
            reading = self._read_stored()
        else:
            reading = self._analyse_doubted(served)
            reading.changes["final_url"] = download.url
        reading.new_content = served.content
        reading.changes |= PageChanges(
            doubted_content=digest(*served.content), link=LinkState.SUSPECT, cause=doubt
        )
        return reading

    def _read_noindex(self) -> Reading:
        """The page's owner wants its text gone. What a person said of it stays."""
        page = self._page
        has_own_words = page.origin == Origin.LISTED
        reading = self._analyse(self._nothing) if has_own_words else Reading(failure=_NOINDEX)
        reading.changes |= PageChanges(
            link=LinkState.BLOCKED,
            cause=_NOINDEX.message,
            content="",
            former_content="",
            former_text_digest="",
        )
        return reading

    def _analyse(self, parsed: Parsed) -> Reading:
        page, markup, text = self._page, parsed.markup, parsed.content.text
        if text and not page.given_title and not page.supplied:
            markup = replace(markup, title=first_line(text))
        analysis = _analyse_page(self._analyser, markup, page.given_title, page.description, text)
        changes = PageChanges(text_digest=parsed.text_digest, twin_key=self._twin_key(parsed))
        return Reading(analysis, changes=changes)

    def _analyse_doubted(self, parsed: Parsed) -> Reading:
        """The entry's own words are learned as ever. The content is only shown and searched."""
        is_broken_link = self._page.origin == Origin.FOUND and parsed.is_not_found
        if parsed.is_empty_shell or is_broken_link:
            return self._read_entry()
        reading = self._analyse(self._nothing)
        text = parsed.content.text
        doubted = _analyse_page(self._analyser, parsed.markup, "", "", text)
        if own := reading.analysis:
            whole = "\n".join(filter(None, (own.text, doubted.text)))
            reading.analysis = replace(own, title=own.title or doubted.title, text=whole)
        reading.doubted_runs = doubted.runs
        return reading

    def _twin_key(self, parsed: Parsed) -> str:
        page = self._page
        if not (page.supplied and parsed.text):
            return parsed.text_digest
        # In a record of plain text, the given title is the content's own.
        title = page.given_title if parsed.content.html is None else ""
        is_telling = len(parsed.text) >= _LEAST_SUPPLIED_TWIN_CHARACTERS
        if is_telling and not title:
            return parsed.text_digest
        return digest(parsed.text_digest, title, "" if is_telling else loose_form(page.url))

    def _links(self, parsed: Parsed, url: str, robots_header: str) -> list[str]:
        if not (self._wants_links and parsed.tree):
            return []
        is_nofollow = "nofollow" in robot_directives(parsed.tree, robots_header)
        return [] if is_nofollow else followed_links(parsed.tree, url)

    def _canonical_key(self, parsed: Parsed, url: str) -> str:
        canonical = canonical_address(parsed.tree, url) if parsed.tree else None
        # Some sites name their front page as every page's canonical form; that is not believed.
        if not canonical or urlsplit(canonical).path in ("", "/"):
            return ""
        try:
            key = page_key(canonical) if site_of(canonical) == site_of(url) else ""
        except ValueError:
            return ""
        return "" if key == self._page.key else key


def _analyse_page(
    analyser: Analyser, markup: Markup, title: str, description: str, text: str | None
) -> Analysis:
    return analyser.analyse_markup(markup, title, "\n\n".join(filter(None, (description, text))))
