"""Print results to stdout, and progress and remarks to stderr. Users' text is never markup."""

import re
import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
)
from rich.table import Table
from rich.text import Text

# Control and bidirectional characters, with which a page's text could rewrite the terminal.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# A pipe has no width, and Rich's 80 columns would fold addresses across lines.
_PIPE_WIDTH = 200


def console(*, stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else _PIPE_WIDTH
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


def without_controls(value: object) -> str:
    return _CONTROLS.sub(" ", str(value))


def plain(value: object, style: str = "", marked: Iterable[tuple[int, int]] = ()) -> Text:
    """Make any value safe to print, with the `marked` ranges highlighted."""
    text = Text(without_controls(value), style)
    for start, end in marked:
        text.stylize("bold yellow", start, end)
    return text


def show(*parts: RenderableType) -> None:
    for part in parts:
        if isinstance(part, str):
            console().print(plain(part), soft_wrap=True)
        else:
            console().print(part)


def remark(message: str) -> None:
    console(stderr=True).print(plain(message), soft_wrap=True)


def complain(message: str) -> None:
    console(stderr=True).print(plain("acird: ", "red") + plain(message), soft_wrap=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """Build a table. A heading that starts with `>` aligns its column to the right."""
    made = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in headings:
        made.add_column(
            heading.lstrip(">"),
            justify="right" if heading.startswith(">") else "left",
            overflow="fold",
        )
    for row in rows:
        made.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return made


def progress_bars() -> Progress:
    return Progress(
        SpinnerColumn(finished_text="✓"),
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    )


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def counted(number: int, noun: str) -> str:
    """Write a number with its noun: `1 page`, `2 classes`."""
    if number == 1:
        return f"1 {noun}"
    ending = "es" if noun.endswith(("s", "ch")) else "s"
    return f"{number:,} {noun}{ending}"
