"""add, and the commands that follow crawls and links."""

from typing import Annotated

import typer

from acird.runtime.system import System
from acird.stages.curate import pages
from acird.stages.ingest import intake, link_rot, submissions
from acird.stages.ingest.submissions import Submission
from acird.storage.catalog.job_kinds import PAGE_KINDS, QueueName
from acird.storage.catalog.pages import LinkState
from acird.storage.catalog.submissions import Scope
from acird.storage.catalog.workers import live_workers
from acird_services.cli.console import AsJson, counted, remark, show, show_json, table
from acird_services.cli.context import directory, who
from acird_services.cli.waiter import working

commands = typer.Typer()
_DESCRIBED_PAGES = 10


@commands.command()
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
    include: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Follow only links that match.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Skip links that match.")
    ] = None,
    wait: Annotated[bool, typer.Option(help="Return only when the pages are done.")] = True,
    as_json: AsJson = False,
) -> None:
    """Crawl, file and index addresses."""
    scope = Scope(depth=depth, max_pages=max_pages, include=include or [], exclude=exclude or [])
    with directory() as system:
        submission_id = intake.submit_urls(system, urls, classes or [], scope, who())
        submission = _finish(system, submission_id, learn=bool(classes)) if wait else None
        submission = submission or submissions.follow_submission(system, submission_id)
        named = [
            pages.page_detail(system, pages.page_id_of(system, url))
            for url in urls[:_DESCRIBED_PAGES]
        ]
    if as_json:
        show_json(submission)
    else:
        for page in (each for each in named if wait and each.state is not pages.Stage.FAILED):
            is_plain = page.state is pages.Stage.SEARCHABLE and not page.cause
            show(
                f"{page.url}: "
                + (
                    ", ".join(page.classes) or "unfiled, see `acird review`"
                    if is_plain
                    else page.why
                )
            )
        show_submission(submission)
    # A crawl meets broken links as a matter of course; only those that were named count as failure.
    failed = {problem.url for problem in submission.failures}
    raise typer.Exit(
        1
        if failed & {page.url for page in named} or (failed and submission.total <= len(urls))
        else 0
    )


def _finish(system: System, submission_id: str, *, learn: bool = False) -> Submission:
    with system.catalog.read() as db:
        is_served = system.settings.is_cluster or bool(live_workers(db))
    with working(system, QueueName.FETCH, QueueName.PARSE) as wait:
        submission = wait.for_submission(submission_id, "Crawling", PAGE_KINDS)
        # With no service running, nothing else would learn from the new pages.
        if learn or not is_served:
            wait.learn()
    return submission


def show_submission(submission: Submission) -> None:
    for problem in submission.failures:
        later = f" (next try at {problem.retry_at:%H:%M} UTC)" if problem.retry_at else ""
        remark(f"{problem.url}: {problem.cause}{later}")
    if submission.failed > len(submission.failures):
        remark("More failures: `acird jobs list`.")
    if submission.reached_page_limit:
        remark(
            f"The crawl stopped at its limit of {counted(submission.total, 'page')}; see --max-pages."
        )
    counts = {
        name: getattr(submission, name) for name in ("done", "pending", "postponed", "failed")
    }
    summary = ", ".join(
        f"{count:,} {name}" for name, count in counts.items() if count or name == "done"
    )
    show(
        f"{counted(submission.total, 'address')}: {summary}."
        + f" Submission {submission.id}" * bool(submission.pending)
    )


@commands.command("submission", rich_help_panel="Pages")
def follow_submission(
    submission_id: Annotated[str, typer.Argument(metavar="ID")],
    wait: Annotated[bool, typer.Option("--wait", help="Follow it until it is done.")] = False,
    cancel: Annotated[bool, typer.Option("--cancel", help="Stop crawling for it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show, follow or cancel a submission."""
    with directory() as system:
        submission = (submissions.cancel_submission if cancel else submissions.follow_submission)(
            system, submission_id
        )
        submission = _finish(system, submission_id) if wait else submission
    (show_json if as_json else show_submission)(submission)


@commands.command(rich_help_panel="Pages")
def links(
    state: Annotated[LinkState | None, typer.Option(help="List only these.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Crawl every link again first.")] = False,
    limit: Annotated[int, typer.Option(min=0, max=10**9)] = 100,
    as_json: AsJson = False,
) -> None:
    """Report link rot: moved, unreachable, dead, blocked and suspect pages."""
    with directory() as system:
        if check:
            _finish(system, link_rot.check_links(system, who()))
        report = link_rot.link_report(system, state, limit)
    if as_json:
        return show_json(report)
    if report.links:
        show(
            table(
                ["State", "Address", "Why"],
                ((e.link, e.url, e.cause or e.final_url or "") for e in report.links),
            ),
            "",
        )
    return show(
        ", ".join(f"{count:,} {name}" for name, count in report.counts.items() if count)
        or "No links to crawl."
    )
