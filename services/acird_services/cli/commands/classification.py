"""classify."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from acird.errors import InputError
from acird.formats.items import Skip
from acird.formats.readers import read_pages
from acird.formats.records import Page
from acird.method.filing.suggestions import MOST_SUGGESTIONS, SUGGESTIONS
from acird.method.knowledge.keywords import Method
from acird.stages.retrieve import classification
from acird.stages.retrieve.classification import Classification
from acird_services.cli.console import plain, remark, show, table
from acird_services.cli.context import directory, input_file
from acird_services.cli.output import show_with
from acird_services.cli.parameters import AsJson, MethodOption


class FileOfPages:
    """The pages in a file. Bad rows are reported as they are met."""

    def __init__(self, path: Path) -> None:
        self._path, self.errors = path, 0

    def __iter__(self) -> Iterator[Page]:
        with input_file(self._path) as source:
            try:
                for page in read_pages(source):
                    if isinstance(page, Skip):
                        remark(page.at(source.name))
                        self.errors += page.is_error
                    else:
                        yield page
            except InputError as error:
                self.refuse(InputError(f"{source.name}: {error}"))

    def refuse(self, error: InputError) -> None:
        remark(str(error))
        self.errors += 1


def classify(
    file: Annotated[
        Path, typer.Argument(help="Records in any import format, or one document; - for stdin.")
    ],
    method: MethodOption = Method.DEFAULT,
    limit: Annotated[
        int, typer.Option(min=1, max=MOST_SUGGESTIONS, help="Suggestions for each page.")
    ] = SUGGESTIONS,
    as_json: AsJson = False,
) -> None:
    pages = FileOfPages(file)
    with directory() as system:
        for found in classification.classify(
            system.catalog, system.embedder, pages, method, limit, pages.refuse
        ):
            show_with(show_classification, found, as_json=as_json)
    if pages.errors:
        raise typer.Exit(1)


def show_classification(found: Classification) -> None:
    rows = [
        (f"{each.confidence:.0%}" if found.measured else rank, each.path, ", ".join(each.terms))
        for rank, each in enumerate(found.suggestions, 1)
    ]
    headings = [">Sure" if found.measured else ">Rank", "Class", "Because of"]
    show(plain(found.url, "bold"), table(headings, rows))
    if found.similar:
        show("Like: " + "; ".join(each.title or each.url for each in found.similar))
    if found.filed:
        show(f"Would be filed in {', '.join(found.filed)}.", "")
    elif found.fits_no_class:
        show("It seems to fit no class.", "")
    else:
        show("Not sure enough to file.", "")
