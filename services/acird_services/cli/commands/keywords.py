"""keywords, and the thesaurus."""

from typing import Annotated

import typer

from acird.method.knowledge.keywords import Method
from acird.stages.curate import keywords
from acird.stages.curate.keywords import ClassKeyword, KeywordAction
from acird.stages.retrieve.lattice import resolve_class
from acird_services.cli.context import directory, who
from acird_services.cli.output import show_table
from acird_services.cli.parameters import AsJson, ClassName, MethodOption, Terms

# What fits a screen, and a table's line. --json has everything.
_SHOWN_KEYWORDS = 30
_SHOWN_RELATED = 10


def show_keywords(
    path: ClassName,
    method: MethodOption = Method.DEFAULT,
    limit: Annotated[
        int | None, typer.Option(min=0, help=f"By default {_SHOWN_KEYWORDS}, or all with --json.")
    ] = None,
    pin: Annotated[Terms, typer.Option(metavar="TERM", help="Make this a keyword.")] = None,
    ban: Annotated[Terms, typer.Option(metavar="TERM", help="Never let this be one.")] = None,
    reset: Annotated[Terms, typer.Option(metavar="TERM", help="Lift a pin or a ban.")] = None,
    as_json: AsJson = False,
) -> None:
    if limit is None and not as_json:
        limit = _SHOWN_KEYWORDS
    with directory() as system:
        class_id = resolve_class(system.catalog, path)
        asked = {KeywordAction.PIN: pin, KeywordAction.BAN: ban, KeywordAction.RESET: reset}
        for action, terms in asked.items():
            for term in terms or []:
                keywords.advise_keyword(
                    system.catalog, system.settings, class_id, term, action, who()
                )
        found = keywords.class_keywords(system.catalog, class_id, method)[:limit]
    rows = [
        (each.term, f"{each.support:.2f}", f"{each.grade:.2f}", _promotion(each)) for each in found
    ]
    none = "No keywords yet: the class needs filed pages, and `acird learn`."
    show_table(
        found, ["Term", ">Support", ">Grade", "Promoted through"], rows, none, as_json=as_json
    )


def _promotion(keyword: ClassKeyword) -> str:
    chain = " ".join(f"→ {step.term} ({step.confidence:.2f})" for step in keyword.chain)
    return f"pinned{chain}" if keyword.pinned else chain


def related(word: str, as_json: AsJson = False) -> None:
    with directory() as system:
        senses = keywords.related_terms(system.catalog, system.index, word)
    rows = []
    for sense in senses:
        terms = ", ".join(each.term for each in sense.related[:_SHOWN_RELATED])
        rows.append((sense.path, f"{sense.grade:.2f}", terms))
    show_table(
        senses,
        ["Class", ">Grade", "Related terms"],
        rows,
        "It is in no class's network.",
        as_json=as_json,
    )


def network(
    path: ClassName,
    form: Annotated[
        keywords.GraphFormat | None, typer.Option("--format", case_sensitive=False)
    ] = None,
    as_json: AsJson = False,
) -> None:
    with directory() as system:
        found = keywords.term_network(system.catalog, resolve_class(system.catalog, path))
    if form:
        print(found.written_as(form), end="")
        return
    rows = [(rule.source, rule.target, f"{rule.confidence:.2f}") for rule in found.rules]
    show_table(
        found, ["Pages with", "Also have", ">Confidence"], rows, "No rules.", as_json=as_json
    )
