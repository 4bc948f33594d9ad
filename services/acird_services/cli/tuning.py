"""keywords and the thesaurus; tags, terms and the target precision."""

from enum import StrEnum
from typing import Annotated

import typer

from acird.actions import keywords, tuning
from acird.actions.browsing import resolve_class
from acird.actions.keywords import KeywordAction
from acird.catalog.jobs import QueueName
from acird.knowledge.keywords import Method
from acird.text.tags import TagKind
from acird_services.cli.classes import ClassName
from acird_services.cli.console import AsJson, show_result, show_table
from acird_services.cli.context import directory, who
from acird_services.cli.learning import MethodOption
from acird_services.cli.waiting import working

commands = typer.Typer()
Terms = list[str] | None


@commands.command("keywords")
def show_keywords(
    path: ClassName,
    method: MethodOption = Method.DEFAULT,
    limit: Annotated[
        int | None, typer.Option(min=0, help="By default 30, or all with --json.")
    ] = None,
    pin: Annotated[Terms, typer.Option(metavar="TERM", help="Make this a keyword.")] = None,
    ban: Annotated[Terms, typer.Option(metavar="TERM", help="Never let this be one.")] = None,
    reset: Annotated[Terms, typer.Option(metavar="TERM", help="Lift a pin or a ban.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show a class's keywords, best first; pin or ban one."""
    with directory() as system:
        class_id = resolve_class(system, path)
        for action, terms in zip(KeywordAction, (pin, ban, reset), strict=True):
            for term in terms or []:
                keywords.advise_keyword(system, class_id, term, action, who())
        found = keywords.class_keywords(system, class_id, method)[
            : 30 if limit is None and not as_json else limit
        ]
    rows = [
        (
            k.term,
            f"{k.support:.2f}",
            f"{k.grade:.2f}",
            "pinned" * k.pinned + " ".join(f"→ {s.term} ({s.confidence:.2f})" for s in k.chain),
        )
        for k in found
    ]
    none = "No keywords yet: the class needs filed pages, and `acird learn`."
    show_table(
        found, ["Term", ">Support", ">Grade", "Promoted through"], rows, none, as_json=as_json
    )


@commands.command(rich_help_panel="Knowledge")
def related(word: str, as_json: AsJson = False) -> None:
    """The thesaurus: the terms that go with a word, in each class."""
    with directory() as system:
        senses = keywords.related_terms(system, word)
    rows = [
        (s.path, f"{s.grade:.2f}", ", ".join(each.term for each in s.related[:10])) for s in senses
    ]
    show_table(
        senses,
        ["Class", ">Grade", "Related terms"],
        rows,
        "It is in no class's network.",
        as_json=as_json,
    )


@commands.command(rich_help_panel="Knowledge")
def network(
    path: ClassName,
    form: Annotated[
        keywords.GraphFormat | None, typer.Option("--format", case_sensitive=False)
    ] = None,
    as_json: AsJson = False,
) -> None:
    """A class's term semantic network, as a table, GraphML or DOT."""
    with directory() as system:
        found = keywords.term_network(system, resolve_class(system, path))
    if form:
        return print(found.written_as(form), end="")
    rows = [(rule.source, rule.target, f"{rule.confidence:.2f}") for rule in found.rules]
    return show_table(
        found, ["Pages with", "Also have", ">Confidence"], rows, "No rules.", as_json=as_json
    )


@commands.command(rich_help_panel="Knowledge")
def tags(
    tag: Annotated[str | None, typer.Argument(help="Such as h1, alt or meta:description.")] = None,
    weight: Annotated[float | None, typer.Argument(help="From 1 to 10.")] = None,
    kind: Annotated[TagKind | None, typer.Option(case_sensitive=False)] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Give the tag its default again.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show or change the tag weights. Stored pages are analysed again, without a crawl."""
    with directory() as system:
        if tag and (reset or kind or weight is not None):
            with working(system, QueueName.PARSE) as wait:
                tuning.set_tag(system, tag, *((None, None) if reset else (kind, weight)))
                wait.for_stored_pages("Analysing")
                wait.learn()
        found = [
            each for each in tuning.list_tags(system) if tag is None or each.tag == tag.lower()
        ]
    rows = [
        (each.tag, each.kind, f"{each.weight:g}" * (each.kind is TagKind.INFORMATIVE))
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


@commands.command(rich_help_panel="Knowledge")
def terms(
    action: Annotated[TermAction, typer.Argument()] = TermAction.LIST,
    words: Annotated[Terms, typer.Argument(metavar="[TERM]...")] = None,
    as_json: AsJson = False,
) -> None:
    """List, extend or ban from the Chinese term base."""
    if bool(words) == (action is TermAction.LIST):
        raise typer.BadParameter("add and ban take terms; list takes none")
    with directory() as system:
        if words:
            with working(system, QueueName.PARSE) as wait:
                tuning.change_terms(system, **{action.value: words})
                wait.for_stored_pages("Analysing")
                wait.learn()
        found = [each for each in tuning.list_terms(system) if not words or each.term in words]
    rows = [
        (t.term, t.source, "banned" * t.banned + f"proposed by {t.queries} queries" * t.proposed)
        for t in found
    ]
    show_table(found, ["Term", "From", ""], rows, "The term base is empty.", as_json=as_json)


@commands.command(rich_help_panel="Advice")
def target(
    precision: Annotated[str | None, typer.Argument(help="Such as 0.95 or 95%.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show or set the precision that automatic filings must reach."""
    with directory() as system:
        if precision is not None:
            tuning.set_target_precision(system, _share(precision))
            with working(system) as wait:
                wait.learn()
        now = tuning.target_precision(system)
    show_result(
        {"target_precision": now}, f"The target precision is {now * 100:g}%.", as_json=as_json
    )


def _share(typed: str) -> float:
    try:
        number = float(typed.replace(",", ".").removesuffix("%"))
    except ValueError:
        raise typer.BadParameter("the precision is a number, such as 0.95 or 95%") from None
    return number / 100 if number > 1 else number
