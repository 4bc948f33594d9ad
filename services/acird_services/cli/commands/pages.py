"""where and edit: the commands on single pages."""

from typing import Annotated

import typer

from acird.formats.records import validated
from acird.stages.curate import pages
from acird.stages.curate.page_edits import PageEdit, edit_page
from acird.stages.curate.pages import PageDetail
from acird.storage.catalog.page_values import LinkState
from acird_services.cli.console import show, table
from acird_services.cli.context import directory
from acird_services.cli.output import show_with
from acird_services.cli.parameters import AsJson, PageName

# About two lines; --json has the rest.
_SHOWN_TERMS = 15


def where(page: PageName, as_json: AsJson = False) -> None:
    with directory() as system:
        found = pages.page_detail(system.catalog, pages.page_id_of(system.catalog, page))
    show_with(_show_page, found, as_json=as_json)


def _show_page(found: PageDetail) -> None:
    _show_entry(found)
    show(f"{found.state}: {found.why}")
    show(*(f"Also at {each.url} (page {each.id})" for each in found.duplicates))
    if found.checked_at:
        moved = f", to {found.final_url}" if found.link is LinkState.MOVED else ""
        show(f"Link {found.link} on {found.checked_at:%Y-%m-%d}{moved}")
    if found.filings:
        rows = [
            (
                f.path,
                "rejected" if f.rejected else f"{f.confidence:.0%}",
                f"{f.source} {f.who}",
                f"{f.at:%Y-%m-%d %H:%M}",
            )
            for f in found.filings
        ]
        show("", table(["Class", ">Sure", "By", "When (UTC)"], rows))
    if found.history:
        history = [
            (a.id, a.action, ", ".join(a.classes), a.who, "undone" if a.undone_at else "")
            for a in found.history
        ]
        show("", table([">Advice", "Action", "Classes", "By", ""], history))
    if found.terms:
        terms = [f"{each.term} {each.support:.2f}" for each in found.terms[:_SHOWN_TERMS]]
        show("", f"Terms: {', '.join(terms)}")


def edit(
    page: PageName,
    title: Annotated[str | None, typer.Option(help="Empty for the page's own.")] = None,
    description: Annotated[str | None, typer.Option(help="Your note.")] = None,
    tags: Annotated[str | None, typer.Option(metavar="A,B", help="All of its tags.")] = None,
    saved: Annotated[str | None, typer.Option(metavar="DATE", help="Such as 2024-01-31.")] = None,
    trust: Annotated[
        bool, typer.Option("--trust", help="Take what a suspect page last showed as its real text.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    options = {"title": title, "description": description, "tags": tags, "saved": saved}
    given = {name: value for name, value in options.items() if value is not None}
    if not (given or trust):
        raise typer.BadParameter("give --title, --description, --tags, --saved or --trust")
    changes = validated(PageEdit, {**given, "trust": trust})
    with directory() as system:
        page_id = pages.page_id_of(system.catalog, page)
        edit_page(system, page_id, changes)
        edited = pages.page_detail(system.catalog, page_id)
    show_with(_show_entry, edited, as_json=as_json)


def _show_entry(found: PageDetail) -> None:
    show(f"{found.title or found.url} (page {found.id})", found.url)
    show(*(f"  {line}" for line in found.description.splitlines()))
    tags = f", tagged {', '.join(found.tags)}" if found.tags else ""
    show(f"Saved on {found.saved:%Y-%m-%d}{tags}")
