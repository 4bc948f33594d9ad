"""What every command needs: the directory, who is asking, and the files that they name."""

import getpass
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from acird.errors import InputError
from acird.formats.input_file import InputFile
from acird.logs import configure_logging
from acird.runtime.system import System
from acird.runtime.wiring import open_system
from acird.settings import load_settings


@contextmanager
def directory(*, is_service: bool = False) -> Iterator[System]:
    settings = load_settings()
    configure_logging(
        settings.log_level if is_service or settings.log_level == "debug" else "error"
    )
    with closing(open_system(settings)) as system:
        yield system


def who() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "local"


def require_files(paths: list[Path]) -> None:
    for path in paths:
        if str(path) != "-" and not path.exists():
            raise InputError(
                f"{path}: no such file"
                + "; to crawl an address, use `acird add`" * str(path).startswith("http")
            )


@contextmanager
def input_file(path: Path) -> Iterator[InputFile]:
    """`-` is standard input. Readers go over a file more than once, so a pipe is saved first."""
    require_files([path])
    if str(path) != "-" and (path.is_file() or path.is_dir()):
        yield InputFile(path)
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "input")
        with (
            copy.open("wb") as saved,
            sys.stdin.buffer if str(path) == "-" else path.open("rb") as pipe,
        ):
            shutil.copyfileobj(pipe, saved)
        yield InputFile(copy, "standard input" if str(path) == "-" else str(path))
