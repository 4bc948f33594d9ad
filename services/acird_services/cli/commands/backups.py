"""backup, restore and reindex."""

from pathlib import Path
from typing import Annotated

import typer

from acird.runtime.index_sync import rebuild_index
from acird.stages.operate import monitor
from acird.stages.operate.backup import back_up, restore
from acird.stages.operate.job_control import is_paused
from acird.storage.catalog.job_kinds import QueueName
from acird.storage.queues.port import announce
from acird_services.cli.console import counted, progress_bars, remark
from acird_services.cli.context import directory
from acird_services.cli.output import show_result
from acird_services.cli.parameters import AsJson


def reindex(as_json: AsJson = False) -> None:
    with directory() as system, progress_bars() as bars:
        task = bars.add_task("Indexing", total=monitor.status(system.catalog).pages or None)
        count = rebuild_index(
            system.catalog, system.index, lambda done: bars.update(task, completed=done)
        )
    show_result({"pages": count}, f"Indexed {counted(count, 'page')}.", as_json=as_json)


def back_up_directory(file: Path, as_json: AsJson = False) -> None:
    with directory() as system, progress_bars() as bars:
        task = bars.add_task("Saving rows", total=None)
        rows = back_up(system.catalog, file, lambda: bars.advance(task))
    show_result(
        {"file": file, "rows": rows}, f"Saved {counted(rows, 'row')} to {file}.", as_json=as_json
    )


def restore_directory(
    file: Path,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite a directory that is not empty.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    with directory() as system, progress_bars() as bars:
        task = bars.add_task("Restoring rows", total=None)
        pages = restore(system, file, replace=replace, on_row=lambda: bars.advance(task))
        announce(system.broker, *QueueName)
        for queue in QueueName:
            if is_paused(system.catalog, queue):
                remark(_still_paused(queue))
    show_result({"pages": pages}, f"Restored {counted(pages, 'page')}.", as_json=as_json)


def _still_paused(queue: QueueName) -> str:
    effect = ", so searches find nothing yet" if queue is QueueName.PARSE else ""
    return f"{queue} is paused, as it was in the backup{effect}; run `acird queue resume {queue}`"
