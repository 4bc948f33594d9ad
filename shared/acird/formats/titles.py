"""Choose a document's title."""

import re
from collections.abc import Iterable

_TITLE_CHARACTERS = 120
# What programs write when the author gave no title.
_STAND_IN = re.compile(
    r"(?:untitled|unknown|unnamed|no title|none|null|title|default|document|presentation|slide|"
    r"sheet|book|workbook|unbenannt|ohne titel|dokument|sans titre|sin título|documento|"
    r"senza titolo|без названия|無題|未命名|無標題|无标题|簡報|演示文稿|投影片|幻灯片|"
    r"(?:word|powerpoint|pdf) \w+)(?: (?:title|document|presentation))?[ _-]*\d*"
    r"|microsoft (?:office )?(?:word|powerpoint|excel) - .*"
    r"|.*\.(?:docx?|dotx?|od[pst]|rtf|pdf|pptx?|xlsx?|txt|dvi|tex|e?ps|indd|qx[dp]|pages|tmp|html?)"
    r"|\W*",
    re.IGNORECASE,
)


def real_title(candidates: Iterable[str]) -> str:
    """Return the first that is a title, not a stand-in such as "untitled" or a file's name."""
    titles = (" ".join(each.split()) for each in candidates)
    found = next((each for each in titles if not _STAND_IN.fullmatch(each.strip("()[]"))), "")
    return found[:_TITLE_CHARACTERS]


def first_line(text: str) -> str:
    """Return what serves as the title of plain text."""
    lines = (line.strip("#=- \t\r") for line in text[:2_000].split("\n"))
    return next(filter(None, lines), "").removeprefix("title:").strip()[:_TITLE_CHARACTERS]
