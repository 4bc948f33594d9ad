"""learn, classify, and model versions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from acird.errors import InputError
from acird.formats.items import Skip
from acird.formats.readers import read_pages
from acird.formats.records import Page
from acird.method.filing.suggestions import MOST_SUGGESTIONS, SUGGESTIONS
from acird.method.knowledge.keywords import Method
from acird.stages.learn import versions
from acird.stages.learn.versions import Comparison, ModelVersion
from acird.stages.retrieve import classification
from acird.stages.retrieve.classification import Classification
from acird.storage.catalog.job_kinds import QueueName
from acird_services.cli.console import (
    percent,
    plain,
    remark,
    show,
    table,
)
from acird_services.cli.context import directory, input_file
from acird_services.cli.output import show_result, show_table, show_with
from acird_services.cli.parameters import AsJson, MethodOption
from acird_services.cli.summaries import show_learned
from acird_services.cli.waiter import working

models = typer.Typer(no_args_is_help=True)
_MODEL_HEADINGS = [
    ">Version",
    "Published (UTC)",
    ">Pages",
    ">Classes",
    ">Top-1",
    ">Filed",
    ">Precision",
    "",
]


class FileOfPages:
    """The pages in a file. Bad rows are reported as they are met."""

    def __init__(self, path: Path) -> None:
        self._path, self.errors = path, 0

    def __iter__(self) -> Iterator[Page]:
        with input_file(self._path) as source:
            try:
                for page in read_pages(source):
                    if isinstance(page, Skip):
                        remark(page.at(source.name))
                        self.errors += page.is_error
                    else:
                        yield page
            except InputError as error:
                self.refuse(InputError(f"{source.name}: {error}"))

    def refuse(self, error: InputError) -> None:
        remark(str(error))
        self.errors += 1


def learn(as_json: AsJson = False) -> None:
    with directory() as system, working(system) as wait:
        learned = wait.learn()
    show_with(show_learned, learned, as_json=as_json)


def classify(
    file: Annotated[
        Path, typer.Argument(help="Records in any import format, or one document; - for stdin.")
    ],
    method: MethodOption = Method.DEFAULT,
    limit: Annotated[
        int, typer.Option(min=1, max=MOST_SUGGESTIONS, help="Suggestions for each page.")
    ] = SUGGESTIONS,
    as_json: AsJson = False,
) -> None:
    pages = FileOfPages(file)
    with directory() as system:
        for found in classification.classify(
            system.catalog, system.embedder, pages, method, limit, pages.refuse
        ):
            show_with(show_classification, found, as_json=as_json)
    if pages.errors:
        raise typer.Exit(1)


def show_classification(found: Classification) -> None:
    rows = [
        (f"{each.confidence:.0%}" if found.measured else rank, each.path, ", ".join(each.terms))
        for rank, each in enumerate(found.suggestions, 1)
    ]
    headings = [">Sure" if found.measured else ">Rank", "Class", "Because of"]
    show(plain(found.url, "bold"), table(headings, rows))
    if found.similar:
        show("Like: " + "; ".join(each.title or each.url for each in found.similar))
    if found.filed:
        show(f"Would be filed in {', '.join(found.filed)}.", "")
    elif found.fits_no_class:
        show("It seems to fit no class.", "")
    else:
        show("Not sure enough to file.", "")


@models.command("list")
def list_models(as_json: AsJson = False) -> None:
    """The kept versions, with their held-out figures."""
    with directory() as system:
        found = versions.list_models(system.catalog)
    show_table(
        found, _MODEL_HEADINGS, list(map(_model_row, found)), "No model yet.", as_json=as_json
    )


@models.command()
def compare(before: int, after: int, as_json: AsJson = False) -> None:
    """Two versions' figures, and the keywords gained and lost."""
    with directory() as system:
        found = versions.compare_models(system.catalog, before, after)
    show_with(_show_comparison, found, as_json=as_json)


def _show_comparison(found: Comparison) -> None:
    rows = [(each.path, ", ".join(each.gained), ", ".join(each.lost)) for each in found.keywords]
    show(table(_MODEL_HEADINGS, map(_model_row, (found.before, found.after))), "")
    show(table(["Class", "Gained", "Lost"], rows) if rows else "Their keywords are the same.")


@models.command()
def rollback(
    version: Annotated[int | None, typer.Argument()] = None, as_json: AsJson = False
) -> None:
    """Serve an earlier version, by default the one before, until filings next change."""
    with directory() as system, working(system, QueueName.PARSE) as wait:
        model = versions.roll_back(system.catalog, system.broker, version)
        wait.for_stored_pages("Refiling")
    show_result(model, f"Model {model.version} now serves.", as_json=as_json)


def _model_row(model: ModelVersion) -> tuple[object, ...]:
    filed = model.automatic
    return (
        model.version,
        f"{model.published_at:%Y-%m-%d %H:%M}",
        model.pages,
        model.classes,
        percent(model.top1),
        percent(filed.share_filed if filed else None),
        percent(filed.precision if filed else None),
        "serving" if model.active else "",
    )
