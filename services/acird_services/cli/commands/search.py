"""search, similar and complete."""

import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from acird import limits
from acird.errors import InputError
from acird.method.search.results import Mode, SearchResult, Sort
from acird.runtime.index_sync import ensure_index
from acird.runtime.system import System
from acird.runtime.upkeep import save_search_counts
from acird.stages.curate.pages import page_id_of
from acird.stages.operate.job_control import is_paused
from acird.stages.parse.search_upkeep import is_search_behind, prepare_search
from acird.stages.retrieve import completion, similarity
from acird.stages.retrieve.lattice import resolve_class
from acird.stages.retrieve.search import counting, search_pages
from acird.storage.catalog.job_kinds import QueueName
from acird_services.cli.console import plain, remark, show
from acird_services.cli.context import directory, input_file
from acird_services.cli.output import show_json, show_result, show_table
from acird_services.cli.parameters import AsJson, PageName
from acird_services.cli.search_summaries import show_search

Limit = Annotated[int, typer.Option(min=0, max=limits.SEARCH_RESULTS)]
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
    if is_paused(system.catalog, QueueName.PARSE):
        if is_search_behind(system):
            remark("Search lacks some changes, since parse is paused: `acird queue resume parse`.")
    elif prepare_search(system):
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
