"""tags, terms and the target precision."""

from enum import StrEnum
from typing import Annotated

import typer

from acird.method.text.tags import TagKind
from acird.stages.operate import preferences
from acird.stages.operate.preferences import TermEntry
from acird.storage.catalog.job_kinds import QueueName
from acird_services.cli.context import directory
from acird_services.cli.output import show_result, show_table
from acird_services.cli.parameters import AsJson, Terms
from acird_services.cli.waiter import working


def tags(
    tag: Annotated[str | None, typer.Argument(help="Such as h1, alt or meta:description.")] = None,
    weight: Annotated[float | None, typer.Argument(help="From 1 to 10.")] = None,
    kind: Annotated[TagKind | None, typer.Option(case_sensitive=False)] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Give the tag its default again.")] = False,
    as_json: AsJson = False,
) -> None:
    with directory() as system:
        if tag and (reset or kind or weight is not None):
            with working(system, QueueName.PARSE) as wait:
                if reset:
                    kind, weight = None, None
                preferences.set_tag(system.catalog, tag, kind, weight)
                wait.for_stored_pages("Analysing")
                wait.learn()
        found = [
            each
            for each in preferences.list_tags(system.catalog)
            if tag is None or each.tag == tag.lower()
        ]
    rows = [
        (each.tag, each.kind, f"{each.weight:g}" if each.kind is TagKind.INFORMATIVE else "")
        for each in found
    ]
    show_table(
        found,
        ["Tag", "Kind", ">Weight"],
        rows,
        "It is skippable: its text counts as plain.",
        as_json=as_json,
    )


class TermAction(StrEnum):
    LIST = "list"
    ADD = "add"
    BAN = "ban"


def terms(
    action: Annotated[TermAction, typer.Argument()] = TermAction.LIST,
    words: Annotated[Terms, typer.Argument(metavar="[TERM]...")] = None,
    as_json: AsJson = False,
) -> None:
    if bool(words) == (action is TermAction.LIST):
        raise typer.BadParameter("add and ban take terms; list takes none")
    with directory() as system:
        if words:
            with working(system, QueueName.PARSE) as wait:
                preferences.change_terms(system.catalog, **{action.value: words})
                wait.for_stored_pages("Analysing")
                wait.learn()
        found = [
            each
            for each in preferences.list_terms(system.catalog)
            if not words or each.term in words
        ]
    rows = [(each.term, each.source, _standing(each)) for each in found]
    show_table(found, ["Term", "From", ""], rows, "The term base is empty.", as_json=as_json)


def _standing(entry: TermEntry) -> str:
    banned = "banned" if entry.banned else ""
    proposed = f"proposed by {entry.queries} queries" if entry.proposed else ""
    return banned + proposed


def target(
    precision: Annotated[str | None, typer.Argument(help="Such as 0.95 or 95%.")] = None,
    as_json: AsJson = False,
) -> None:
    with directory() as system:
        if precision is not None:
            preferences.set_target_precision(system.catalog, system.settings, _share(precision))
            with working(system) as wait:
                wait.learn()
        now = preferences.target_precision(system.catalog)
    show_result(
        {"target_precision": now}, f"The target precision is {now * 100:g}%.", as_json=as_json
    )


def _share(typed: str) -> float:
    """Read `0.95`, `0,95`, `95` or `95%` as 0.95."""
    try:
        number = float(typed.replace(",", ".").removesuffix("%"))
    except ValueError:
        raise typer.BadParameter("the precision is a number, such as 0.95 or 95%") from None
    return number / 100 if number > 1 or typed.endswith("%") else number
