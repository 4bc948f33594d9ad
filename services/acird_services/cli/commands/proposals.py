"""proposals: classes that ACIRD suggests creating."""

from typing import Annotated

import typer

from acird.stages.curate import proposals
from acird.stages.curate.proposals import Proposal
from acird.stages.retrieve.lattice import resolve_class
from acird_services.cli.console import counted, plain, show
from acird_services.cli.context import directory, who
from acird_services.cli.output import show_result, show_with
from acird_services.cli.parameters import AsJson

group = typer.Typer(no_args_is_help=True)


@group.command()
def find(
    path: Annotated[
        str | None, typer.Argument(metavar="[CLASS]", help="An overgrown class to split.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Group the pages that people have not filed, or those of one class."""
    with directory() as system:
        found = proposals.propose(
            system.catalog, system.embedder, resolve_class(system.catalog, path) if path else None
        )
    show_with(_show, found, as_json=as_json)


@group.command("list")
def list_proposals(as_json: AsJson = False) -> None:
    """The open proposals."""
    with directory() as system:
        show_with(_show, proposals.list_proposals(system.catalog), as_json=as_json)


@group.command()
def accept(
    proposal: int,
    path: Annotated[
        str | None, typer.Option("--as", metavar="CLASS", help="Use this path instead of its name.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Create the class, and file the pages in it."""
    with directory() as system:
        accepted = proposals.accept_proposal(system, proposal, path, who())
    show_result(
        accepted, f"Filed {counted(accepted.pages, 'page')} in {accepted.path}.", as_json=as_json
    )


@group.command()
def dismiss(proposal: int, as_json: AsJson = False) -> None:
    """Drop a proposal, for good."""
    with directory() as system:
        proposals.dismiss_proposal(system.catalog, proposal)
    show_result({"dismissed": proposal}, "Dismissed.", as_json=as_json)


def _show(found: list[Proposal]) -> None:
    for each in found:
        place = f" under {each.parent}" if each.parent else ""
        show(
            plain(f"{each.id}  ", "dim")
            + plain(each.name, "bold")
            + plain(f"  {counted(each.count, 'page')}{place}")
        )
        show(
            plain("    " + ", ".join(each.keywords), "cyan"),
            *(f"    · {p.title or p.url}" for p in each.examples[:3]),
            "",
        )
    show("Answer with `acird proposals accept|dismiss ID`." if found else "There are no proposals.")
