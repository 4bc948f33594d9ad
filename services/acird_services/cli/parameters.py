"""Arguments and options that several commands share."""

from typing import Annotated

import typer

from acird.method.knowledge.keywords import Method

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ClassName = Annotated[
    str, typer.Argument(metavar="CLASS", help="A path, such as Arts/Photography.")
]
Exclude = Annotated[
    list[str] | None, typer.Option(metavar="PATTERN", help="Skip links that match.")
]
Include = Annotated[
    list[str] | None, typer.Option(metavar="PATTERN", help="Follow only links that match.")
]
MethodOption = Annotated[
    Method, typer.Option(case_sensitive=False, help="`paper` is the method as printed.")
]
PageName = Annotated[str, typer.Argument(metavar="PAGE", help="The page's address, or its id.")]
Terms = list[str] | None
