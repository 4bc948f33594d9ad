"""learn, and model versions."""

from typing import Annotated

import typer

from acird.stages.learn import versions
from acird.stages.learn.versions import Comparison, ModelVersion
from acird.storage.catalog.job_kinds import QueueName
from acird_services.cli.console import percent, show, table
from acird_services.cli.context import directory
from acird_services.cli.output import show_result, show_table, show_with
from acird_services.cli.parameters import AsJson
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


def learn(as_json: AsJson = False) -> None:
    with directory() as system, working(system) as wait:
        learned = wait.learn()
    show_with(show_learned, learned, as_json=as_json)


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
