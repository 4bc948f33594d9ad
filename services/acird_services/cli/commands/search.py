"""search, similar and complete."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from rich.padding import Padding
from rich.tree import Tree

from acird import limits
from acird.errors import InputError
from acird.method.search.results import ClassBranch, Hit, Mode, SearchResult, Sort
from acird.runtime.index_sync import ensure_index
from acird.runtime.system import System
from acird.runtime.upkeep import save_search_counts
from acird.stages.curate.pages import page_id_of
from acird.stages.parse.search_upkeep import prepare_search
from acird.stages.retrieve import completion, similarity
from acird.stages.retrieve.lattice import resolve_class
from acird.stages.retrieve.search import counting, search_pages
from acird_services.cli.console import (
    counted,
    plain,
    remark,
    show,
)
from acird_services.cli.context import directory, input_file
from acird_services.cli.output import show_json, show_result, show_table
from acird_services.cli.parameters import AsJson, PageName

Limit = Annotated[int, typer.Option(min=0, max=limits.SEARCH_RESULTS)]
# Less likely classes only clutter the tree. The likeliest of each level is always drawn.
_SHOWN_PROBABILITY = 0.03
_NAMED_CLASSES = 30
_OPTION = re.compile(r"--[A-Za-z]\S*")


def search(
    query: Annotated[
        list[str] | None,
        typer.Argument(help='Words, "phrases", AND, OR, -word, start*, tag:, site: …'),
    ] = None,
    limit: Limit = 10,
    offset: Limit = 0,
    mode: Annotated[Mode, typer.Option(case_sensitive=False)] = Mode.BLENDED,
    sort: Annotated[
        Sort | None, typer.Option(case_sensitive=False, help="`saved` lists the newest first.")
    ] = None,
    within: Annotated[str | None, typer.Option(metavar="CLASS", help="Narrow to a class.")] = None,
    queries: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Run a batch: id, tab, query.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the parts of each score.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    if (query and queries) or not (query or queries or sort or within):
        raise typer.BadParameter("give a query, or --queries FILE")
    # Typer takes the `--` away before it hands over the words.
    if "--" not in sys.argv and (unknown := list(filter(_OPTION.fullmatch, query or []))):
        raise typer.BadParameter(f"no such option: {unknown[0]}. To search for it, put -- first.")
    with directory() as system:
        _bring_index_up_to_date(system)
        find = partial(
            search_pages,
            system,
            limit=limit,
            mode=mode,
            sort=sort or Sort.RELEVANCE,
            within=resolve_class(system.catalog, within) if within else None,
            # A command has no link to the rest.
            siblings=sys.maxsize,
        )
        if queries:
            raise typer.Exit(_run_batch(find, queries, as_json=as_json))
        text = " ".join(query or [])
        with counting(system.search_counts, text, offset):
            result = find(text, offset=offset)
        if as_json:
            show_json(result)
        else:
            show_search(result, offset, explain=explain)
        # One search in a fresh process says nothing about the gateways' latency.
        system.search_counts.latencies.clear()
        save_search_counts(system.catalog, system.search_counts)


def _bring_index_up_to_date(system: System) -> None:
    if ensure_index(system.catalog, system.index):
        remark("Building the search index.")
    if prepare_search(system):
        remark(
            "Some pages still wait to be analysed; `acird learn` or `acird serve` finishes them."
        )


def _run_batch(find: Callable[[str], SearchResult], path: Path, *, as_json: bool) -> int:
    """Search for each line of a file, and return the exit code."""
    failures = 0
    for place, name, text in _batch_lines(path):
        try:
            if text is None:
                raise InputError("a line is an id, a tab, and the query")
            result = find(text)
        except InputError as error:
            remark(f"{place}: {error}")
            failures += 1
            continue
        if as_json:
            show_json({"id": name, **dict(result)})
        else:
            show(plain(f"{name}: {text}", "bold"))
            show_search(result, 0, explain=False)
    return 1 if failures else 0


def _batch_lines(path: Path) -> Iterator[tuple[str, str, str | None]]:
    """Yield each query's place, id and text. A line without a tab has no text."""
    with input_file(path) as source, source.open_text() as lines:
        for number, line in enumerate(lines, 1):
            name, tab, text = line.lstrip("\ufeff").strip("\r\n").partition("\t")
            name, text = name.strip(), text.strip()
            is_header = name.lower() in ("id", "qid") and text.lower() in ("query", "text")
            is_comment = line.startswith("#") and not tab
            if line.strip() and not is_header and not is_comment:
                yield f"{source.name}:{number}", name, text if tab else None


def show_search(result: SearchResult, offset: int, *, explain: bool) -> None:
    if result.rebuilding:
        remark("The search index is being built again, so some pages may be missing.")
    for each in result.respelled:
        show(plain(f"No page has “{each.typed}”. {each.how.title()} to “{each.word}”.", "italic"))
    if result.did_you_mean and not result.respelled:
        show(plain(f"Did you mean: {result.did_you_mean}", "italic"))
    heading = counted(result.by_words, "page")
    others = {"more by meaning": result.by_meaning, "more by class": result.by_class}
    for name, count in {**others, "unfiled": result.unfiled}.items():
        heading += f", {count:,} {name}" if count else ""
    tree = Tree(plain(heading, "bold"))
    _grow(tree, result.classes, names_rest=True)
    show(tree)
    for number, hit in enumerate(result.pages, offset + 1):
        _show_hit(number, hit, explain=explain)
    sys.stdout.flush()


def _grow(tree: Tree, branches: Sequence[ClassBranch], *, names_rest: bool = False) -> None:
    drawn = [*branches[:1], *(b for b in branches[1:] if b.probability >= _SHOWN_PROBABILITY)]
    for branch in drawn:
        figures = plain(f"  {branch.probability:.0%} · {counted(branch.count, 'page')}", "dim")
        _grow(tree.add(plain(branch.name, "cyan") + figures), branch.children)
    if names_rest and (rest := branches[len(drawn) :]):
        named = ", ".join(f"{each.name} {each.count:,}" for each in rest[:_NAMED_CLASSES])
        more = len(rest) - _NAMED_CLASSES
        tree.add(
            plain(named + (f" and {more:,} more (--json lists them)" if more > 0 else ""), "dim")
        )


def _show_hit(number: int, hit: Hit, *, explain: bool) -> None:
    lines = [plain(hit.url, "green")]
    if hit.duplicates:
        more = len(hit.duplicates) - 1
        others = f" and {more} more" if more else ""
        lines.append(plain(f"also at {hit.duplicates[0].url}{others}", "dim"))
    if hit.suspect:
        lines.append(plain("suspect: the address may no longer show this page", "yellow"))
    if hit.dead:
        lines.append(plain("dead: the address no longer leads to a page", "yellow"))
    if hit.snippet:
        lines.append(plain(hit.snippet, marked=hit.highlights))
    if hit.classes:
        lines.append(plain(", ".join(hit.classes), "cyan"))
    if hit.tags:
        lines.append(plain(" ".join(f"#{tag}" for tag in hit.tags), "dim"))
    if hit.saved and not hit.score:
        lines.append(plain(f"saved {hit.saved.date()}", "dim"))
    if hit.found_by_class or hit.found_by_meaning:
        way = "class" if hit.found_by_class else "meaning"
        lines.append(plain(f"lacks your words; found by its {way}", "yellow"))
    if explain:
        parts = " + ".join(f"{value:.3f} {name}" for name, value in hit.why)
        lines.append(plain(f"{hit.score:.3f} = {parts}", "dim"))
    show("", plain(f"{number:>2}. ") + plain(hit.title or hit.url, "bold", hit.title_highlights))
    show(*(Padding(line, (0, 0, 0, 4), expand=False) for line in lines))


def similar(page: PageName, limit: Limit = 10, as_json: AsJson = False) -> None:
    with directory() as system:
        _bring_index_up_to_date(system)
        found = similarity.similar_pages(
            system.catalog, system.index, page_id_of(system.catalog, page), limit
        )
    show_table(
        found,
        ["Title", "Address"],
        [(each.title, each.url) for each in found],
        "None.",
        as_json=as_json,
    )


def complete(start: str, limit: Limit = 8, as_json: AsJson = False) -> None:
    with directory() as system:
        found = completion.complete(system.catalog, start, limit)
    show_result(found, ", ".join(found) or "None.", as_json=as_json)
