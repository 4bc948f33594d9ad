"""Show sources, their runs and their rules to a person."""

from datetime import datetime

from acird.stages.sources.previews import RulePreview
from acird.stages.sources.reports import Run, RunReport, Source
from acird.storage.catalog.runs import Outcome, Trouble
from acird_services.cli.console import counted, plain, show, table
from acird_services.cli.summaries import show_left_out

_REMEDIES = {
    Trouble.EMPTY: " If its pages are really gone, run it with --prune.",
    Trouble.MOSTLY_MISSING: " If the others are really gone, run it with --prune.",
    Trouble.PAGE_LIMIT: " See `acird sources edit --max-pages`.",
}


def show_sources(sources: list[Source]) -> None:
    rows = [
        (
            each.id,
            each.url,
            each.kind,
            f"{each.pages:,}",
            each.state,
            (each.last_run.cause or _counts(each.last_run)) if each.last_run else "",
            _when(each.next_run_at),
        )
        for each in sources
    ]
    headings = [">Id", "Source", "Kind", ">Pages", "State", "Last run", "Next run"]
    show(table(headings, rows) if rows else "There are no sources; see `acird sources add`.")


def show_source(source: Source) -> None:
    facts = f"{source.kind}, {counted(source.pages, 'page')}, {source.state}"
    show(plain(f"Source {source.id}: {source.url}", "bold") + plain(f" ({facts})"))
    scope = [f"at most {counted(source.max_pages, 'page')}"]
    if source.depth is not None:
        scope.append(f"depth {source.depth}")
    scope += [f"only {each}" for each in source.include]
    scope += [f"not {each}" for each in source.exclude]
    show(f"Scope: {', '.join(scope)}", *(f"Rule: {rule}" for rule in source.rules))
    if source.next_run_at:
        every = "Daily" if source.every == 1 else f"Every {source.every:g} days"
        show(f"{every} while `acird serve` runs; next at {_when(source.next_run_at)}.")
    if (running := source.running) and running.failure:
        show(f"Run {running.id} cannot go on: {running.failure}")
    elif running:
        show(f"Run {running.id} is under way: {running.pending:,} of {running.total:,} to do.")
    if source.last_run:
        show_run(source.last_run)
    if source.held:
        show(
            f"{counted(source.held, 'page')} held until {_when(source.held_until)}; "
            f"`acird sources run {source.id} --now` tries now."
        )


def show_run(run: Run) -> None:
    name = f"Run {run.id} of source {run.source_id}"
    show(f"{name}: {_counts(run)}." if run.ended_at else f"{name} is under way.")
    if run.trouble:
        show(f"It removed nothing: {run.cause}.{_REMEDIES.get(run.trouble, '')}")
    show_left_out(run.left_out)


def show_report(report: RunReport) -> None:
    rows = [
        ("removed" if page.removed else page.outcome, page.url, page.cause) for page in report.pages
    ]
    if rows:
        show(table(["Outcome", "Address", "Why"], rows), "")
    show_run(report)


def show_preview(preview: RulePreview) -> None:
    for rule in preview.rules:
        notes = " in a new class" if rule.is_new_class else ""
        notes += f"; editors have filed {rule.overruled:,} otherwise" if rule.overruled else ""
        show(plain(rule, "bold") + plain(f" files {counted(rule.pages, 'page')}{notes}"))
        show(*(f"    {page.url}" for page in rule.examples))
    show(f"{counted(preview.uncovered, 'page')} left to the model.")


def _counts(run: Run) -> str:
    counts = {outcome: getattr(run, outcome) for outcome in Outcome}
    said = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items() if count)
    return (said or "no pages") + (f"; {run.removed:,} left search" if run.removed else "")


def _when(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else ""
