"""Results go to stdout; progress and remarks to stderr. Users' text is never markup."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated

import typer
from pydantic_core import to_json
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

from acird.formats.jsonl import one_line

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_PIPE_WIDTH = 200


def console(*, stderr: bool = False) -> Console:
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    width = None if is_terminal else _PIPE_WIDTH
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


def plain(value: object, style: str = "", marked: Iterable[tuple[int, int]] = ()) -> Text:
    text = Text(_CONTROLS.sub(" ", str(value)), style)
    for start, end in marked:
        text.stylize("bold yellow", start, end)
    return text


def show(*parts: RenderableType) -> None:
    for part in parts:
        console().print(
            plain(part) if isinstance(part, str) else part, soft_wrap=isinstance(part, str)
        )


def show_json(value: object) -> None:
    print(one_line(to_json(value, by_alias=True).decode()))


def show_result(value: object, sentence: str, *, as_json: bool) -> None:
    if as_json:
        show_json(value)
    else:
        show(sentence)


def remark(message: str) -> None:
    console(stderr=True).print(plain(message), soft_wrap=True)


def complain(message: str) -> None:
    console(stderr=True).print(plain("acird: ", "red") + plain(message), soft_wrap=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """A heading that starts with `>` aligns its column to the right."""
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


def show_table(
    value: object,
    headings: Sequence[str],
    rows: Sequence[Sequence[object]],
    if_empty: str,
    *,
    as_json: bool,
) -> None:
    if as_json:
        show_json(value)
    else:
        show(table(headings, rows) if rows else if_empty)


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
    return f"{number:,} {noun}" + (
        "" if number == 1 else "es" if noun.endswith(("s", "ch")) else "s"
    )
