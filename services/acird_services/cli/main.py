"""Run the chosen command, and keep tracebacks from users."""

import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from acird.errors import AcirdError
from acird.memory import settle_memory
from acird_services.cli.console import complain
from acird_services.cli.registry import LazyGroup

app = typer.Typer(
    cls=LazyGroup,
    help="ACIRD: a directory that files itself. Start with `acird import FILE`.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"acird {version('acird')}")
        raise typer.Exit


@app.callback()
def _before_command(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Take the options that come before a command. Its code is loaded by now, and runs next."""
    settle_memory()


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="acird")
    except AcirdError as error:
        complain(str(error))
    except OSError as error:
        if error.filename:
            complain(f"{error.filename}: {error.strerror}")
        else:
            complain(error.strerror or str(error))
    except Exception as error:
        if os.environ.get("ACIRD_LOG_LEVEL") == "debug":
            raise
        complain(f"unexpected {type(error).__name__}: {error} (ACIRD_LOG_LEVEL=debug shows where)")
    sys.exit(1)
