"""Try the model on a text. Nothing is stored."""

from typing import Annotated

from fastapi import Form, Request, Response

from acird.errors import InputError
from acird.formats.records import Page, validated
from acird.method.filing.suggestions import MOST_SUGGESTIONS, SUGGESTIONS
from acird.method.knowledge.keywords import Method
from acird.stages.learn import versions
from acird.stages.retrieve import classification
from acird_services.gateway.access import OpenSystem, Reader
from acird_services.gateway.web.actions import screen_router
from acird_services.gateway.web.forms import Text
from acird_services.gateway.web.responses import render
from acird_services.gateway.web.sentences import FIELD_LABELS

router = screen_router("/classify")


@router.get("")
def classify_screen(request: Request, system: OpenSystem, _: Reader) -> Response:
    return render(
        request,
        "classify",
        has_model=bool(versions.active_model(system.catalog)),
        text="",
        limit=SUGGESTIONS,
        method=Method.DEFAULT,
        found=None,
    )


@router.post("")
def classify_text(
    request: Request,
    system: OpenSystem,
    _: Reader,
    text: Text = "",
    limit: Annotated[int, Form(ge=1, le=MOST_SUGGESTIONS)] = SUGGESTIONS,
    method: Annotated[Method, Form()] = Method.DEFAULT,
) -> Response:
    page = validated(Page, {"text": text}, FIELD_LABELS)
    if not page.has_words:
        raise InputError("paste a text first")
    found = next(classification.classify(system.catalog, system.embedder, [page], method, limit))
    return render(
        request, "classify", has_model=True, text=text, limit=limit, method=method, found=found
    )
