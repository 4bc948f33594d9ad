"""Judge what a run found of each page, and whether the run as a whole is to be believed."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from acird.messages import Message
from acird.method.text.placeholders import NOT_FOUND
from acird.stages.sources.patterns import is_in_scope, matched_part
from acird.storage.catalog.database import Connection
from acird.storage.catalog.page_values import LinkState, StoredPage
from acird.storage.catalog.pages import get_pages
from acird.storage.catalog.runs import Outcome, StoredRun, Trouble, reported_keys
from acird.storage.catalog.source_pages import SourcePage, get_source_pages
from acird.storage.catalog.sources import SourceKind, StoredSource
from acird.storage.catalog.submission_counts import Member, Standing, get_members
from acird.storage.catalog.submissions import StoredSubmission

READ = (Outcome.NEW, Outcome.CHANGED, Outcome.UNCHANGED)
# A site that keeps fewer of its pages than this is more likely broken than tidied. By judgement.
_LEAST_SHARE_READ = 0.2
_MISSING_CODES = ("http-404", "http-410")
_SHOWS_NOT_FOUND = Message("the address shows {0}", NOT_FOUND)
_INTERRUPTIONS = (Trouble.DOWN, Trouble.PAGE_LIMIT, Trouble.STOPPED)
_REFUSALS = ("unsupported-type", "too-large")


@dataclass(frozen=True)
class RunContext:
    """A run, with the source that it is of and the submission that crawls for it."""

    run: StoredRun
    source: StoredSource
    submission: StoredSubmission

    def covers(self, page: StoredPage, own: SourcePage) -> bool:
        """Whether a page from an earlier run is still within the scope."""
        scope = self.submission.scope
        return own.level <= scope.depth and is_in_scope(matched_part(self.source, page.url), scope)


class Finding(NamedTuple):
    """With no `outcome` the page is not reported: it is a sitemap, say, or was not asked for."""

    page: StoredPage
    own: SourcePage
    outcome: Outcome | None
    cause: str = ""
    # It does not exist any more, whichever source asks.
    is_missing: bool = False
    # It is no page of this source any more, whether or not it exists.
    is_outside: bool = False
    # It is in doubt or withheld, and nothing links to it: a site's way of removing a page.
    is_withdrawn: bool = False


def judge_pages(db: Connection, context: RunContext, page_ids: Collection[int]) -> list[Finding]:
    """Judge some of the source's pages. Those that the report already has are left out."""
    pages, own = get_pages(db, page_ids), get_source_pages(db, context.source.id, page_ids)
    members = get_members(db, context.submission, page_ids)
    reported = reported_keys(db, context.run.id, [page.key for page in pages.values()])
    return [
        _judge(context, page, own[page.id], members.get(page.id))
        for page in pages.values()
        if page.id in own and page.key not in reported
    ]


def digest_of(page: StoredPage) -> str:
    """Main text, so that a changing token or footer is no change."""
    return page.text_digest or page.content


def _judge(
    context: RunContext, page: StoredPage, own: SourcePage, member: Member | None
) -> Finding:
    if member is None:
        return _judge_unasked(context, page, own)
    if member.standing == Standing.STOPPED:
        return Finding(page, own, None)
    is_missing = member.code in _MISSING_CODES or member.cause.startswith(_SHOWS_NOT_FOUND)
    if is_missing and member.standing != Standing.PENDING and not page.is_blank:
        return Finding(page, own, Outcome.GONE, member.cause, is_missing=True)
    # Entries roll off a feed as a matter of course.
    is_unlinked = own.reached_in != context.run.id and context.source.kind is not SourceKind.FEED
    if member.standing in (Standing.DONE, Standing.PENDING) and page.link != LinkState.SUSPECT:
        if is_unlinked and page.link == LinkState.MOVED and (page.has_twins or page.duplicate_of):
            return Finding(page, own, Outcome.GONE, Message("it has moved"), is_withdrawn=True)
        return Finding(page, own, _change(page, own))
    is_blocked = page.link == LinkState.BLOCKED
    if is_unlinked and (is_blocked or page.link == LinkState.SUSPECT):
        cause = Message("nothing links to it, and {0}", member.cause)
        return Finding(page, own, Outcome.GONE, cause, is_withdrawn=True)
    is_refused = is_blocked or member.code in _REFUSALS
    return Finding(page, own, Outcome.REFUSED if is_refused else Outcome.FAILED, member.cause)


def _judge_unasked(context: RunContext, page: StoredPage, own: SourcePage) -> Finding:
    if page.is_blank:
        return Finding(page, own, None, is_outside=True)
    if not context.covers(page, own):
        return Finding(page, own, Outcome.GONE, Message("it is outside the scope"), is_outside=True)
    is_scanned = (
        context.source.kind is SourceKind.FOLDER and context.run.trouble not in _INTERRUPTIONS
    )
    if is_scanned and own.reached_in != context.run.id:
        cause = Message("the file is no longer there")
        return Finding(page, own, Outcome.GONE, cause, is_missing=True)
    return Finding(page, own, None)


def _change(page: StoredPage, own: SourcePage) -> Outcome | None:
    if not page.content:
        return None
    if not own.seen_digest:
        return Outcome.NEW
    return Outcome.UNCHANGED if own.seen_digest == digest_of(page) else Outcome.CHANGED


@dataclass
class Health:
    """What a run's findings add up to."""

    # Of the pages that earlier runs read: how many were asked for, and how many are still linked.
    known: int = 0
    linked: int = 0
    read: int = 0
    failed: int = 0
    # A page or sitemap that led to others was not read, so "nothing links to it" may be untrue.
    has_lost_hub: bool = False

    def add(self, run_id: int, findings: Iterable[Finding]) -> None:
        for each in (finding for finding in findings if finding.outcome and not finding.is_outside):
            is_linked = each.own.reached_in == run_id
            self.known += bool(each.own.seen_digest)
            self.linked += is_linked
            self.read += each.outcome in READ
            self.failed += each.outcome is Outcome.FAILED
            # A page that only asks not to be indexed has had its links followed.
            had_links = each.page.lists_pages or not each.page.is_blank
            is_unread = had_links and each.outcome not in READ
            self.has_lost_hub |= each.own.is_hub and is_linked and is_unread

    def trouble(self, kind: SourceKind) -> tuple[Trouble, str] | None:
        if not self.linked and kind is SourceKind.SITEMAP:
            cause = Message("the sitemap lists no pages within its own site and the scope")
            return Trouble.EMPTY, cause
        if not self.linked and self.known and kind is SourceKind.FOLDER:
            return Trouble.EMPTY, Message("the folder holds no pages; it had {0:,}", self.known)
        if self.read < _LEAST_SHARE_READ * self.known or (self.failed and not self.read):
            expected = max(self.known, self.read + self.failed)
            cause = Message("only {0:,} of {1:,} pages could be read", self.read, expected)
            return Trouble.MOSTLY_MISSING, cause
        return None


def start_trouble(db: Connection, context: RunContext, start: StoredPage) -> str | None:
    """Say why the source's own address gave nothing to follow, if it did not."""
    member = get_members(db, context.submission, [start.id]).get(start.id)
    if member is None or member.code == "noindex":
        return None
    is_down = member.standing in (Standing.FAILED, Standing.POSTPONED, Standing.SUSPECT)
    return member.cause if is_down else None
