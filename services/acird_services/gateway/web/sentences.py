"""Word messages and failures for a screen."""

from collections.abc import Mapping
from gettext import NullTranslations
from typing import Any

from markupsafe import Markup, escape
from starlette.exceptions import HTTPException

from acird.formats.validation import explain
from acird.messages import Foreign, Message

# What people call the fields that they fill in. Any other goes by its key.
FIELD_LABELS = {
    "depth": Message("Depth of links to follow"),
    "description": Message("Note"),
    "every": Message("Days between runs"),
    "exclude": Message("No addresses that match"),
    "file": Message("File"),
    "include": Message("Only addresses that match"),
    "kind": Message("Kind"),
    "labels": Message("Labels"),
    "limit": Message("Suggestions"),
    "max_pages": Message("Limit of pages"),
    "name": Message("Name"),
    "path": Message("Class"),
    "pattern": Message("Pattern"),
    "q": Message("Search"),
    "role": Message("Role"),
    "rules": Message("Rules"),
    "saved": Message("Saved on"),
    "sort": Message("Order"),
    "tag": Message("Tag"),
    "tags": Message("Tags"),
    "target": Message("Target"),
    "term": Message("Term"),
    "text": Message("Text"),
    "title": Message("Title"),
    "token": Message("Access token"),
    "url": Message("Address"),
    "urls": Message("Addresses"),
    "weight": Message("Weight"),
}
_NOTHING_HERE = Message("there is nothing at this address")


def as_html(text: object, catalog: NullTranslations) -> object:
    """Translate as `messages.translate` does, and mark the words that have to stay English."""
    if not text or not isinstance(text, Message | Foreign):
        return text
    if isinstance(text, Foreign):
        # A sentence that was stored as finished English may still be in the catalog.
        known = catalog.gettext(text)
        is_readable = known != text or type(catalog) is NullTranslations
        return known if is_readable else Markup('<span lang="en">{}</span>').format(text)
    template = text.template_in(catalog)
    values = [as_html(each, catalog) for each in text.values]
    if any(isinstance(each, Markup) for each in values):
        template = escape(template)
    return template.format(*values) if values else template


def invalid_request(problem: Mapping[str, Any]) -> Message:
    """Word what FastAPI found wrong with a form or an address."""
    part, *keys = problem["loc"]
    if part == "path":
        return _NOTHING_HERE
    if not keys:
        return Message("the form cannot be read")
    return explain(problem, keys[0], FIELD_LABELS)


def refused_request(error: HTTPException) -> Message:
    """Word a refusal. Those of Starlette and FastAPI come in English only."""
    if isinstance(error.detail, Message):
        return error.detail
    if error.status_code == 404:
        return _NOTHING_HERE
    if error.status_code == 405:
        return Message("this address cannot be opened in that way; go back and try again")
    if error.status_code == 400:
        return Message("the form cannot be read: {0}", Foreign(error.detail))
    return Message("the request was refused: {0}", Foreign(error.detail))
