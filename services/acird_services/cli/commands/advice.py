"""review, and the advice that answers it."""

from typing import Annotated

import typer

from acird.stages.curate.advice import Action
from acird.stages.curate.advice import advise as give_advice
from acird.stages.curate.advice import undo as undo_advice
from acird.stages.curate.pages import page_detail, page_id_of
from acird.stages.curate.review import ReviewQueue, review_queue
from acird.storage.catalog.reviews import Reason
from acird_services.cli.console import plain, show
from acird_services.cli.context import directory, who
from acird_services.cli.output import show_result, show_with
from acird_services.cli.parameters import AsJson, PageName

advise = typer.Typer(no_args_is_help=True)
Classes = Annotated[list[str], typer.Argument(metavar="CLASS...")]
OptionalClasses = Annotated[list[str] | None, typer.Argument(metavar="[CLASS]...")]
# Later suggestions are seldom right; --json has them.
_SHOWN_SUGGESTIONS = 3


def review(
    reason: Annotated[
        Reason,
        typer.Option(
            help="`doubted` lists people's filings that look wrong; `audit` random automatic ones."
        ),
    ] = Reason.UNFILED,
    limit: Annotated[int, typer.Option(min=0, max=10_000)] = 10,
    offset: Annotated[int, typer.Option(min=0, max=10**9)] = 0,
    as_json: AsJson = False,
) -> None:
    with directory() as system:
        queue = review_queue(system.catalog, system.embedder, reason, limit, offset)
    show_with(_show_queue, queue, as_json=as_json)


def _show_queue(queue: ReviewQueue) -> None:
    for page in queue.pages:
        show(
            plain(f"{page.id}  ", "dim") + plain(page.title or page.url, "bold"),
            plain(f"    {page.url}", "green"),
        )
        show(*(f"    now in {path}" for path in page.classes))
        if page.reason is Reason.AUDIT:
            show("    audit: filed automatically, and picked at random to measure the precision")
        elif page.reason is Reason.SPLIT:
            show("    its class has been split; choose among the successors")
        elif page.fits_no_class:
            show("    seems to fit no class")
        shown = None if page.reason is Reason.SPLIT else _SHOWN_SUGGESTIONS
        for rank, each in enumerate(page.suggestions[:shown], 1):
            sure = f"{each.confidence:.0%}" if page.measured else f"{rank}."
            show(plain(f"    {sure:>4} {each.path}") + plain(f"  {', '.join(each.terms)}", "dim"))
        show("")
    show(", ".join(f"{count:,} {name}" for name, count in queue.counts.items()) + ".")
    if queue.pages:
        show("Answer with `acird advise accept|move|add|reject PAGE [CLASS]`.")
    if queue.counts[Reason.NO_CLASS]:
        show("`acird proposals find` looks for new classes among the pages that fit none.")


def _advise(page: str, action: Action, classes: list[str] | None, *, as_json: bool) -> None:
    with directory() as system:
        [given] = give_advice(
            system, [page_id_of(system.catalog, page)], action, classes or [], who()
        )
        now = ", ".join(page_detail(system.catalog, given.page_id).classes) or "no class"
    show_result(
        given, f"Page {given.page_id} is now in {now} (advice {given.id}).", as_json=as_json
    )


@advise.command()
def accept(page: PageName, classes: OptionalClasses = None, as_json: AsJson = False) -> None:
    """Confirm the page's classes or its best suggestion, or the classes named."""
    _advise(page, Action.ACCEPT, classes, as_json=as_json)


@advise.command()
def move(page: PageName, classes: Classes, as_json: AsJson = False) -> None:
    """File the page in these classes and no others."""
    _advise(page, Action.MOVE, classes, as_json=as_json)


@advise.command()
def add(page: PageName, classes: Classes, as_json: AsJson = False) -> None:
    """File the page in these classes too."""
    _advise(page, Action.ADD, classes, as_json=as_json)


@advise.command()
def reject(page: PageName, classes: OptionalClasses = None, as_json: AsJson = False) -> None:
    """Say that the page does not belong in its classes or best suggestion, or in those named."""
    _advise(page, Action.REJECT, classes, as_json=as_json)


@advise.command()
def undo(
    advice: Annotated[int | None, typer.Argument(help="By default, your latest.")] = None,
    as_json: AsJson = False,
) -> None:
    """Take back a piece of advice."""
    with directory() as system:
        undone = undo_advice(system, advice, who())
    show_result(
        undone,
        f"Undid {undone.action} {', '.join(undone.classes)} on page {undone.page_id}.",
        as_json=as_json,
    )
