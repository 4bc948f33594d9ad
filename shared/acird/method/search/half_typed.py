"""Read a query that is still being typed."""

import re

from acird.method.search.filters import is_filter
from acird.method.search.syntax import FIELD_NAMES, OPERATORS
from acird.method.text.words import is_unspaced

_LAST_WORD = re.compile(r"(?:^|[\s(\"“「]|title:)([^\W_]{2,64})\Z")
_LAST_FILTER = re.compile(
    rf"(?<![^\s(-])({FIELD_NAMES}):(?:([\"“「])[^\"”」]*|(\S*))\Z",
    re.IGNORECASE,
)
_LAST_LETTER = re.compile(r"(?<!\w)\w?[\"“「(-]?\Z")


def with_open_end(typed: str) -> str:
    """Let the last word be the start of any word. Parts of unspaced words are found anyway."""
    last = _LAST_WORD.search(typed)
    if not last or last[1] in OPERATORS or is_unspaced(last[1]):
        return typed
    in_filter = _LAST_FILTER.search(typed)
    return typed if in_filter and in_filter[1].lower() != "title" else f"{typed}*"


def is_unfinished(typed: str, *, finds_pages: bool) -> bool:
    """Whether the query's answer says nothing yet, so that the one before had better stay."""
    if last := _LAST_FILTER.search(typed):
        name, open_quote, value = last[1].lower(), last[2], last[3]
        if name != "title":
            return bool(open_quote) or not (value and is_filter(name, value) and finds_pages)
        return not finds_pages
    return not finds_pages and not typed[-1:].isspace() and bool(_LAST_LETTER.search(typed))
