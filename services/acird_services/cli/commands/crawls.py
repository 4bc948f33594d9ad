"""add, and the commands that follow crawls and links."""

from functools import partial
from typing import Annotated

import typer

from acird.runtime.system import System
from acird.stages.curate import pages
from acird.stages.curate.pages import PageDetail
from acird.stages.ingest import intake, link_rot, submissions
from acird.stages.ingest.link_rot import LinkReport
from acird.stages.ingest.submissions import Submission
from acird.storage.catalog.job_kinds import PAGE_KINDS, QueueName
from acird.storage.catalog.page_values import LinkState
from acird.storage.catalog.submissions import Scope
from acird_services.cli.console import show, table
from acird_services.cli.context import directory, who
from acird_services.cli.output import show_with
from acird_services.cli.parameters import AsJson, Exclude, Include
from acird_services.cli.summaries import show_submission
from acird_services.cli.waiter import crawling

# A screenful. Further addresses are only counted.
_DESCRIBED_PAGES = 10


def add(
    urls: Annotated[list[str], typer.Argument(help="Pages, sitemaps or feeds.")],
    classes: Annotated[
        list[str] | None, typer.Option("--class", metavar="PATH", help="File these addresses here.")
    ] = None,
    depth: Annotated[
        int, typer.Option(min=0, max=1_000, help="Follow this many links, within the site.")
    ] = 0,
    max_pages: Annotated[
        int, typer.Option(min=1, max=10_000_000, help="Stop at this many pages.")
    ] = Scope().max_pages,
    include: Include = None,
    exclude: Exclude = None,
    wait: Annotated[bool, typer.Option(help="Return only when the pages are done.")] = True,
    as_json: AsJson = False,
) -> None:
    scope = Scope(depth=depth, max_pages=max_pages, include=include or [], exclude=exclude or [])
    with directory() as system:
        submit = partial(intake.submit_urls, system, urls, classes or [], scope, who())
        if wait:
            with crawling(system, learn=bool(classes)) as waiter:
                waiter.expect(QueueName.FETCH)
                submission = waiter.for_submission(submit(), "Crawling", PAGE_KINDS)
        else:
            submission = submissions.follow_submission(system.catalog, submit())
        named = [
            pages.page_detail(system.catalog, pages.page_id_of(system.catalog, url))
            for url in urls[:_DESCRIBED_PAGES]
        ]
        # A crawl meets broken links as a matter of course; only those that were named count.
        has_failed = submissions.has_any_failed(system.catalog, submission.id, urls)
    if wait and not as_json:
        for page in named:
            if page.state is not pages.PageState.FAILED:
                show(f"{page.url}: {_outcome(page)}")
    show_with(show_submission, submission, as_json=as_json)
    if has_failed:
        raise typer.Exit(1)


def _outcome(page: PageDetail) -> str:
    if page.state is not pages.PageState.SEARCHABLE or page.cause:
        return page.why
    return ", ".join(page.classes) or "unfiled, see `acird review`"


def _finish(system: System, submission_id: str) -> Submission:
    """Wait until the submission's pages are crawled and indexed."""
    with crawling(system) as wait:
        return wait.for_submission(submission_id, "Crawling", PAGE_KINDS)


def follow_submission(
    submission_id: Annotated[str, typer.Argument(metavar="ID")],
    wait: Annotated[bool, typer.Option("--wait", help="Follow it until it is done.")] = False,
    cancel: Annotated[bool, typer.Option("--cancel", help="Stop crawling for it.")] = False,
    retry: Annotated[
        bool, typer.Option("--retry", help="Try its held and failed pages now, and wait.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    with directory() as system:
        if cancel:
            submission = submissions.cancel_submission(system.catalog, submission_id)
        elif retry:
            submission = submissions.retry_submission(system.catalog, system.broker, submission_id)
        else:
            submission = submissions.follow_submission(system.catalog, submission_id)
        if wait or retry:
            submission = _finish(system, submission_id)
    show_with(show_submission, submission, as_json=as_json)


def links(
    state: Annotated[LinkState | None, typer.Option(help="List only these.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Crawl every link again first.")] = False,
    limit: Annotated[int, typer.Option(min=0, max=10**9)] = 100,
    as_json: AsJson = False,
) -> None:
    with directory() as system:
        if check:
            _finish(system, link_rot.check_links(system.catalog, system.broker, who()))
        report = link_rot.link_report(system.catalog, state, limit)
    show_with(_show_links, report, as_json=as_json)


def _show_links(report: LinkReport) -> None:
    rows = [(each.link, each.url, each.cause or each.final_url or "") for each in report.links]
    if rows:
        show(table(["State", "Address", "Why"], rows), "")
    counts = [f"{count:,} {name}" for name, count in report.counts.items() if count]
    show(", ".join(counts) or "No links to crawl.")
