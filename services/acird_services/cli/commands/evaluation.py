"""evaluate."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from acird.errors import InputError
from acird.formats.capped_files import read_under_cap
from acird.formats.jsonl import json_lines
from acird.formats.records import Record
from acird.method.evaluation.html_report import html_report
from acird.method.evaluation.outlook import filing_sentences
from acird.method.evaluation.report import KeywordReport, Report
from acird.stages.learn import quality
from acird.storage.catalog.database import Catalog
from acird_services.cli.console import percent, plain, progress_bars, remark, show, table
from acird_services.cli.context import directory, input_file
from acird_services.cli.output import show_with
from acird_services.cli.parameters import AsJson

# The commonest mistakes are enough on a screen; --json has the rest.
_SHOWN_CONFUSIONS = 8


def evaluate(
    file: Annotated[
        Path | None, typer.Argument(help="Filed pages to test on; else cross-validate.")
    ] = None,
    folds: Annotated[int, typer.Option(min=2, max=20)] = 5,
    by_site: Annotated[
        bool, typer.Option("--by-site", help="Keep each site's pages on one side.")
    ] = False,
    unseen: Annotated[
        bool | None,
        typer.Option(
            help="Also try with a third of the subjects unseen. On, unless FILE is given."
        ),
    ] = None,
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
    if (by_site and file) or (html and (keywords or lists)):
        raise typer.BadParameter(
            "--by-site is for cross-validation, and --html is not for --keywords"
        )
    if keywords or lists:
        show_with(_show_keywords, _judge_keywords(file, lists), as_json=as_json)
        return
    tries_unseen = not file if unseen is None else unseen
    report = _judge_filing(file, folds, by_site=by_site, tries_unseen=tries_unseen)
    show_with(_show_report, report, as_json=as_json)
    if html:
        html.write_text(html_report(report), "utf-8")
        remark(f"Wrote {html}.")


def _judge_filing(file: Path | None, folds: int, *, by_site: bool, tries_unseen: bool) -> Report:
    with directory() as system, progress_bars() as bars:
        catalog, embedder = system.catalog, system.embedder
        task = bars.add_task("Evaluating", total=None if file else folds)
        if file:
            records = _records(catalog, file)
            report = quality.evaluate_on(catalog, embedder, records, file.name, _tell)
        else:
            report = quality.cross_validate(
                catalog, embedder, folds, by_site=by_site, on_fold=lambda: bars.advance(task)
            )
        if tries_unseen:
            report.unseen = quality.try_unseen_subjects(catalog, embedder)
    return report


def _judge_keywords(file: Path | None, lists: Path | None) -> KeywordReport:
    with directory() as system, progress_bars() as bars:
        bars.add_task("Evaluating", total=None)
        records = _records(system.catalog, file) if file else None
        reference = _keyword_lists(lists) if lists else None
        return quality.evaluate_keywords(system.catalog, system.embedder, records, reference, _tell)


def _tell(refusal: InputError) -> None:
    remark(str(refusal))


def _records(catalog: Catalog, path: Path) -> Iterator[Record]:
    with input_file(path) as source:
        yield from quality.records_in(catalog, source, _tell)


def _keyword_lists(path: Path) -> dict[str, list[str]]:
    lists: dict[str, list[str]] = defaultdict(list)
    with input_file(path) as source:
        for number, value in read_under_cap(json_lines, source):
            match value:
                case {"class": str(class_path), "keywords": list(terms)}:
                    lists[class_path] += map(str, terms)
                case _:
                    raise InputError(
                        f'{source.name}:{number}: a line is {{"class": "A/B", "keywords": ["…"]}}'
                    )
    return lists


def _show_report(report: Report) -> None:
    headline, *details = filing_sentences(report)
    show(
        plain(headline, "bold"),
        *details,
        f"Measured on {report.pages:,} pages ({report.source}). Calibration error {report.calibration_error:.3f}.",
        "",
    )
    if trial := report.unseen:
        show(
            f"With a third of the branches unseen, {trial.stranger_share:.0%} of {trial.pages:,} pages fit no class. "
            f"Precision is then {percent(trial.precision)}, and "
            f"{trial.known_exact:.0%} of the other pages go to exactly a true class.",
            "",
        )
    show(_methods_table(report), "")
    show(_rankings_table(report), "")
    show(_keyword_bands_table(report), "")
    confusions = [(each.path, each.taken_for, each.pages) for each in report.confusions]
    if confusions:
        show(table(["Class", "Taken for", ">Pages"], confusions[:_SHOWN_CONFUSIONS]))


def _methods_table(report: Report) -> Table:
    tops = [f">Top-{rank}" for rank in range(1, 6)]
    headings = ["Method", *tops, ">Level 1", ">Macro F1", ">Hier. F1", ">Multi F1"]
    rows = []
    for name, got in report.methods.items():
        figures = [*got.top, got.level1, got.macro_f1, got.hierarchical_f1, got.multilabel_f1]
        rows.append([name, *(f"{figure:.3f}" for figure in figures)])
    return table(headings, rows)


def _rankings_table(report: Report) -> Table:
    rows = [(name, f"{got.ndcg5:.3f}", f"{got.f1_5:.3f}") for name, got in report.methods.items()]
    return table(["Method", ">nDCG@5", ">F1@5"], rows)


def _keyword_bands_table(report: Report) -> Table:
    """Tabulate top-1 accuracy, with a row for each band of keyword counts and a column a method."""
    headings = ["Keywords of the class", ">Pages", *(f">{name}" for name in report.by_keywords)]
    rows = []
    for by_method in zip(*report.by_keywords.values(), strict=True):
        band = by_method[0]
        accuracies = [f"{each.top1:.3f}" for each in by_method]
        rows.append([f"{band.least_keywords}+", band.pages, *accuracies])
    return table(headings, rows)


def _show_keywords(report: KeywordReport) -> None:
    headings = ["Method", "Keywords", ">Precision", ">Recall", ">Precision, PTS", ">Recall, PTS"]
    rows = []
    # The scores come in pairs: before promotion by PTS, and after it.
    for before, after in zip(report.scores[::2], report.scores[1::2], strict=True):
        figures = [before.precision, before.recall, after.precision, after.recall]
        rows.append([before.method, before.selection, *(f"{figure:.2f}" for figure in figures)])
    show(table(headings, rows), "")
    show(f"Means over {report.classes:,} classes, against {report.reference}.")
