"""keywords, and the thesaurus."""

from typing import Annotated

import typer

from acird.method.knowledge.keywords import Method
from acird.stages.curate import keywords
from acird.stages.curate.keywords import KeywordAction
from acird.stages.retrieve.lattice import resolve_class
from acird_services.cli.commands.classes import ClassName
from acird_services.cli.commands.models import MethodOption
from acird_services.cli.console import AsJson, show_table
from acird_services.cli.context import directory, who

Terms = list[str] | None

commands = typer.Typer()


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
