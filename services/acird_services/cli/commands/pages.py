"""where and delete: the commands on single pages."""

from typing import Annotated

import typer

from acird.stages.curate import pages
from acird.stages.curate.pages import PageDetail
from acird.storage.catalog.pages import LinkState
from acird_services.cli.console import (
    counted,
    show,
    table,
)
from acird_services.cli.context import directory
from acird_services.cli.output import show_result, show_with
from acird_services.cli.parameters import AsJson, PageName

# About two lines; --json has the rest.
_SHOWN_TERMS = 15


def where(page: PageName, as_json: AsJson = False) -> None:
    with directory() as system:
        found = pages.page_detail(system, pages.page_id_of(system, page))
    show_with(_show_page, found, as_json=as_json)


def _show_page(found: PageDetail) -> None:
    show(f"{found.title or found.url} (page {found.id})", found.url, f"{found.state}: {found.why}")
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


def delete(
    names: Annotated[list[str], typer.Argument(metavar="PAGE...")], as_json: AsJson = False
) -> None:
    with directory() as system:
        ids = list(dict.fromkeys(pages.page_id_of(system, name) for name in names))
        pages.remove_pages(system, ids)
    show_result({"deleted": ids}, f"Deleted {counted(len(ids), 'page')}.", as_json=as_json)
