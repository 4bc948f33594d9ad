"""A page's title, or what stands in for one."""

import re
from bisect import bisect_right

from acird.method.text.outline import Outline, Stretch

# What editors and templates put in a new document's title.
_DEFAULT_TITLE = re.compile(
    r"(?:untitled|unnamed|no title|unbenannt(?:es)?|ohne titel|sans titre|sin título|sem título"
    r"|senza titolo|naamloos|nimetön|без названия|без имени|[无無](?:标题|標題|題)|未命名|제목 없음)"
    r"(?: ?(?:document|dokument|page|presentation|文档|文件|ドキュメント|문서))?"
    r"|documento? (?:sans nom|sans titre|sin título|sem título|senza titolo)"
    r"|(?:new|blank) (?:page|document)|(?:page|document) title|title|document|null|undefined"
    r"|(?:insert|your) (?:page )?title here|title goes here",
    re.IGNORECASE,
)
# Names such as Node.js and setup.py are real titles, so only documents' endings count.
_FILE_NAME = re.compile(
    r"(?:microsoft (?:word|powerpoint|excel) - .*|\S+)"
    r"\.(?:[sx]?html?|php|aspx?|jsp|pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|dvi|tex|indd)",
    re.IGNORECASE,
)
_LONGEST_HEADING = 200
# A heading left open may hold the whole page, and so may each one inside it.
_HEADINGS_TRIED = 20


def is_real_title(title: str) -> bool:
    """False for an empty title, a file's name, and the likes of "Untitled Document 2"."""
    if not any(map(str.isalnum, title)):
        return False
    words = title.strip("()[]<>-_. 0123456789")
    return not (_DEFAULT_TITLE.fullmatch(words) or _FILE_NAME.fullmatch(title.strip()))


def page_title(outline: Outline, side: list[Stretch]) -> str:
    """The `title` tag's text if it is a real title, else `og:title`, else the first heading."""
    title = " ".join(outline.titles[0].text().split()) if outline.titles else ""
    if is_real_title(title):
        return title
    return _shared_title(outline) or _first_heading(outline, side) or title


def _shared_title(outline: Outline) -> str:
    titles = (content for name, content in outline.metadata() if name == "og:title")
    return next(filter(is_real_title, titles), "")


def _first_heading(outline: Outline, side: list[Stretch]) -> str:
    """The first heading of the main text."""
    side_edges = [edge for stretch in side for edge in stretch]
    # A place inside a stretch has an odd number of edges before it.
    in_main_text = [each for each in outline.headings if bisect_right(side_edges, each[0]) % 2 == 0]
    for start, end, _ in in_main_text[:_HEADINGS_TRIED]:
        heading = outline.text(start, end).rstrip(" ¶")
        if len(heading) <= _LONGEST_HEADING and is_real_title(heading):
            return heading
    return ""
