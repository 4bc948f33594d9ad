"""Assemble the commands, and keep tracebacks from users."""

import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from acird.errors import AcirdError
from acird_services.cli.commands import (
    advice,
    backups,
    classes,
    crawls,
    evaluation,
    files,
    jobs,
    keywords,
    models,
    pages,
    preferences,
    proposals,
    search,
    services,
    status,
    tokens,
)
from acird_services.cli.console import complain

app = typer.Typer(
    help="ACIRD: a directory that files itself. Start with `acird import FILE`.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (
    files,
    crawls,
    pages,
    search,
    models,
    evaluation,
    advice,
    proposals,
    classes,
    keywords,
    preferences,
    services,
    status,
    jobs,
    backups,
    tokens,
):
    app.add_typer(module.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"acird {version('acird')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Holds the options that come before a command."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="acird")
    except AcirdError as error:
        complain(str(error))
    except OSError as error:
        complain(
            f"{error.filename}: {error.strerror}"
            if error.filename
            else error.strerror or str(error)
        )
    except Exception as error:
        if os.environ.get("ACIRD_LOG_LEVEL") == "debug":
            raise
        complain(f"unexpected {type(error).__name__}: {error} (ACIRD_LOG_LEVEL=debug shows where)")
    sys.exit(1)
