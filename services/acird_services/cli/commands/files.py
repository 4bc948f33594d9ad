"""import and export."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import Progress

from acird.formats.input_file import InputFile
from acird.formats.items import Item
from acird.formats.readers import is_scheme, read_items, start_reading
from acird.runtime.system import System
from acird.stages.ingest.imports import Importer, ImportOptions, ImportReport
from acird.stages.ingest.scheme_changes import ChangeKind
from acird.stages.ingest.submissions import Submission
from acird.stages.learn.versions import Learned
from acird.stages.operate.exports import ExportFormat, export
from acird.storage.catalog.job_kinds import Kind, QueueName
from acird_services.cli.console import counted, progress_bars, remark, show, table
from acird_services.cli.context import directory, input_file, require_files, who
from acird_services.cli.output import show_json
from acird_services.cli.parameters import AsJson
from acird_services.cli.summaries import show_learned, show_submission
from acird_services.cli.waiter import working


def import_files(
    files: Annotated[
        list[Path], typer.Argument(help="Files or folders in any known format; - for stdin.")
    ],
    fetch: Annotated[
        bool, typer.Option("--fetch", help="Also crawl the links that came without content.")
    ] = False,
    learn: Annotated[bool, typer.Option(help="Learn afterwards.")] = True,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be imported; change nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    require_files(files)
    start_reading()
    options = ImportOptions(who(), fetch, learn, dry_run)
    with directory() as system:
        report, pages, learned = _import(system, files, options)
    if as_json:
        show_json({**dict(report), "pages": pages, "learned": learned})
    else:
        _show_report(report, dry_run=dry_run)
        if pages and (fetch or pages.failures):
            show_submission(pages)
        if learned:
            show_learned(learned)
    # Dead links are to be expected among bookmarks, and the links themselves are imported.
    if report.errors or (pages and pages.failed and not fetch):
        raise typer.Exit(1)


def _import(
    system: System, files: list[Path], options: ImportOptions
) -> tuple[ImportReport, Submission | None, Learned | None]:
    importer = Importer(system, options, on_skip=lambda skip: remark(str(skip)))
    if options.dry_run:
        with progress_bars() as bars:
            _read_files(importer, files, bars)
        return importer.report, None, None
    kinds = [Kind.PARSE, Kind.EMBED, Kind.INDEX]
    if options.fetch:
        kinds.append(Kind.FETCH)
    with working(system, *(kind.queue for kind in kinds)) as wait:
        wait.expect(QueueName.PARSE)
        _read_files(importer, files, wait.bars)
        report = importer.report
        pages, learned = None, None
        if report.submission:
            pages = wait.for_submission(report.submission, "Indexing", kinds)
        else:
            wait.for_stored_pages("Indexing")
        if options.learn and report.rows > report.skipped:
            learned = wait.learn()
        else:
            wait.for_refiling()
        return report, pages, learned


def _read_files(importer: Importer, files: list[Path], bars: Progress) -> None:
    for path in _schemes_first(files):
        with input_file(path) as source:
            importer.read(source.name, _with_progress(source, bars))
    for note in importer.report.notes:
        remark(note)


def _schemes_first(files: list[Path]) -> list[Path]:
    """A shell lists corpus.tsv before vocabulary.tsv. An order that begins with a scheme is kept."""
    if len(files) == 1 or is_scheme(InputFile(files[0])):
        return files
    return sorted(files, key=lambda path: not is_scheme(InputFile(path)))


def _with_progress(source: InputFile, bars: Progress) -> Iterator[Item]:
    size = source.path.stat().st_size // 1000 + 1 if source.path.is_file() else None
    task = bars.add_task(f"Reading {Path(source.name).name!a:.40} (kB)", total=size)
    for number, item in enumerate(read_items(source)):
        if number % 100 == 0:
            bars.update(task, completed=source.progress // 1000)
        yield item
    bars.update(task, completed=size or 1, total=size or 1)


def _show_report(report: ImportReport, *, dry_run: bool) -> None:
    if report.preview:
        rows = [(page.url, page.title, ", ".join(page.classes)) for page in report.preview]
        show(table(["Address", "Title", "Classes"], rows))
    if dry_run:
        show(*map(str, report.changes))
    kinds = Counter(each.kind for each in report.changes if each.kind is not ChangeKind.ADDED)
    if kinds:
        show(f"Classes: {', '.join(f'{count:,} {kind}' for kind, count in kinds.items())}.")
    if kinds[ChangeKind.REMOVED]:
        show("Removed classes stay, with their pages, until you merge or delete them.")
    if kinds[ChangeKind.SPLIT]:
        show("The pages of split classes wait in `acird review --reason split`.")
    if report.unread_fields:
        show(f"Fields not read: {', '.join(report.unread_fields)}.")
    outcome = (
        f"{report.imported:,} imported + {report.merged:,} merged + {report.skipped:,} skipped"
    )
    note = " This was a dry run; nothing changed." if dry_run else ""
    show(f"{counted(report.rows, 'row')} in = {outcome}.{note}")


def export_directory(
    form: Annotated[
        ExportFormat, typer.Option("--format", case_sensitive=False)
    ] = ExportFormat.JSONL,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format jsonl.")] = False,
) -> None:
    if as_json and form is not ExportFormat.JSONL:
        raise typer.BadParameter("--json means --format jsonl")
    with directory() as system:
        for piece in export(system.catalog, form):
            shown = _printable(piece) if sys.stdout.isatty() else piece
            sys.stdout.buffer.write(shown.encode())


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)
