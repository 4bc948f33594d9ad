"""What every command needs: the directory, who is asking, and the files that they name."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from acird.errors import InputError
from acird.formats.input_file import InputFile
from acird.logs import configure_logging, log
from acird.runtime.system import System
from acird.runtime.wiring import open_system
from acird.settings import load_settings, login_name
from acird_services.cli.console import remark


@contextmanager
def directory(*, is_service: bool = False) -> Iterator[System]:
    """Open the directory that the settings name. Only services log routine events."""
    settings = load_settings()
    keeps_level = is_service or settings.log_level == "debug"
    configure_logging(settings.log_level if keeps_level else "error")
    with closing(open_system(settings, log.warning if is_service else remark)) as system:
        yield system


def who() -> str:
    """Give the name under which this user's advice is recorded."""
    return login_name()


def require_files(paths: list[Path]) -> None:
    for path in paths:
        if str(path) != "-" and not path.exists():
            hint = "; to crawl an address, use `acird add`" if str(path).startswith("http") else ""
            raise InputError(f"{path}: no such file{hint}")


@contextmanager
def input_file(path: Path) -> Iterator[InputFile]:
    """Open a file, a folder, or `-` for standard input.

    Readers go over a file more than once, so a pipe is saved first.
    """
    require_files([path])
    is_stdin = str(path) == "-"
    if not is_stdin and (path.is_file() or path.is_dir()):
        yield InputFile(path)
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "input")
        with copy.open("wb") as saved, sys.stdin.buffer if is_stdin else path.open("rb") as pipe:
            shutil.copyfileobj(pipe, saved)
        yield InputFile(copy, "standard input" if is_stdin else str(path))
