"""learn, classify, and model versions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from acird.errors import InputError
from acird.formats.items import Skip
from acird.formats.readers import read_pages
from acird.formats.records import Page
from acird.method.knowledge.keywords import Method
from acird.stages.learn import versions
from acird.stages.learn.versions import Learned, ModelVersion
from acird.stages.retrieve import classification
from acird.stages.retrieve.classification import Classification
from acird.storage.catalog.job_kinds import QueueName
from acird_services.cli.console import (
    AsJson,
    counted,
    percent,
    plain,
    remark,
    show,
    show_json,
    show_result,
    show_table,
    table,
)
from acird_services.cli.context import directory, input_file
from acird_services.cli.waiter import working

commands = typer.Typer()
models = typer.Typer(help="List, compare and roll back model versions.", no_args_is_help=True)
commands.add_typer(models, name="models", rich_help_panel="Knowledge")
MethodOption = Annotated[
    Method, typer.Option(case_sensitive=False, help="`paper` is the method as printed.")
]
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
                        remark(
                            f"{source.name}{f':{page.line}' if page.line else ''}: {page.reason}"
                        )
                        self.errors += page.is_error
                    else:
                        yield page
            except InputError as error:
                remark(f"{source.name}: {error}")
                self.errors += 1


@commands.command()
def learn(as_json: AsJson = False) -> None:
    """Learn from people's filings, and file the other pages. Does nothing if nothing changed."""
    with directory() as system, working(system) as wait:
        learned = wait.learn()
    (show_json if as_json else show_learned)(learned)


def show_learned(learned: Learned) -> None:
    if not (model := learned.model):
        return show("There are no classes yet, so there is nothing to learn.")
    if not learned.changed:
        return show(f"Nothing new to learn; model {model.version} still serves.")
    show(
        f"Learned model {model.version} from {counted(model.pages, 'filed page')} in {counted(model.classes, 'class')}."
    )
    if model.automatic and model.automatic.precision is not None:
        show(
            f"On held-out pages its first choice is right {model.top1:.0%} of the time; it files "
            f"{model.automatic.share_filed:.0%} without asking, {model.automatic.precision:.0%} of those rightly."
        )
    return show(*model.notes)


@commands.command()
def classify(
    file: Annotated[
        Path, typer.Argument(help="Records in any import format, or one document; - for stdin.")
    ],
    method: MethodOption = Method.DEFAULT,
    as_json: AsJson = False,
) -> None:
    """Suggest classes for each record. Stores and fetches nothing."""
    pages = FileOfPages(file)
    with directory() as system:
        for found in classification.classify(system, pages, method):
            (show_json if as_json else show_classification)(found)
    raise typer.Exit(min(pages.errors, 1))


def show_classification(found: Classification) -> None:
    rows = [
        (f"{each.confidence:.0%}", each.path, ", ".join(each.terms)) for each in found.suggestions
    ]
    show(plain(found.url, "bold"), table([">Sure", "Class", "Because of"], rows))
    if found.similar:
        show("Like: " + "; ".join(each.title or each.url for each in found.similar))
    show(
        f"Would be filed in {', '.join(found.filed)}."
        if found.filed
        else "Not sure enough to file.",
        "",
    )


@models.command("list")
def list_models(as_json: AsJson = False) -> None:
    """The kept versions, with their held-out figures."""
    with directory() as system:
        found = versions.list_models(system)
    show_table(
        found, _MODEL_HEADINGS, list(map(_model_row, found)), "No model yet.", as_json=as_json
    )


@models.command()
def compare(before: int, after: int, as_json: AsJson = False) -> None:
    """Two versions' figures, and the keywords gained and lost."""
    with directory() as system:
        found = versions.compare_models(system, before, after)
    if as_json:
        return show_json(found)
    rows = [(each.path, ", ".join(each.gained), ", ".join(each.lost)) for each in found.keywords]
    show(table(_MODEL_HEADINGS, map(_model_row, (found.before, found.after))), "")
    return show(
        table(["Class", "Gained", "Lost"], rows) if rows else "Their keywords are the same."
    )


@models.command()
def rollback(
    version: Annotated[int | None, typer.Argument()] = None, as_json: AsJson = False
) -> None:
    """Serve an earlier version, by default the one before, until filings next change."""
    with directory() as system, working(system, QueueName.PARSE) as wait:
        model = versions.roll_back(system, version)
        wait.for_stored_pages("Refiling")
    show_result(model, f"Model {model.version} now serves.", as_json=as_json)


def _model_row(model: ModelVersion) -> tuple[object, ...]:
    filed = model.automatic
    figures = (model.top1, *((filed.share_filed, filed.precision) if filed else (None, None)))
    when = f"{model.published_at:%Y-%m-%d %H:%M}"
    return (
        model.version,
        when,
        model.pages,
        model.classes,
        *map(percent, figures),
        "serving" * model.active,
    )
