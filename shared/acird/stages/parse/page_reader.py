"""Read one page: from its stored body, from a new download, or from its title and address alone."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from acird.errors import InputError
from acird.formats.documents import Document, read_document
from acird.formats.titles import first_line
from acird.method.text.analyser import Analyser, Analysis
from acird.method.text.links import canonical_address, followed_links, robot_directives
from acird.method.text.placeholders import placeholder_kind
from acird.method.text.spans import Markup, parse_html, read_html
from acird.storage.catalog.downloads import Download
from acird.storage.catalog.job_kinds import Cause
from acird.storage.catalog.pages import LinkState, PageRow, body_digest, digest
from acird.urls import is_web, loose_form, page_key, site_of

_NOINDEX = Cause("noindex", "the page asks robots not to index it")


@dataclass
class Reading:
    """Without an `analysis` the page is not shown. `changes` are for its row in the catalog."""

    analysis: Analysis | None = None
    changes: dict[str, Any] = field(default_factory=dict)
    new_body: Document | None = None
    links: list[str] = field(default_factory=list)
    source: Document | None = None
    failure: Cause | None = None


class PageReader:
    def __init__(self, analyser: Analyser, page: PageRow, *, wants_links: bool) -> None:
        self._analyser, self._page, self._wants_links = analyser, page, wants_links
        self._url = page.final_url or page.url

    def read(self, stored: Document, download: Download | None) -> Reading:
        try:
            if download and not self._page.supplied:
                return self._read_download(download, stored)
            return self._read_stored(stored)
        except InputError as error:
            failure = Cause("unreadable", str(error))
        # Whatever was good about the page stays.
        reading = self._read_stored(stored if download else Document())
        reading.failure, reading.changes["cause"] = failure, failure.message
        return reading

    def _read_stored(self, body: Document) -> Reading:
        page = self._page
        if not (page.listed or page.body_digest or page.link == LinkState.SUSPECT):
            return Reading()
        tree, markup = self._parse(body)
        reading = self._analyse(markup, body)
        if tree and self._wants_links and "nofollow" not in robot_directives(tree, ""):
            reading.links = followed_links(tree, self._url)
        return reading

    def _read_download(self, download: Download, stored: Document) -> Reading:
        document = read_document(
            download.content, download.headers.get("content-type", ""), self._url
        )
        if document.entries is not None and not self._page.listed:
            kind = "feed" if document.is_feed else "sitemap"
            cause = f"a {kind} of {len(document.entries):,} addresses, which is not a page itself"
            return Reading(source=document, changes={"cause": cause})
        tree, markup = self._parse(document)
        text = markup.text
        if tree and (placeholder := placeholder_kind(tree, markup.title, text)):
            return self._suspect(self._parse(stored)[1], stored, f"the address shows {placeholder}")

        directives = robot_directives(tree, download.headers.get("x-robots-tag", ""))
        if not (text or document.text or "noindex" in directives):
            _, former = self._parse(stored)
            if stored.text or former.text:
                return self._suspect(former, stored, "the address shows an empty page")
        if "noindex" in directives:
            reading = self._analyse(Markup(), Document()) if self._page.listed else Reading()
            reading.new_body = Document()
            reading.failure = None if self._page.listed else _NOINDEX
            reading.changes |= {
                "link": LinkState.BLOCKED,
                "cause": _NOINDEX.message,
                "body_digest": "",
            }
        else:
            reading = self._analyse(markup, document)
            reading.changes |= self._accepted(download, document, reading.changes["content_digest"])
            reading.changes["canonical_key"] = self._canonical_key(
                canonical_address(tree, self._url) if tree else None
            )
            reading.new_body = document
        if tree and self._wants_links and "nofollow" not in directives:
            reading.links = followed_links(tree, self._url)
        return reading

    def _parse(self, body: Document) -> tuple[LexborHTMLParser | None, Markup]:
        tree = parse_html(body.html) if body.html else None
        return tree, read_html(tree, self._analyser.tags) if tree else Markup()

    def _suspect(self, markup: Markup, stored: Document, cause: str) -> Reading:
        reading = self._analyse(markup, stored)
        reading.changes |= {"link": LinkState.SUSPECT, "cause": cause}
        return reading

    def _accepted(self, download: Download, document: Document, content: str) -> dict[str, Any]:
        # Without its links stored, a page must be read whole again, not asked "has it changed?".
        may_ask = "nofollow" not in download.headers.get("x-robots-tag", "").lower()
        return {
            "body_digest": body_digest(document.text, document.html),
            "served_digest": content,
            "etag": download.headers.get("etag") if may_ask else None,
            "last_modified": download.headers.get("last-modified") if may_ask else None,
        }

    def _canonical_key(self, canonical: str | None) -> str:
        # Some sites name their front page as every page's canonical form; that is not believed.
        if not canonical or urlsplit(canonical).path in ("", "/"):
            return ""
        try:
            return page_key(canonical) if site_of(canonical) == site_of(self._url) else ""
        except ValueError:
            return ""

    def _analyse(self, markup: Markup, body: Document) -> Reading:
        page = self._page
        if body.text and not (page.given_title or page.supplied):
            markup.title = first_line(body.text)
        analysis = analyse_page(
            self._analyser, markup, page.given_title, page.description, body.text
        )
        if not page.supplied and (own_text := markup.text or body.text):
            content = digest(markup.title, " ".join(own_text.split()))
        else:
            # What people gave, and pages without text, are merged only with the same address.
            place = loose_form(page.url) if is_web(page.url) else page.key
            content = digest(place, analysis.title, analysis.text)
        return Reading(analysis, {"content_digest": content})


def analyse_page(
    analyser: Analyser, markup: Markup, title: str, description: str, text: str | None
) -> Analysis:
    return analyser.analyse_markup(markup, title, "\n\n".join(filter(None, (description, text))))
