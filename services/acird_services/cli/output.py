"""Print a result: as JSON with `--json`, and otherwise for a person."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from pydantic_core import to_json

from acird.formats.jsonl import one_line
from acird_services.cli.console import show, table

Value = TypeVar("Value")


def show_json(value: object) -> None:
    print(one_line(to_json(value, by_alias=True).decode()))


def show_with(printer: Callable[[Value], None], value: Value, *, as_json: bool) -> None:
    """Print the value with `printer`, or as JSON."""
    if as_json:
        show_json(value)
    else:
        printer(value)


def show_result(value: object, sentence: str, *, as_json: bool) -> None:
    """Print the sentence, or the value as JSON."""
    if as_json:
        show_json(value)
    else:
        show(sentence)


def show_table(
    value: object,
    headings: Sequence[str],
    rows: Sequence[Sequence[object]],
    if_empty: str,
    *,
    as_json: bool,
) -> None:
    """Print the rows, or the value as JSON."""
    if as_json:
        show_json(value)
    else:
        show(table(headings, rows) if rows else if_empty)
