"""where and delete: the commands on single pages."""

from typing import Annotated

import typer

from acird.stages.curate import pages
from acird.storage.catalog.pages import LinkState
from acird_services.cli.console import AsJson, counted, show, show_json, show_result, table
from acird_services.cli.context import directory

commands = typer.Typer()

PageName = Annotated[str, typer.Argument(metavar="PAGE", help="The page's address, or its id.")]


@commands.command(rich_help_panel="Pages")
def where(page: PageName, as_json: AsJson = False) -> None:
    """Say where a page is and why: its state, filings, history and terms."""
    with directory() as system:
        found = pages.page_detail(system, pages.page_id_of(system, page))
    if as_json:
        return show_json(found)
    show(f"{found.title or found.url} (page {found.id})", found.url, f"{found.state}: {found.why}")
    if found.checked_at:
        show(
            f"Link {found.link} on {found.checked_at:%Y-%m-%d}"
            + f", to {found.final_url}" * (found.link is LinkState.MOVED)
        )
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
            (a.id, a.action, ", ".join(a.classes), a.who, "undone" * bool(a.undone_at))
            for a in found.history
        ]
        show("", table([">Advice", "Action", "Classes", "By", ""], history))
    if found.terms:
        show(
            "",
            "Terms: " + ", ".join(f"{each.term} {each.support:.2f}" for each in found.terms[:15]),
        )
    return None


@commands.command(rich_help_panel="Pages")
def delete(
    names: Annotated[list[str], typer.Argument(metavar="PAGE...")], as_json: AsJson = False
) -> None:
    """Remove pages from the catalog, the index and the next model."""
    with directory() as system:
        ids = list(dict.fromkeys(pages.page_id_of(system, name) for name in names))
        pages.remove_pages(system, ids)
    show_result({"deleted": ids}, f"Deleted {counted(len(ids), 'page')}.", as_json=as_json)
