"""Choose a document's title."""

import re
from collections.abc import Iterable

from acird.method.text.titles import is_real_title

_TITLE_CHARACTERS = 120
# What office programs write when the author gave no title, beyond what web editors do.
_STAND_IN = re.compile(
    r"(?:unknown(?: title)?|default|dokument|presentation|slide|sheet|book|簡報|演示文稿|投影片|幻灯片"
    r"|(?:word|powerpoint|pdf) (?:document|pr[eäé]sentation|簡報|演示文稿)) ?\d*"
    r"|microsoft (?:office )?(?:word|powerpoint|excel) - .*"
    r"|.*\.(?:docx?|od[pst]|rtf|pdf|pptx?|xlsx?|e?ps|indd|qx[dp]|tmp)",
    re.IGNORECASE,
)


def real_title(candidates: Iterable[str]) -> str:
    """Return the first that is a title, not a stand-in such as "untitled" or a file's name."""
    for candidate in candidates:
        title = " ".join(candidate[: 10 * _TITLE_CHARACTERS].split())
        if is_real_title(title) and not _STAND_IN.fullmatch(title):
            return title[:_TITLE_CHARACTERS]
    return ""


def first_line(text: str) -> str:
    """Return what serves as the title of plain text."""
    lines = (line.strip("#=- \t\r") for line in text[:2_000].split("\n"))
    return next(filter(None, lines), "").removeprefix("title:").strip()[:_TITLE_CHARACTERS]
