"""delete, deleted and undelete."""

from typing import Annotated

import typer

from acird.errors import NotFoundError
from acird.stages.curate import deletion
from acird.stages.curate.pages import page_id_of
from acird.storage.catalog.trash import KEPT_DAYS
from acird_services.cli.console import counted
from acird_services.cli.context import directory
from acird_services.cli.output import show_result, show_table
from acird_services.cli.parameters import AsJson
from acird_services.cli.waiter import working

PageNames = Annotated[list[str], typer.Argument(metavar="PAGE...", help="Addresses or ids.")]


def delete(
    names: PageNames,
    purge: Annotated[
        bool, typer.Option("--purge", help="Remove them and their text for good, at once.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    with directory() as system:
        if purge:
            ids = sorted(
                {each for name in names for each in deletion.all_ids_of(system.catalog, name)}
            )
            with working(system) as wait:
                deletion.purge_pages(system, ids)
                wait.learn()
            sentence = f"Purged {counted(len(ids), 'page')}."
        else:
            ids = list(dict.fromkeys(page_id_of(system.catalog, name) for name in names))
            deletion.delete_pages(system, ids)
            sentence = (
                f"Deleted {counted(len(ids), 'page')}. `acird undelete` works for {KEPT_DAYS} days."
            )
    show_result({"deleted": ids}, sentence, as_json=as_json)


def deleted(
    limit: Annotated[int, typer.Option(min=0, max=10**9)] = 100, as_json: AsJson = False
) -> None:
    with directory() as system:
        found = deletion.list_deleted(system.catalog, limit)
    rows = [(each.id, each.title, each.url, f"{each.kept_until:%Y-%m-%d}") for each in found]
    headings = [">Page", "Title", "Address", "Kept until"]
    show_table(found, headings, rows, "No deleted page is kept.", as_json=as_json)


def undelete(names: PageNames, as_json: AsJson = False) -> None:
    with directory() as system:
        ids = []
        for name in names:
            if not (found := deletion.deleted_ids_of(system.catalog, name)):
                raise NotFoundError(
                    f"{name[:200]} is not among the deleted pages; see `acird deleted`"
                )
            ids.append(found[0])
        ids = list(dict.fromkeys(ids))
        deletion.undelete_pages(system, ids)
    show_result({"undeleted": ids}, f"Brought back {counted(len(ids), 'page')}.", as_json=as_json)
