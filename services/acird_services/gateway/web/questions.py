"""Ask before acting: to confirm, to choose a class, or because a screen has gone stale.

The question carries the whole form, so an answer sends it again with one field more.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from fastapi import Request, Response
from starlette.datastructures import FormData

from acird.messages import Counted, Message
from acird.stages.curate.stamps import Stamp, changes_since
from acird.storage.catalog.database import Catalog
from acird_services.gateway.addresses import app_path
from acird_services.gateway.reader_languages import class_translator
from acird_services.gateway.web.forms import ticked_boxes
from acird_services.gateway.web.responses import render

_LISTED_CHANGES = 5


@dataclass(frozen=True)
class Answer:
    label: str
    field: str
    value: str


@dataclass
class Question(Exception):  # noqa: N818  (it is no failure)
    """Raised by a route that cannot go on without an answer."""

    heading: Message
    lines: Sequence[str]
    answers: Sequence[Answer]
    # The form's fields that the answer takes the place of.
    replaces: Collection[str] = ()
    # Whether a slip of the hand would do harm, so that no answer is ready on a key.
    is_grave: bool = False


def confirm(request: Request, heading: Message, warning: Message, label: Message) -> None:
    """Ask before doing what cannot be undone."""
    if not request.state.form.get("confirmed"):
        raise Question(heading, [warning], [Answer(label, "confirmed", "true")], is_grave=True)


def stale_question(news: Sequence[str], field: str, value: str) -> Question:
    """Tell what has changed, and offer to send the form again with this value in `field`."""
    heading = Message("This has changed since you saw it")
    anyway = Answer(Message("Do it anyway"), field, value)
    return Question(heading, news, [anyway], replaces=[field], is_grave=True)


def refuse_stale(catalog: Catalog, form: FormData) -> None:
    """Ask if what the form showed has changed. With `chosen` boxes, only the ticked count."""
    seen = [Stamp.read(each) for text in form.getlist("seen") for each in str(text).split()]
    if ticked := ticked_boxes(form):
        seen = [stamp for stamp in seen if stamp.id in ticked]
    if not (changes := changes_since(catalog, seen)):
        return
    lines = [change.news for change in changes[:_LISTED_CHANGES]]
    if (more := len(changes) - len(lines)) > 0:
        lines.append(Counted("{0:,} more has changed.", "{0:,} more have changed.", more))
    stamps = seen + [change.stamp for change in changes]
    latest = {(stamp.subject, stamp.id): stamp for stamp in stamps}
    raise stale_question(lines, "seen", " ".join(map(str, latest.values())))


def ask(request: Request, question: Question) -> Response:
    left_out = {"csrf", "once", "back", *question.replaces}
    fields = [
        (name, value)
        for name, value in request.state.form.multi_items()
        if name not in left_out and isinstance(value, str)
    ]
    in_language = class_translator(request)
    question = replace(
        question,
        heading=in_language(question.heading),
        lines=list(map(in_language, question.lines)),
        answers=[replace(each, label=in_language(each.label)) for each in question.answers],
    )
    return render(
        request, "question", 409, question=question, fields=fields, action=app_path(request.scope)
    )
