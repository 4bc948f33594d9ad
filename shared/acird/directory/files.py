"""The files that a program names."""

import tempfile
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from acird.directory.arguments import FilePath, chosen, local_path
from acird.errors import InputError
from acird.formats.input_file import InputFile
from acird.formats.items import Skip
from acird.formats.readers import read_pages
from acird.formats.records import Page
from acird.stages.operate.exports import ExportFormat

_FORMAT_OF_SUFFIX = {
    ".jsonl": ExportFormat.JSONL,
    ".csv": ExportFormat.CSV,
    ".html": ExportFormat.BOOKMARKS,
    ".ttl": ExportFormat.SKOS,
    ".tsv": ExportFormat.ANNIF,
}


def input_file(path: FilePath) -> InputFile:
    return InputFile(local_path(path))


def pages_in(file: InputFile) -> Iterator[Page]:
    for page in read_pages(file):
        if isinstance(page, Skip):
            warn(page.at(file.name))
        else:
            yield page


def warn(problem: object) -> None:
    """Tell of a row that is left out, where the result has no place to."""
    warnings.warn(str(problem), stacklevel=2)


def export_format(path: Path, name: str | None) -> ExportFormat:
    if name:
        return chosen(ExportFormat, name)
    if path.suffix.lower() not in _FORMAT_OF_SUFFIX:
        suffixes = ", ".join(_FORMAT_OF_SUFFIX)
        raise InputError(f"{path}: name a format, or end the file's name with one of {suffixes}")
    return _FORMAT_OF_SUFFIX[path.suffix.lower()]


def write_whole(path: Path, pieces: Iterable[str]) -> None:
    """Write a file. An earlier one stays until the new one is complete."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            with draft.open("w", encoding="utf-8", newline="") as out:
                out.writelines(pieces)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
