"""Form fields that several screens share."""

from typing import Annotated

from fastapi import Depends, Form, Request
from pydantic import BaseModel
from starlette.datastructures import FormData

from acird.errors import InputError
from acird.storage.catalog.submissions import Scope
from acird_services.gateway.parameters import LARGEST_ID

Text = Annotated[str, Form()]
Flag = Annotated[bool, Form()]
FormId = Annotated[int | None, Form(ge=1, le=LARGEST_ID)]
_USUAL_MAX_PAGES = str(Scope().max_pages)


class ScopeForm(BaseModel):
    """A crawl's scope as it was typed, so that a preview or a mistake loses none of it."""

    depth: str = ""
    max_pages: str = _USUAL_MAX_PAGES
    include: str = ""
    exclude: str = ""

    @property
    def has_own_limits(self) -> bool:
        return bool(self.include or self.exclude) or self.max_pages != _USUAL_MAX_PAGES

    def scope_fields(self) -> dict[str, object]:
        return {
            "depth": self.depth or None,
            "max_pages": self.max_pages,
            "include": filled_lines(self.include),
            "exclude": filled_lines(self.exclude),
        }


def filled_lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def ticked_boxes(form: FormData) -> dict[int, str]:
    """Read the `chosen` boxes, each "ID" or "ID PATH", as page ids in order with their paths."""
    paths = {}
    for box in form.getlist("chosen"):
        number, _, path = str(box).partition(" ")
        if not number.isdecimal() or len(number) > len(str(LARGEST_ID)):
            raise InputError("the form is out of date; load the screen again")
        paths[int(number)] = path
    return paths


async def _chosen_paths(request: Request) -> dict[int, str]:
    if paths := ticked_boxes(await request.form()):
        return paths
    raise InputError("choose at least one page")


ChosenPaths = Annotated[dict[int, str], Depends(_chosen_paths)]


async def _chosen_pages(paths: ChosenPaths) -> list[int]:
    return list(paths)


ChosenPages = Annotated[list[int], Depends(_chosen_pages)]
