"""evaluate."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from acird.errors import InputError
from acird.formats.items import PageItem, Skip
from acird.formats.jsonl import json_lines
from acird.formats.readers import read_items
from acird.formats.records import Record
from acird.method.evaluation.report import KeywordReport, Report
from acird.method.knowledge.references import ClassFinder
from acird.runtime.system import System
from acird_services.cli.console import (
    AsJson,
    percent,
    plain,
    progress_bars,
    remark,
    show,
    show_json,
    table,
)
from acird_services.cli.context import directory, input_file

commands = typer.Typer()


@commands.command()
def evaluate(
    file: Annotated[
        Path | None, typer.Argument(help="Filed pages to test on; else cross-validate.")
    ] = None,
    folds: Annotated[int, typer.Option(min=2, max=20)] = 5,
    by_site: Annotated[
        bool, typer.Option("--by-site", help="Keep each site's pages on one side.")
    ] = False,
    html: Annotated[
        Path | None,
        typer.Option("--html", "--report", metavar="FILE", help="Also write a report with plots."),
    ] = None,
    keywords: Annotated[
        bool, typer.Option("--keywords", help="Judge the keywords instead.")
    ] = False,
    lists: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help='Lines of {"class", "keywords"} to judge by.'),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Report quality, on a file or by cross-validation."""
    from acird.method.evaluation.html_report import html_report
    from acird.stages.learn import quality

    if (by_site and file) or (html and (keywords or lists)):
        raise typer.BadParameter(
            "--by-site is for cross-validation, and --html is not for --keywords"
        )
    with directory() as system, progress_bars() as bars:
        task = bars.add_task("Evaluating", total=None if file or keywords else folds)
        records = _records(system, file) if file else None
        if keywords or lists:
            judged = quality.evaluate_keywords(
                system, records, _keyword_lists(lists) if lists else None
            )
            bars.stop()
            return (show_json if as_json else _show_keywords)(judged)
        if records is not None:
            report = quality.evaluate_on(system, records, file.name if file else "")
        else:
            report = quality.cross_validate(
                system, folds, by_site=by_site, on_fold=lambda: bars.advance(task)
            )
    (show_json if as_json else _show_report)(report)
    if html:
        html.write_text(html_report(report), "utf-8")
        remark(f"Wrote {html}.")
    return None


def _records(system: System, path: Path) -> Iterator[Record]:
    with system.catalog.read() as db:
        finder = ClassFinder(system.current(db).taxonomy)
    with input_file(path) as source:
        for entry in read_items(source):
            if isinstance(entry, Skip):
                remark(f"{source.name}:{entry.line or ''}: {entry.reason}")
            elif isinstance(entry, PageItem):
                entry.record.classes += map(finder.path_of, entry.references)
                yield entry.record


def _keyword_lists(path: Path) -> dict[str, list[str]]:
    lists: dict[str, list[str]] = defaultdict(list)
    with input_file(path) as source:
        for number, value in json_lines(source):
            match value:
                case {"class": str(class_path), "keywords": list(terms)}:
                    lists[class_path] += map(str, terms)
                case _:
                    raise InputError(
                        f'{source.name}:{number}: a line is {{"class": "A/B", "keywords": ["…"]}}'
                    )
    return lists


def _show_report(report: Report) -> None:
    filed = report.automatic
    show(
        plain(
            f"With a target of {report.target_precision:.0%} precision, "
            f"{filed.share_filed:.0%} of pages are filed without you.",
            "bold",
        ),
        f"{percent(filed.precision)} of those filings are right; "
        f"{filed.share_exact:.0%} of pages go to exactly a true class.",
        f"Measured on {report.pages:,} pages ({report.source}). Calibration error {report.calibration_error:.3f}.",
        "",
    )
    headings = [
        "Method",
        ">Top-1",
        ">Top-2",
        ">Top-3",
        ">Top-4",
        ">Top-5",
        ">Level 1",
        ">Macro F1",
        ">Hier. F1",
        ">Multi F1",
    ]
    rows = [
        (
            name,
            *(
                f"{each:.3f}"
                for each in (*m.top, m.level1, m.macro_f1, m.hierarchical_f1, m.multilabel_f1)
            ),
        )
        for name, m in report.methods.items()
    ]
    show(table(headings, rows), "")
    bands = zip(*report.by_keywords.values(), strict=True)
    by_keywords = [
        (f"{row[0].least_keywords}+", row[0].pages, *(f"{band.top1:.3f}" for band in row))
        for row in bands
    ]
    show(
        table(
            ["Keywords of the class", ">Pages", *(f">{name}" for name in report.by_keywords)],
            by_keywords,
        ),
        "",
    )
    if report.confusions:
        show(
            table(
                ["Class", "Taken for", ">Pages"],
                ((c.path, c.taken_for, c.pages) for c in report.confusions[:8]),
            )
        )


def _show_keywords(report: KeywordReport) -> None:
    pairs = zip(report.scores[::2], report.scores[1::2], strict=True)
    rows = [
        (
            a.method,
            a.selection,
            *(f"{v:.2f}" for v in (a.precision, a.recall, b.precision, b.recall)),
        )
        for a, b in pairs
    ]
    show(
        table(
            ["Method", "Keywords", ">Precision", ">Recall", ">Precision, PTS", ">Recall, PTS"], rows
        ),
        "",
    )
    show(f"Means over {report.classes:,} classes, against {report.reference}.")
